import { SECOND, toIsoTime } from '@tgmirror/base';
import type { UploadQuota } from '@tgmirror/provider-sdk';
import type { Track } from './publication.ts';
import { createWaitingUpdate } from './status.ts';
import { finishTask, type TaskContext, type TaskState, type TaskTransition } from './task-transition.ts';

/** Why an upload must wait, and until when. */
export interface UploadDelay {
  reason: string;
  until: number;
}

/** Returns undefined if one more upload may start. A backfill leaves half of `quota`, counting uploads in flight. */
export function getUploadDelay(
  quota: UploadQuota | undefined,
  { track, inFlightCount }: { track: Track; inFlightCount: number },
): UploadDelay | undefined {
  if (!quota) return undefined;
  const { limit, remaining, resetAt: until } = quota;
  if (remaining === 0) return { reason: `The account's limit of ${limit} uploads was reached`, until };
  if (track !== 'backfill' || remaining - inFlightCount > limit / 2) return undefined;
  return { reason: `A backfill leaves half of the account's limit of ${limit} uploads to live posts`, until };
}

/**
 * A live post moves to `upkeep`, so that it does not block posts without media. It keeps `waitingSince`, so it can
 * still expire. A backfill keeps its order.
 */
export function deferTask(state: TaskState, { reason, until }: UploadDelay, context: TaskContext): TaskTransition {
  const { task, now } = context;
  const dueAt = Math.max(until, now + SECOND);
  const statusUpdate = createWaitingUpdate(
    'upload-limit',
    dueAt,
    `${reason}. The next attempt is at ${toIsoTime(dueAt)}.`,
  );
  return finishTask(state, { ...statusUpdate, track: task.track === 'live' ? 'upkeep' : task.track }, context);
}
