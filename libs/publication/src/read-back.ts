import { DAY, MINUTE, SECOND } from '@tgmirror/base';
import type { Failure, RemoteMatch, RemotePost, UnconfirmedWrite } from '@tgmirror/provider-sdk';
import type { Attempt } from './publication.ts';
import type { PublishTask } from './publish-task.ts';
import type { TaskContext } from './task-transition.ts';

/** The maximum assumed difference between the network's clock and the store's. */
export const MAX_CLOCK_SKEW_MS = 5 * MINUTE;

export type ReadBackResult =
  | { kind: 'found'; remotePost: RemotePost }
  /** Each of `urls` may belong to the attempt or to another post. */
  | { kind: 'ambiguous'; urls: string[] }
  /** The server does not support a complete scan. */
  | { kind: 'unverifiable'; reason: string }
  | { kind: 'not-found' }
  | { kind: 'failed'; failure: Failure };

export interface OpenWrite extends UnconfirmedWrite {
  attempt: Attempt;
}

/** Publication ids by remote post id. */
export interface RemoteIdOwners {
  /** For the requested ids that the account has ever recorded. */
  owners: Record<string, number>;
  /** For every post that an unreconciled late write refers to. */
  lateWriteOwners: Record<string, number>;
}

/**
 * The network's time from which a read-back scans. If the host's clock is ahead, `startedAt` is later than the write,
 * so the scan for a created part also covers the time since Telegram dated the post, up to a day. A backfill is
 * excluded, because it would always read a whole day, which X charges for.
 */
export function getScanStart(
  { post, track }: Pick<PublishTask, 'post' | 'track'>,
  { startedAt, write }: Attempt,
): number {
  const postedAt = track !== 'backfill' && write.op === 'create' ? post.date * SECOND : startedAt;
  return Math.max(Math.min(startedAt, postedAt), startedAt - DAY) - MAX_CLOCK_SKEW_MS;
}

/** Returns the writes to scan for: that of `attempt` at index 0, then the account's other open creates and edits. */
export function listOpenWrites(attempt: Attempt, accountAttempts: Attempt[]): OpenWrite[] {
  return [attempt, ...accountAttempts.filter((other) => other.id !== attempt.id)].flatMap(toOpenWrite);
}

function toOpenWrite(attempt: Attempt): OpenWrite | [] {
  const { write } = attempt;
  if (write.op === 'delete') return [];
  return { attempt, draft: write.draft, previous: write.op === 'edit' ? write.previous : undefined };
}

export function classifyScanFailure(attempt: Attempt, failure: Failure): ReadBackResult {
  if (failure.kind !== 'refused' || failure.cause !== 'unverifiable') return { kind: 'failed', failure };
  // An operator who approves a resend has checked what the scan cannot decide.
  return attempt.approved ? { kind: 'not-found' } : { kind: 'unverifiable', reason: failure.reason };
}

/** Decides which of `matches`, if any, is the result of `openWrites[0]`. */
export function classifyMatches(
  matches: RemoteMatch[],
  openWrites: OpenWrite[],
  { owners, lateWriteOwners }: RemoteIdOwners,
  context: TaskContext,
): ReadBackResult {
  // A deterministic key belongs to this publication even if an earlier version used it. Other recorded ids do not.
  const hasDeterministicKey = context.capabilities.recovery === 'replay';
  const unowned = matches.filter(
    ({ remotePost, matchedIndexes }) =>
      matchedIndexes.includes(0) && (hasDeterministicKey || !(remotePost.id in owners)),
  );
  const candidates = unowned.filter(({ remotePost }) => !(remotePost.id in lateWriteOwners));
  const [candidate] = candidates;
  if (candidate) {
    const isUnique = candidates.length === 1 && !hasCompetingWrite(candidate, openWrites, context);
    if (isUnique) return { kind: 'found', remotePost: candidate.remotePost };
    return { kind: 'ambiguous', urls: candidates.map(({ remotePost }) => remotePost.url) };
  }

  // The post of a late write is deleted as a duplicate unless it is recorded, so it has the lowest priority.
  const ownLateWrite = unowned.find(({ remotePost }) => lateWriteOwners[remotePost.id] === context.task.id);
  if (ownLateWrite) return { kind: 'found', remotePost: ownLateWrite.remotePost };
  // A partial match does not prove absence, unless the operator has approved a resend.
  const urls = matches
    .filter(
      ({ remotePost, partiallyMatchedIndexes }) =>
        partiallyMatchedIndexes?.includes(0) && !(remotePost.id in owners || remotePost.id in lateWriteOwners),
    )
    .map(({ remotePost }) => remotePost.url);
  return urls.length > 0 && !openWrites[0]?.attempt.approved ? { kind: 'ambiguous', urls } : { kind: 'not-found' };
}

/** Whether another open write has the content of `match`, and was in flight when `match` was created. */
function hasCompetingWrite(match: RemoteMatch, openWrites: OpenWrite[], { timing, now }: TaskContext): boolean {
  return openWrites.some(
    ({ attempt: { startedAt, endedAt } }, index) =>
      index > 0 &&
      match.matchedIndexes.includes(index) &&
      match.createdAt >= startedAt - MAX_CLOCK_SKEW_MS &&
      match.createdAt <= (endedAt ?? now) + timing.reconcileMs + MAX_CLOCK_SKEW_MS,
  );
}
