import { discardAttempt } from './attempt.ts';
import type { RemoteWrite } from './publication.ts';
import { replacePart } from './remote-state.ts';
import { isReplacementCreate, rollBackReplacement } from './replacement.ts';
import { scheduleRetry } from './retry.ts';
import { createStatusUpdate, type StatusUpdate } from './status.ts';
import {
  continueTask,
  finishTask,
  type Rejection,
  type TaskContext,
  type TaskState,
  type TaskTransition,
} from './task-transition.ts';

/** A network can take some time to make a new post available as a parent. */
const MAX_PARENT_RETRIES = 3;

/** Handles a rejection of `write` when no send of its attempt can have taken effect. Closes the attempt. */
export function applyRejection(
  previousState: TaskState,
  write: RemoteWrite,
  { reason, cause }: Rejection,
  context: TaskContext,
): TaskTransition {
  const sent = previousState.remoteState.parts[write.index];
  if (cause === 'not-editable' && sent) {
    const remoteState =
      context.capabilities.editing === 'recreate'
        ? replacePart(previousState.remoteState, write.index, { ...sent, editableUntil: undefined })
        : { ...previousState.remoteState, pendingEdit: { reason, since: context.now, dueAt: context.now } };
    return continueTask({ ...previousState, attempt: null, remoteState });
  }
  const state = discardAttempt(previousState);
  const { remoteState } = state;
  if (isReplacementCreate(remoteState, write)) {
    return continueTask({ ...state, remoteState: rollBackReplacement(remoteState, reason, context) });
  }
  if (cause === 'gone') return finishTask(state, createDeletedUpdate(write.op), context);
  if (cause === 'stale-media') {
    const withoutUploads = sent ? replacePart(remoteState, write.index, { ...sent, uploads: undefined }) : remoteState;
    return scheduleRetry({ ...state, remoteState: withoutUploads }, reason, context);
  }
  if (cause === 'parent-missing') {
    if (state.failureCount < MAX_PARENT_RETRIES) return scheduleRetry(state, reason, context);
    const isReply = write.op === 'create' && write.index === 0 && write.draft.thread;
    if (isReply) return continueTask({ ...state, remoteState: { ...remoteState, thread: null } });
  }
  const { supersession, pendingEdit } = remoteState;
  if (write.op === 'create' && supersession && pendingEdit) {
    const createRejection = { kind: supersession.kind, reason };
    const rejected = { ...remoteState, pendingEdit: { ...pendingEdit, createRejection } };
    return continueTask({ ...state, remoteState: rejected, failureCount: 0 });
  }
  return finishTask(state, createRejectedUpdate(write, reason), context);
}

/** For a remote post that someone else deleted. For a `create`, an earlier unconfirmed send had published it. */
export function createDeletedUpdate(op: RemoteWrite['op']): StatusUpdate {
  const cause = op === 'create' ? 'deleted-unconfirmed' : 'deleted';
  return createStatusUpdate('failed', cause, 'The post was deleted on the network.');
}

export function createEditRejectedUpdate(reason: string): StatusUpdate {
  const sentence = `${reason.replace(/\.$/, '')}.`;
  return createStatusUpdate('outdated', 'edit-rejected', `Readers see the earlier version. ${sentence}`);
}

function createRejectedUpdate({ op, index }: RemoteWrite, reason: string): StatusUpdate {
  switch (op) {
    case 'edit':
      return createEditRejectedUpdate(reason);
    case 'delete':
      return createStatusUpdate('failed', 'delete-rejected', `The remote post could not be deleted: ${reason}`);
    case 'create': {
      const prefix = index > 0 ? `Part ${index + 1} of the thread was rejected: ` : '';
      return createStatusUpdate('failed', 'rejected', prefix + reason);
    }
  }
}
