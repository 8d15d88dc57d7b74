import { completeTask } from './completion.ts';
import { continueCorrection } from './correction.ts';
import type { DesiredState } from './desired-state.ts';
import { reconcileLateWrite } from './late-write.ts';
import { getNextStep } from './next-step.ts';
import { decideRecovery } from './recovery.ts';
import { createEditRejectedUpdate } from './rejection.ts';
import { checkFailingReplacement, continueReplacement } from './replacement.ts';
import { checkUnpublishable } from './route-check.ts';
import type { StatusUpdate } from './status.ts';
import { updateRemoteState } from './supersession.ts';
import { continueTask, finishTask, type TaskContext, type TaskState, type TaskTransition } from './task-transition.ts';
import { isTransformPending } from './transform.ts';
import { deferTask } from './upload-quota.ts';
import { startWriteStep } from './write-step.ts';

const PARENT_DEFERRED_REASON = 'The post that this one replies to is not published yet';

/** The first transition of a task. */
export function startTask(loadedState: TaskState, context: TaskContext): TaskTransition {
  const { lateWrite, post } = context.task;
  // A transform that was running during the erasure has stored its result since.
  const isErasureIncomplete = post.isErased && loadedState.remoteState.transformed;
  const state = isErasureIncomplete ? updateRemoteState(loadedState, { transformed: undefined }) : loadedState;
  if (lateWrite) return reconcileLateWrite(state, lateWrite, context);
  return checkFailingReplacement(state, context) ?? continueTask(state);
}

/**
 * The transition for every `continue`. An open attempt comes first, then an unfinished replacement or correction, then
 * the next write towards the result of `getDesiredState`, which is called only if it is needed.
 */
export function decideNextAction(
  state: TaskState,
  getDesiredState: () => DesiredState | StatusUpdate,
  context: TaskContext,
): TaskTransition {
  const { task, capabilities, now } = context;
  if (state.attempt) return decideRecovery(state, state.attempt, context);
  const desiredState = checkUnpublishable(state, context) ?? getDesiredState();
  const transition =
    continueReplacement(state, desiredState, context) ?? continueCorrection(state, desiredState, context);
  if (transition) return transition;
  if (isTransformPending(desiredState))
    return { state, action: { kind: 'transform', pendingTransform: desiredState.pendingTransform } };
  if ('status' in desiredState) return finishTask(state, desiredState, context);
  const step = getNextStep(desiredState, state.remoteState, capabilities, now);
  if (step.op === 'finish') return completeTask(state, desiredState, step.isOutdated, context);
  const editRejection = state.remoteState.pendingEdit?.reason;
  if (step.op === 'edit' && editRejection !== undefined) {
    return finishTask(
      updateRemoteState(state, { pendingEdit: undefined }),
      createEditRejectedUpdate(editRejection),
      context,
    );
  }
  if (task.parentDueAt !== undefined && state.remoteState.parts.length === 0) {
    return deferTask(state, { reason: PARENT_DEFERRED_REASON, until: task.parentDueAt }, context);
  }
  return startWriteStep(state, desiredState, step, context);
}
