import { discardAttempt, isIdempotent } from './attempt.ts';
import { applyWrite, UNKNOWN_CONTENT } from './remote-state.ts';
import {
  continueTask,
  type LookUpOwnerAction,
  type TaskContext,
  type TaskState,
  type TaskTransition,
} from './task-transition.ts';

type Confirmation = Omit<LookUpOwnerAction, 'kind'>;

/** Handles a write that a response or a read-back confirmed. */
export function confirmWrite(state: TaskState, confirmation: Confirmation, context: TaskContext): TaskTransition {
  const { attempt, result } = confirmation;
  // A resend can return the first send's post, which the operator may since have linked to an identical publication.
  const mayHaveOtherOwner =
    result.occupied || (attempt.sends > 1 && !isIdempotent(attempt.write, context.capabilities));
  if (mayHaveOtherOwner) return { state, action: { ...confirmation, kind: 'look-up-owner' } };
  return recordSuccess(state, confirmation, context);
}

/** `ownerId` is the publication that has recorded the confirmed post, if any. */
export function applyOwnerLookup(
  state: TaskState,
  action: LookUpOwnerAction,
  ownerId: number | undefined,
  context: TaskContext,
): TaskTransition {
  if (ownerId === undefined || ownerId === context.task.id) return recordSuccess(state, action, context);
  const { keyShift = 0, replacement } = state.remoteState;
  // A replacement's stored draft contains the record key that is taken.
  const withoutDraft = replacement && { ...replacement, create: undefined };
  const remoteState = { ...state.remoteState, keyShift: keyShift + 1, replacement: withoutDraft };
  return continueTask(discardAttempt({ ...state, remoteState }));
}

function recordSuccess(
  state: TaskState,
  { attempt, result: { remotePost: copy, occupied, unconfirmed }, unconfirmedAt }: Confirmation,
  { capabilities, timing, now }: TaskContext,
): TaskTransition {
  const isContentUnknown = occupied === 'other-content' || unconfirmed;
  const write = isContentUnknown ? { ...attempt.write, fingerprint: UNKNOWN_CONTENT } : attempt.write;
  const confirmedWrite = { attempt: { ...attempt, write }, copy };
  // An idempotent write is resent at once, so the earlier request could still overwrite a later edit or retraction.
  const pendingWrite =
    unconfirmedAt !== null && isIdempotent(write, capabilities)
      ? { ...confirmedWrite, dueAt: unconfirmedAt + timing.reconcileMs }
      : undefined;
  const remoteState = applyWrite(state.remoteState, write, copy, capabilities, now);
  return {
    state: { remoteState, attempt: null, failureCount: 0 },
    action: { kind: 'continue' },
    records: { confirmedWrite, pendingWrite },
  };
}
