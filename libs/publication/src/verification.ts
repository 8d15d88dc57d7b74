import { SECOND } from '@tgmirror/base';
import type { RemotePost } from '@tgmirror/provider-sdk';
import type { RemoteState, SentPart, StoredPublication } from './publication.ts';
import { invalidatePartsFrom, rotateIdempotencyKey } from './remote-state.ts';
import { type RowTransition, UNCHANGED, updateFields } from './row-transition.ts';
import { createStatusUpdate } from './status.ts';

/*
 * A network with `needsVerification` can confirm a create and store nothing. A publication that is not `waiting` has
 * the time of its check in `dueAt`.
 */

/** The posts of this period are verified in one batch. */
export const VERIFICATION_DELAY_MS = 30 * SECOND;

const DROPPED_REASON =
  "The server accepted the post, but does not have it. Its spam filter discards posts in this way: check the post's " +
  "links, or ask the server's administrator.";

/** The new posts of publication `id`, the first of which was created at `since`. */
export interface Verification {
  id: number;
  remotePosts: RemotePost[];
  since: number;
}

export interface VerificationResult {
  /** The publication's id. */
  id: number;
  checkedIds: string[];
  missingIds: string[];
}

const isUnverified = (part: SentPart): part is SentPart & { unverifiedSince: number } =>
  part.unverifiedSince !== undefined;

/** Returns 0 if every part is verified. */
export function getVerificationTime({ parts }: RemoteState): number {
  const oldest = parts.find(isUnverified);
  return oldest ? oldest.unverifiedSince + VERIFICATION_DELAY_MS : 0;
}

/** `retryAt`: when to check again if no result is recorded. The interval grows with the age of the posts. */
export function startVerification(
  { id, remoteState }: StoredPublication & { id: number },
  now: number,
): { verification: Verification; retryAt: number } {
  const parts = remoteState?.parts.filter(isUnverified) ?? [];
  const since = parts[0]?.unverifiedSince ?? now;
  return {
    verification: { id, remotePosts: parts.map(({ copy }) => copy), since },
    retryAt: now + VERIFICATION_DELAY_MS + Math.max(VERIFICATION_DELAY_MS / 2, now - since),
  };
}

/** A `waiting` publication belongs to the publisher, which schedules the verification again when its task ends. */
export function applyVerification(
  { status, intent, attempt, remoteState: previous }: StoredPublication,
  { checkedIds, missingIds }: VerificationResult,
): RowTransition {
  if (status === 'waiting') return UNCHANGED;
  if (!previous) return updateFields({ dueAt: 0 });
  const isMissing = ({ copy }: SentPart): boolean => missingIds.includes(copy.id);
  const parts = previous.parts.map((part) =>
    checkedIds.includes(part.copy.id) ? { ...part, unverifiedSince: undefined } : part,
  );
  const verified = { ...previous, parts };
  const missingIndex = parts.findIndex(isMissing);
  if (missingIndex < 0 || attempt || intent === 'retract') {
    return { ...updateFields({ dueAt: getVerificationTime(verified) }), remoteState: verified };
  }
  // A reply to a discarded post is rejected, so a missing part that has a later one was deleted by the account's owner.
  if (!parts.slice(missingIndex).every(isMissing)) {
    const fields = createStatusUpdate('failed', 'deleted', `Part ${missingIndex + 1} was deleted on the network.`);
    return { ...updateFields(fields), remoteState: invalidatePartsFrom(verified, missingIndex) };
  }
  const reason =
    missingIndex > 0 ? `Part ${missingIndex + 1} of the thread is missing. ${DROPPED_REASON}` : DROPPED_REASON;
  const remaining = { ...verified, parts: parts.slice(0, missingIndex), complete: undefined, correction: undefined };
  return {
    ...updateFields(createStatusUpdate('failed', 'dropped', reason)),
    remoteState: rotateIdempotencyKey(remaining),
  };
}
