import type { TransformOutcome } from '@tgmirror/post';
import { scheduleRetry } from './retry.ts';
import { continueTask, type TaskContext, type TaskState, type TaskTransition } from './task-transition.ts';
import type { PendingTransform } from './transform.ts';

/** Stores the result of the transforms. A failure is retried with backoff, and holds the publication at the tenth. */
export function applyTransformOutcome(
  state: TaskState,
  { key }: PendingTransform,
  outcome: TransformOutcome,
  context: TaskContext,
): TaskTransition {
  if (outcome.kind === 'failed') return scheduleRetry(state, outcome.reason, context);
  const remoteState = { ...state.remoteState, transformed: { key, outcome } };
  return continueTask({ ...state, remoteState, failureCount: 0 });
}
