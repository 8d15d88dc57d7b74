import { type Draft, type Outcome, toSuccess, type UnconfirmedWrite } from '@tgmirror/provider-sdk';
import * as z from 'zod';
import { getStatusPath, type MastodonClient } from './client.ts';
import { MENTION } from './length.ts';
import { getStableId } from './snac.ts';
import { adaptPart, type Software } from './software.ts';
import { hasUploads, type Status } from './status.ts';

const sourceSchema = z.object({ text: z.string().nullish(), spoiler_text: z.string().nullish() });

type Source = z.output<typeof sourceSchema>;
/** `partial`: the status may be the draft as modified by the server, so the draft is not proven absent. */
type Match = 'exact' | 'partial' | 'none';

/** Compares `status` with each of `writes`. Reads the status's source text only if the result depends on it. */
export async function matchStatus(
  client: MastodonClient,
  software: Software,
  status: Status,
  writes: UnconfirmedWrite[],
): Promise<Outcome<Match[]>> {
  const matches: Match[] = [];
  let source: Outcome<Source> | undefined;
  for (const { draft, previous } of writes) {
    const match = previous ? 'none' : matchWithoutSource(software, status, draft);
    if (match) {
      matches.push(match);
      continue;
    }
    source ??= await client.get(`${getStatusPath(status.id)}/source`, sourceSchema);
    if (source.kind === 'refused') return { kind: 'not-sent', reason: `A status could not be read. ${source.reason}` };
    if (source.kind !== 'done') return source;
    matches.push(matchWithSource(software, status, source.value, draft));
  }
  return toSuccess(matches);
}

/** Undefined if the source text is needed. */
function matchWithoutSource(software: Software, status: Status, draft: Draft): Match | undefined {
  if (status.in_reply_to_id && !hasParent(status, draft)) return 'none';
  // snac's Markdown can remove words from the HTML, and snac 2.75 and Sharkey reuse upload ids.
  if (software === 'snac') return undefined;
  if (draft.uploads.length > 0 && hasUploads(status, draft.uploads))
    return software === 'sharkey' ? undefined : 'exact';
  return listPlainWords(draft.part.text).every((word) => status.content.includes(word)) ? undefined : 'none';
}

function matchWithSource(software: Software, status: Status, source: Source, draft: Draft): Match {
  const part = adaptPart(draft.part, software, draft.thread !== undefined);
  const [text, contentWarning] = normalizeFields(part.text, part.contentWarning);
  const [storedText, storedWarning] = normalizeFields(source.text, source.spoiler_text);
  const hasSameMedia = hasUploads(status, draft.uploads);
  if (text === storedText && contentWarning === storedWarning && hasSameMedia && hasParent(status, draft)) {
    return 'exact';
  }
  // A server may renumber or drop attachments, drop a missing parent, or rewrite markup.
  const hasSameWords = stripNonWords(text) === stripNonWords(storedText);
  return hasSameWords || (hasSameMedia && draft.uploads.length > 0) ? 'partial' : 'none';
}

const hasParent = (status: Status, { thread }: Draft): boolean =>
  getStableId(status.in_reply_to_id) === getStableId(thread?.parent.id);

const stripNonWords = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, '');

/** The words that the server's HTML must contain unchanged: no markup, link or escape affects them. */
const listPlainWords = (text: string): string[] =>
  text.split(/\s+/).filter((word) => /^[\p{L}\p{N}]+$/u.test(word) && word === word.normalize());

/** Applies the server's normalization: it trims, rewrites mentions, and turns a lone content warning into the text. */
function normalizeFields(text?: string | null, contentWarning?: string | null): [string, string] {
  const normalizeField = (field?: string | null): string =>
    (field ?? '')
      .normalize()
      .replaceAll('\r\n', '\n')
      .replace(MENTION, (_, name: string) => name.toLowerCase())
      .trim();
  return text?.trim() ? [normalizeField(text), normalizeField(contentWarning)] : [normalizeField(contentWarning), ''];
}
