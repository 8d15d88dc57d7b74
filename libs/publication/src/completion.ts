import { type DesiredState, describeEmptyPost, describeOmissions } from './desired-state.ts';
import type { RemoteState } from './publication.ts';
import { completeRetraction } from './retraction.ts';
import { createConfirmedUpdate, createStatusUpdate, type StatusUpdate } from './status.ts';
import { finishTask, type TaskContext, type TaskState, type TaskTransition } from './task-transition.ts';
import { resumeUnconfirmedCreate } from './unconfirmed-create.ts';
import { computeWording } from './wording.ts';

export const LATE_EDIT_UPDATE: StatusUpdate = createStatusUpdate(
  'outdated',
  'edit-too-late',
  'Readers see the earlier version, because the post is over a day old.',
);

/** Ends a task that has nothing left to send. `isOutdated`: a part was too old to re-create. */
export function completeTask(
  previousState: TaskState,
  desiredState: DesiredState,
  isOutdated: boolean,
  context: TaskContext,
): TaskTransition {
  if (context.task.intent === 'retract') {
    return (
      resumeUnconfirmedCreate(previousState) ?? finishTask(previousState, completeRetraction(context.task), context)
    );
  }
  const { omissions } = desiredState;
  const remoteState: RemoteState = {
    ...previousState.remoteState,
    complete: describeCompleteVersion(previousState.remoteState, desiredState, context),
    omissions: omissions.length > 0 ? omissions : undefined,
    pendingEdit: undefined,
    renderInputs: desiredState.renderInputs ?? previousState.remoteState.renderInputs,
  };
  const state = { ...previousState, remoteState };
  if (remoteState.parts.length === 0) {
    return finishTask(state, createStatusUpdate('skipped', 'empty', describeEmptyPost(omissions)), context);
  }
  if (isOutdated) return finishTask(state, LATE_EDIT_UPDATE, context);
  return finishTask(state, createConfirmedUpdate('published', describeOmissions(omissions) || null), context);
}

/** A network that re-creates posts never needs a correction, so its posts have no `wording`. */
function describeCompleteVersion(
  { parts }: RemoteState,
  desiredState: DesiredState,
  { task, capabilities }: TaskContext,
): RemoteState['complete'] {
  const wording = capabilities.editing === 'recreate' ? undefined : computeWording(task.post, desiredState);
  return { fingerprint: desiredState.fingerprint, parts: parts.length, wording };
}
