import { isDeepStrictEqual } from 'node:util';
import { SECOND } from '@tgmirror/base';
import type { Draft } from '@tgmirror/provider-sdk';
import type { PostView } from './app-view.ts';
import { EDIT_WINDOW_MS } from './capabilities.ts';
import type { MentionDids } from './facets.ts';
import { createRecord, findReusableCard, normalizeRecord, type StoredPost } from './record.ts';

/** Covers clock skew, and the time that an update takes to reach the AppView. */
const EDIT_MARGIN_MS = 10 * SECOND;

export function isEditable({ indexedAt, editedAt }: PostView, now: number): boolean {
  return editedAt === undefined && now < Date.parse(indexedAt) + EDIT_WINDOW_MS - EDIT_MARGIN_MS;
}

/**
 * `stored` with the content of `draft`, or undefined if the AppView would ignore that update. Only the text, the
 * languages, alt texts and facet positions may change, and self-labels may be added.
 */
export function patchRecord(stored: StoredPost, draft: Draft, mentionDids: MentionDids): StoredPost | undefined {
  const { text, langs, facets, labels, embed } = normalizeRecord(createRecord(draft, mentionDids));
  const patched = normalizeRecord({
    ...stored,
    text,
    langs,
    facets,
    labels,
    embed: findReusableCard(stored, draft) ?? embed,
  });
  const keepsLabels = getLabelValues(stored).isSubsetOf(getLabelValues(patched));
  return keepsLabels && isDeepStrictEqual(getFixedFields(stored), getFixedFields(patched)) ? patched : undefined;
}

const getLabelValues = ({ labels }: StoredPost): Set<string> => new Set(labels?.values.map(({ val }) => val));

function getFixedFields({ facets = [], embed = {} }: StoredPost): unknown {
  const fields = { facets: facets.map(({ index: _, ...facet }) => facet), embed };
  return JSON.parse(JSON.stringify(fields, (key, value: unknown) => (key === 'alt' ? undefined : value)));
}
