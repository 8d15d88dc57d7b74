import { type DesiredPart, EMPTY_DESIRED_STATE } from './desired-state.ts';
import type { RemoteState, Supersession } from './publication.ts';
import { continueTask, type TaskContext, type TaskState, type TaskTransition } from './task-transition.ts';
import { startWriteStep } from './write-step.ts';

/*
 * Superseding parts that cannot be edited: their successors are created first, at the end of `RemoteState.parts`, and
 * they are deleted only when all successors exist. If a create is rejected, the successors are deleted instead. At
 * every step `parts` lists each post that is on the network, so a retraction can interrupt it.
 */

/** What the thread should contain from index `offset` on. */
export interface SupersessionTarget extends Pick<Supersession, 'kind'> {
  offset: number;
  parts: DesiredPart[];
}

export const updateRemoteState = (state: TaskState, changes: Partial<RemoteState>): TaskState => ({
  ...state,
  remoteState: { ...state.remoteState, ...changes },
});

/** Creates the next successor. When all exist, stores `committedChanges` and goes on to delete the superseded parts. */
export function advanceSupersession(
  state: TaskState,
  target: SupersessionTarget,
  committedChanges: Partial<RemoteState>,
  context: TaskContext,
): TaskTransition {
  const { parts, supersession } = state.remoteState;
  const { kind, offset } = target;
  const end = supersession?.end ?? parts.length;
  let start = offset;
  while (start < end && parts[start]?.stored === target.parts[start - offset]?.fingerprint) start++;
  if (!supersession) return continueTask(updateRemoteState(state, { supersession: { kind, start, end } }));

  const successors = target.parts.slice(start - offset);
  const isCurrent =
    supersession.kind === kind &&
    supersession.start === start &&
    parts.slice(end).every(({ stored }, index) => stored === successors[index]?.fingerprint);
  if (!isCurrent) return endSupersession(state, supersession, context);
  const desired = successors[parts.length - end];
  if (!desired) {
    const committed = { ...supersession, isCommitted: true } as const;
    return continueTask(updateRemoteState(state, { ...committedChanges, supersession: committed }));
  }
  const desiredState = { ...EMPTY_DESIRED_STATE, offset: end, parts: successors };
  return startWriteStep(state, desiredState, { op: 'create', index: parts.length, desired }, context);
}

/** Deletes the superseded parts if `supersession` is committed, and otherwise their successors; last to first. */
export function endSupersession(
  state: TaskState,
  { start, end, isCommitted }: Supersession,
  context: TaskContext,
): TaskTransition {
  const { parts } = state.remoteState;
  const [minIndex, index] = isCommitted ? [start, end - 1] : [end, parts.length - 1];
  const sent = index >= minIndex ? parts[index] : undefined;
  if (!sent) return continueTask(updateRemoteState(state, { supersession: undefined }));
  return startWriteStep(state, EMPTY_DESIRED_STATE, { op: 'delete', index, sent }, context);
}
