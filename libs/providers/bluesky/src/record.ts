import { isDeepStrictEqual } from 'node:util';
import { toIsoTime } from '@tgmirror/base';
import type { Draft, ProviderWriteResult } from '@tgmirror/provider-sdk';
import * as z from 'zod';
import { createEmbed } from './embed.ts';
import { type MentionDids, toRecordFacets, toRecordUri } from './facets.ts';
import { POST_COLLECTION, toStrongRef } from './record-location.ts';
import { toLanguageTag } from './text.ts';

const strongRefSchema = z.looseObject({ uri: z.string(), cid: z.string() });

const storedFacetSchema = z.looseObject({
  index: z.looseObject({ byteStart: z.number() }),
  features: z.array(z.looseObject({ did: z.string().optional() })),
});

/** A post record on the server. Unknown fields are preserved, since comparisons include them. */
export const storedPostSchema = z.looseObject({
  text: z.string(),
  createdAt: z.string(),
  facets: z.array(storedFacetSchema).optional(),
  reply: z.looseObject({ root: strongRefSchema, parent: strongRefSchema }).optional(),
  labels: z.looseObject({ values: z.array(z.looseObject({ val: z.string() })) }).optional(),
  embed: z.looseObject({ external: z.looseObject({ uri: z.string() }).optional() }).optional(),
});

export type StoredPost = z.output<typeof storedPostSchema>;

/** `record` as the server would return it. */
export const normalizeRecord = (record: object): StoredPost =>
  storedPostSchema.parse(JSON.parse(JSON.stringify(record)));

/** The record for `draft`. Undefined fields are omitted from the JSON. */
export function createRecord(draft: Draft, mentionDids: MentionDids): object {
  const { part, thread, backup, replacedVersion } = draft;
  if (backup) return storedPostSchema.parse(backup.record);
  const facets = toRecordFacets(part.facets, mentionDids);
  const language = part.language && toLanguageTag(part.language);
  return {
    $type: POST_COLLECTION,
    text: part.text,
    createdAt: toIsoTime(draft.createdAt),
    facets: facets.length > 0 ? facets : undefined,
    langs: language ? [language] : undefined,
    reply: thread && { root: toStrongRef(thread.root), parent: toStrongRef(thread.parent) },
    labels: part.labels && { $type: 'com.atproto.label.defs#selfLabels', values: part.labels.map((val) => ({ val })) },
    embed:
      findReusableCard(replacedVersion && storedPostSchema.parse(replacedVersion.record), draft) ?? createEmbed(draft),
  };
}

/**
 * Returns the embed of `stored` if it is a card for the link of `draft`. A second fetch of the page can fail or return
 * another title and image, so an unchanged link keeps its card.
 */
export function findReusableCard(stored: StoredPost | undefined, draft: Draft): StoredPost['embed'] {
  const cardUris = [draft.part.cardUrl, draft.card?.url].flatMap((url) => (url && toRecordUri(url)) ?? []);
  return cardUris.some((uri) => uri === stored?.embed?.external?.uri) ? stored?.embed : undefined;
}

/** Compares `stored` with `draft`. Undefined if the content and the creation time are both equal. */
export function compareWithDraft(stored: StoredPost, draft: Draft): ProviderWriteResult['occupied'] {
  // A handle may resolve in one attempt and not in the next, so the comparison uses the DIDs in `stored`.
  const expected = normalizeRecord(createRecord(draft, getMentionDids(stored)));
  if (!isDeepStrictEqual(getVisibleContent(stored), getVisibleContent(expected))) return 'other-content';
  return Date.parse(stored.createdAt) === draft.createdAt ? undefined : 'same-content';
}

/** The visible fields. A reply's CIDs are excluded: they go stale when its parent is edited, and apps ignore them. */
function getVisibleContent({ createdAt: _, reply, ...content }: StoredPost): object {
  return { ...content, reply: reply && [reply.root.uri, reply.parent.uri] };
}

function getMentionDids({ facets = [] }: StoredPost): MentionDids {
  return new Map(
    facets.flatMap(({ index, features }) => (features[0]?.did ? [[index.byteStart, features[0].did]] : [])),
  );
}
