import type { ProviderCapabilities, RemotePost } from '@tgmirror/provider-sdk';
import type { DesiredPart } from './desired-state.ts';
import { EMPTY_REMOTE_STATE, type RemoteState, type RemoteWrite, type StoredPublication } from './publication.ts';
import { applyWrite, invalidatePart, replacePart, UNKNOWN_CONTENT } from './remote-state.ts';
import { normalizeWording } from './wording.ts';

/* `publications resolve --url`: decides which part of a held publication each of the operator's posts is. */

export interface LinkInput {
  /** In thread order, each with the text that the network shows. */
  posts: { remotePost: RemotePost; text: string }[];
  /** The parts of the current version. */
  desiredParts: DesiredPart[];
  capabilities: ProviderCapabilities;
}

/** A post that is not recorded yet, and the part that it is linked to. */
export interface PartLink {
  index: number;
  remotePost: RemotePost;
  text: string;
  expected: DesiredPart;
  /** False if the texts differ, or if there is no text to compare. */
  isSameText: boolean;
}

export type LinkPlan = { kind: 'valid'; links: PartLink[] } | { kind: 'invalid'; reason: string };

/** The parts of a URL that networks add or hide. */
const URL_PREFIX = /https?:\/\/|www\./gi;

const normalizeText = (text: string): string => normalizeWording(text.replace(URL_PREFIX, ''));

const getOpenWrite = ({ attempt }: StoredPublication): Exclude<RemoteWrite, { op: 'delete' }> | undefined =>
  attempt?.write.op === 'delete' ? undefined : attempt?.write;

/** `posts` are consecutive parts. They start at a recorded part, or else at the part whose outcome is unknown. */
export function planLinks(publication: StoredPublication, { posts, desiredParts }: LinkInput): LinkPlan {
  const { parts, complete, correction, supersession } = publication.remoteState ?? EMPTY_REMOTE_STATE;
  const write = getOpenWrite(publication);
  const findRecordedIndex = (id?: string): number => parts.findIndex(({ copy }) => copy.id === id && id !== undefined);
  const unknownIndex = write?.index ?? (complete ? 0 : parts.length);
  const firstIndex = findRecordedIndex(posts[0]?.remotePost.id);
  const start = firstIndex < 0 ? unknownIndex : firstIndex;
  const advice = `Give the URL of part ${unknownIndex + 1}, whose outcome is unknown, or resend it if it does not exist.`;

  const links: PartLink[] = [];
  for (const [postIndex, { remotePost, text }] of posts.entries()) {
    const { id, url } = remotePost;
    const index = start + postIndex;
    if (posts.findIndex((other) => other.remotePost.id === id) < postIndex) {
      return { kind: 'invalid', reason: `${url} is given twice. Each part of a thread has its own URL.` };
    }
    const recordedIndex = findRecordedIndex(id);
    if (recordedIndex === index) continue;
    if (recordedIndex >= 0) return { kind: 'invalid', reason: `${url} is part ${recordedIndex + 1}. ${advice}` };
    const recordedUrl = index < unknownIndex && parts[index]?.copy.url;
    if (recordedUrl) return { kind: 'invalid', reason: `Part ${index + 1} is ${recordedUrl}, not ${url}. ${advice}` };

    const candidates = [
      write?.index === index && { part: write.draft.part, fingerprint: write.fingerprint },
      !correction && !supersession && desiredParts[index],
    ].filter((candidate) => !!candidate);
    const normalized = normalizeText(text);
    const match = normalized ? candidates.find(({ part }) => normalizeText(part.text) === normalized) : undefined;
    // A retraction also deletes the parts that only an earlier version had.
    const expected = match ?? candidates[0] ?? (publication.intent === 'retract' ? desiredParts.at(-1) : undefined);
    if (!expected)
      return { kind: 'invalid', reason: `${url} would be part ${index + 1}, which the post does not have.` };
    links.push({ index, remotePost, text, expected, isSameText: match !== undefined });
  }
  if (write && start + posts.length <= write.index) {
    return { kind: 'invalid', reason: `${posts.at(-1)?.remotePost.url} is part ${start + posts.length}. ${advice}` };
  }
  return { kind: 'valid', links };
}

/** Records `links`. The publisher then sends the parts that follow them. */
export function applyLinks(
  publication: StoredPublication,
  links: PartLink[],
  capabilities: ProviderCapabilities,
  now: number,
): RemoteState {
  const write = getOpenWrite(publication);
  let remoteState = publication.remoteState ?? EMPTY_REMOTE_STATE;
  // A URL that is already recorded does not show whether an edit of that post took effect.
  if (write?.op === 'edit') remoteState = invalidatePart(remoteState, write.index);
  for (const { index, remotePost: copy, text, expected, isSameText } of links) {
    // Another text is likely an earlier version if the source was edited, so the publisher updates the post.
    const isEarlierVersion = !isSameText && text !== '' && publication.revision > 1;
    remoteState =
      write?.index === index && write.fingerprint === expected.fingerprint
        ? applyWrite(remoteState, write, copy, capabilities, now)
        : replacePart({ ...remoteState, renderInputs: expected.renderInputs ?? remoteState.renderInputs }, index, {
            copy,
            stored: isEarlierVersion ? UNKNOWN_CONTENT : expected.fingerprint,
            createdAt: now + index,
          });
  }
  return { ...remoteState, postedAt: remoteState.postedAt ?? now };
}
