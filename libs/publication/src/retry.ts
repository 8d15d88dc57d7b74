import { MINUTE, SECOND } from '@tgmirror/base';
import type { Failure } from '@tgmirror/provider-sdk';
import { createStatusUpdate, createWaitingUpdate, type StatusUpdate } from './status.ts';
import {
  continueTask,
  finishTask,
  type ProbeAccountAction,
  probeAccount,
  stopTask,
  type TaskContext,
  type TaskResult,
  type TaskState,
  type TaskTransition,
} from './task-transition.ts';
import { deferTask, type UploadDelay } from './upload-quota.ts';

export const MAX_FAILURE_COUNT = 10;

const INTERRUPTED_REASON = "tgmirror stopped while preparing the post's media, possibly for lack of memory.";

type RetryContext = Pick<TaskContext, 'now' | 'getBackoffMs'>;

/** Why a file is not ready. */
export type MediaFailure =
  /** Permanently unavailable or unusable. */
  | { kind: 'unavailable'; reason: string }
  /** The download failed temporarily. `outage`: Telegram is unavailable for every file. */
  | { kind: 'later'; reason: string; outage: boolean; retryAt?: number }
  /** The account's upload quota is exhausted. */
  | ({ kind: 'delayed' } & UploadDelay)
  /** The upload failed temporarily. */
  | { kind: 'failed'; failure: Failure };

export const isLastRetry = ({ failureCount }: TaskState): boolean => failureCount + 1 >= MAX_FAILURE_COUNT;

/** Counts a failure. Waits with exponential backoff, or holds the publication at `MAX_FAILURE_COUNT` failures. */
export function scheduleRetry(state: TaskState, reason: string, context: TaskContext): TaskTransition {
  const failureCount = state.failureCount + 1;
  return finishTask({ ...state, failureCount }, createRetryUpdate(failureCount, reason, context), context);
}

/**
 * Counts a failure for a publication whose preparation ended with its process, so that no file crashes the process
 * indefinitely. The first retry is immediate, because the cause is usually an ordinary kill.
 */
export function applyInterruptedPreparation(
  { status, intent, track, failureCount }: Pick<TaskResult, 'status' | 'intent' | 'track' | 'failureCount'>,
  context: RetryContext,
): TaskResult | undefined {
  if (status !== 'waiting' || intent === 'retract') return undefined;
  const statusUpdate = createRetryUpdate(failureCount + 1, INTERRUPTED_REASON, context);
  return { ...statusUpdate, ...(failureCount === 0 && { dueAt: context.now }), intent, track };
}

function createRetryUpdate(failureCount: number, reason: string, { now, getBackoffMs }: RetryContext): StatusUpdate {
  if (failureCount < MAX_FAILURE_COUNT)
    return createWaitingUpdate('backoff', now + getBackoffMs(failureCount), reason, failureCount);
  const summary = `The post failed ${MAX_FAILURE_COUNT} times while the account was otherwise reachable.`;
  return createStatusUpdate('held', 'tries', `${summary} ${reason}`);
}

/** Handles a transient failure that affects only this publication, since the account responded to a probe. */
export function applyIsolatedFailure(
  state: TaskState,
  { failure, fileKey }: ProbeAccountAction,
  context: TaskContext,
): TaskTransition {
  const { lateWrite } = context.task;
  if (lateWrite) return stopTask(state, { lateWriteUpdate: { id: lateWrite.id, dueAt: context.now + MINUTE } });
  if (fileKey !== undefined) return retryOrOmitFile(state, fileKey, failure.reason, context);
  return scheduleRetry(state, failure.reason, context);
}

/** A Telegram outage counts no failure. A file that is unavailable, or that exhausts the retries, is omitted. */
export function applyMediaFailure(
  state: TaskState,
  fileKey: string,
  failure: MediaFailure,
  context: TaskContext,
): TaskTransition {
  if (failure.kind === 'failed') return probeAccount(state, failure.failure, fileKey);
  if (failure.kind === 'delayed') return deferTask(state, failure, context);
  if (failure.kind === 'unavailable') return omitFile(state, fileKey, failure.reason);
  if (!failure.outage) return retryOrOmitFile(state, fileKey, failure.reason, context);
  const { now, task } = context;
  const waitedMs = now - (task.waitingSince ?? task.post.date * SECOND);
  const dueAt = failure.retryAt ?? now + Math.min(MINUTE, SECOND + waitedMs / 2);
  return finishTask(state, createWaitingUpdate('media-pending', dueAt, failure.reason, state.failureCount), context);
}

/** Counts an exception in tgmirror as a failure of this publication alone. An open attempt stays open. */
export function applyInternalError(state: TaskState, message: string, context: TaskContext): TaskTransition {
  const attempt = state.attempt && { ...state.attempt, endedAt: context.now };
  return scheduleRetry({ ...state, attempt }, `tgmirror could not process the post: ${message}`, context);
}

function retryOrOmitFile(state: TaskState, fileKey: string, reason: string, context: TaskContext): TaskTransition {
  return isLastRetry(state) ? omitFile(state, fileKey, reason) : scheduleRetry(state, reason, context);
}

function omitFile(state: TaskState, fileKey: string, reason: string): TaskTransition {
  const unavailable = { ...state.remoteState.unavailable, [fileKey]: reason };
  return continueTask({ ...state, remoteState: { ...state.remoteState, unavailable }, failureCount: 0 });
}
