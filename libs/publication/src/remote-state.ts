import type { ProviderCapabilities, RemotePost, Thread } from '@tgmirror/provider-sdk';
import type { RemoteState, RemoteWrite, SentPart } from './publication.ts';

/** No content has this fingerprint, so a part that carries it is written again. */
export const UNKNOWN_CONTENT = '';

export function replacePart(remoteState: RemoteState, index: number, part: SentPart): RemoteState {
  return { ...remoteState, parts: remoteState.parts.toSpliced(index, 1, part) };
}

/** Changes the idempotency keys, so that the network treats no later request as a replay of an earlier one. */
export function rotateIdempotencyKey(remoteState: RemoteState): RemoteState {
  return { ...remoteState, generation: remoteState.generation + 1 };
}

/** Marks the content of the part at `index` as unknown, after an edit that may or may not have taken effect. */
export function invalidatePart(remoteState: RemoteState, index: number): RemoteState {
  const part = remoteState.parts[index];
  return part ? replacePart(remoteState, index, { ...part, stored: UNKNOWN_CONTENT }) : remoteState;
}

/** Marks the content of the parts from `index` on as unknown, so that a replacement writes all of them. */
export function invalidatePartsFrom(remoteState: RemoteState, index: number): RemoteState {
  const parts = remoteState.parts.map((part, other) => (other < index ? part : { ...part, stored: UNKNOWN_CONTENT }));
  return { ...remoteState, parts };
}

function removePart(remoteState: RemoteState, index: number): RemoteState {
  const { supersession, correction } = remoteState;
  const parts = remoteState.parts.toSpliced(index, 1);
  return {
    ...remoteState,
    parts,
    supersession:
      supersession && index < supersession.end ? { ...supersession, end: supersession.end - 1 } : supersession,
    correction: correction && parts.length > correction.offset ? correction : undefined,
  };
}

/** Returns the state after `write` is confirmed. `remotePost` is the post that it created, edited or deleted. */
export function applyWrite(
  remoteState: RemoteState,
  write: RemoteWrite,
  remotePost: RemotePost,
  capabilities: ProviderCapabilities,
  now: number,
): RemoteState {
  const previousPart = remoteState.parts[write.index];
  if (write.op === 'delete') {
    const rotated = rotateIdempotencyKey(remoteState);
    return write.recreate && previousPart
      ? replacePart(rotated, write.index, { ...previousPart, gone: true })
      : removePart(rotated, write.index);
  }
  const { draft } = write;
  const part: SentPart = { copy: remotePost, stored: write.fingerprint, createdAt: draft.createdAt };
  if (write.op === 'create' && capabilities.editWindowMs) part.editableUntil = now + capabilities.editWindowMs;
  if (write.op === 'create' && capabilities.needsVerification) part.unverifiedSince = now;
  if (capabilities.editKeepsUploads && draft.uploads.length > 0) {
    const fileKeys = draft.part.media.map((item) => item.file.key);
    part.uploads = Object.fromEntries(draft.uploads.map((upload, index) => [fileKeys[index], upload]));
  }
  const { renderInputs = remoteState.renderInputs } = write;
  const updated = {
    ...replacePart(remoteState, write.index, part),
    postedAt: remoteState.postedAt ?? now,
    renderInputs,
  };
  return write.index === 0 && draft.thread ? { ...updated, thread: draft.thread } : updated;
}

/** Returns what the part at `index` replies to. With `parts.length`, that is the target for a reply to the thread. */
export function getReplyTarget(remoteState: RemoteState, index: number): Thread | undefined {
  const [first] = remoteState.parts;
  const { supersession } = remoteState;
  const isFirstSuccessor = index === supersession?.end && !supersession.isCommitted;
  const parent = remoteState.parts[(isFirstSuccessor ? supersession.start : index) - 1];
  if (!first || !parent) return remoteState.thread ?? undefined;
  return { root: remoteState.thread?.root ?? first.copy, parent: parent.copy };
}

export function getRemoteUrls(remoteState: RemoteState | null): string[] {
  return (remoteState?.parts ?? []).filter((part) => !part.gone).map((part) => part.copy.url);
}
