import { SECOND } from '@tgmirror/base';
import { discardAttempt, isIdempotent, postponeRecovery, sendAttempt } from './attempt.ts';
import { confirmWrite } from './confirmation.ts';
import { applyBackfillVisibility } from './pacing.ts';
import type { Attempt, RemoteState } from './publication.ts';
import type { ReadBackResult } from './read-back.ts';
import { applyRejection } from './rejection.ts';
import { invalidatePart } from './remote-state.ts';
import { isRenderedWithStyle } from './render-publication.ts';
import { rollBackFailingReplacement } from './replacement.ts';
import { isLastRetry, scheduleRetry } from './retry.ts';
import { checkUnpublishable } from './route-check.ts';
import { createStatusUpdate } from './status.ts';
import {
  continueTask,
  finishTask,
  probeAccount,
  type ReadBackAction,
  type Rejection,
  type TaskContext,
  type TaskState,
  type TaskTransition,
} from './task-transition.ts';
import { continueSearch, holdRetraction } from './unconfirmed-create.ts';

/** Decides how to resolve `attempt`, whose outcome is unknown: resend it if it is idempotent, otherwise read back. */
export function decideRecovery(state: TaskState, attempt: Attempt, context: TaskContext): TaskTransition {
  const { capabilities, timing, now } = context;
  const { write } = attempt;
  if (isIdempotent(write, capabilities) && (write.op !== 'create' || isPostDesired(state, context))) {
    return sendAttempt(state, attempt);
  }
  // Until `deadline`, two sends can each create a post, so a read-back that finds one could miss a duplicate.
  const deadline = (attempt.endedAt ?? now) + timing.reconcileMs;
  if (attempt.abandoned && attempt.sends > 1 && capabilities.recovery !== 'replay' && now < deadline) {
    return postponeRecovery(state, deadline, context);
  }
  return { state, action: { kind: 'read-back', attempt, startedAt: now } };
}

/** Handles the rejection of a resend. The earlier send of `attempt` may have caused it, so the post may exist. */
export function applyResendRejection(
  state: TaskState,
  attempt: Attempt,
  rejection: Rejection,
  context: TaskContext,
): TaskTransition {
  const { write } = attempt;
  if (write.op === 'create' || !isIdempotent(write, context.capabilities)) {
    return { state, action: { kind: 'read-back', attempt, startedAt: context.now, rejection } };
  }
  const remoteState = write.op === 'edit' ? invalidatePart(state.remoteState, write.index) : state.remoteState;
  const invalidated = { ...state, remoteState };
  return (
    waitForEarlierSend(invalidated, attempt, context.now, context) ??
    applyRejection(invalidated, write, rejection, context)
  );
}

export function applyReadBack(
  state: TaskState,
  action: ReadBackAction,
  result: ReadBackResult,
  context: TaskContext,
): TaskTransition {
  const { attempt, rejection } = action;
  switch (result.kind) {
    case 'failed':
      // The post is deleted meanwhile, so its restoration does not wait for a read-back that keeps failing.
      if (action.precedesRollback) return rollBackFailingReplacement(state, context);
      return probeAccount(state, result.failure);
    case 'found':
      return confirmWrite(
        state,
        { attempt, result: { remotePost: result.remotePost }, unconfirmedAt: attempt.endedAt },
        context,
      );
    case 'ambiguous': {
      const candidates = `${result.urls.join(' or ')} may be this post or an identical one`;
      return holdAsUnknown(state, attempt, `The outcome of the request is unknown, and ${candidates}.`, context);
    }
    case 'unverifiable':
      return holdAsUnknown(state, attempt, `The post may have been published. ${result.reason}.`, context);
    case 'not-found':
      if (action.precedesRollback) return rollBackFailingReplacement(state, context);
      return rejection
        ? applyAbsenceAfterRejection(state, action, rejection, context)
        : applyAbsence(state, action, context);
  }
}

/** The post counts as absent only if the read-back started `reconcileMs` after the last send ended. */
function applyAbsence(state: TaskState, { attempt, startedAt }: ReadBackAction, context: TaskContext): TaskTransition {
  const needsOperator = context.capabilities.recovery === 'hold' && !attempt.approved;
  if (needsOperator && context.task.intent === 'retract') return continueSearch(state, attempt, startedAt, context);
  const endedAt = attempt.endedAt ?? startedAt;
  const deadline = endedAt + context.timing.reconcileMs;
  if (startedAt < deadline) {
    return postponeRecovery(state, Math.min(deadline, startedAt + Math.max(SECOND, startedAt - endedAt)), context);
  }
  const reason = 'The outcome of the request is unknown, and the post has not appeared.';
  if (needsOperator) return holdAsUnknown(state, attempt, reason, context);
  const isSuperseded =
    (attempt.approved && attempt.revision !== context.task.revision) || hasStyleChanged(state, attempt, context);
  if (isSuperseded || !isPostDesired(state, { ...context, now: startedAt })) return continueTask(discardAttempt(state));
  if (attempt.approved) return sendAttempt(state, attempt);
  if (isLastRetry(state)) return scheduleRetry(state, reason, context);
  return sendAttempt({ ...state, failureCount: state.failureCount + 1 }, attempt);
}

function applyAbsenceAfterRejection(
  state: TaskState,
  { attempt, startedAt }: ReadBackAction,
  rejection: Rejection,
  context: TaskContext,
): TaskTransition {
  const postponed = waitForEarlierSend(state, attempt, startedAt, context);
  if (postponed) return postponed;
  // Every further resend would be rejected alike, and holding the edit would withhold its correction from readers.
  const needsOtherWrite = rejection.cause === 'stale-media' || rejection.cause === 'not-editable';
  if (context.capabilities.recovery !== 'hold' || needsOtherWrite) {
    return applyRejection(state, attempt.write, rejection, context);
  }
  const reason = `The outcome of the first request is unknown, and the second was rejected: ${rejection.reason}`;
  const unapproved = { ...attempt, approved: undefined };
  return holdAsUnknown({ ...state, attempt: unapproved }, unapproved, reason, context);
}

/** An idempotent write is resent at once, so at `checkedAt` its earlier send may still be in flight. */
function waitForEarlierSend(
  state: TaskState,
  { write, endedAt }: Attempt,
  checkedAt: number,
  context: TaskContext,
): TaskTransition | undefined {
  const deadline = (endedAt ?? 0) + context.timing.reconcileMs;
  const mayBeInFlight = isIdempotent(write, context.capabilities) && checkedAt < deadline;
  return mayBeInFlight ? postponeRecovery(state, deadline, context) : undefined;
}

function isPostDesired(state: TaskState, context: TaskContext): boolean {
  // A pending route is no reason to discard an attempt that was sent under a known one.
  const status = checkUnpublishable(state, context)?.status ?? 'waiting';
  return context.task.intent !== 'retract' && status === 'waiting';
}

/** Whether `attempt` is a post's first create, and its route has had another visibility or style since. */
function hasStyleChanged({ remoteState }: TaskState, { write }: Attempt, { task }: TaskContext): boolean {
  if (write.op !== 'create' || remoteState.parts.length > 0 || !write.renderInputs) return false;
  const { draft, renderInputs } = write;
  const current = applyBackfillVisibility(
    { ...draft, part: { ...draft.part, visibility: task.style.visibility } },
    task,
  );
  return current.part.visibility !== draft.part.visibility || !isRenderedWithStyle(renderInputs, task.style);
}

function holdAsUnknown(state: TaskState, attempt: Attempt, cause: string, context: TaskContext): TaskTransition {
  const reason = describeUnknownPart(state.remoteState, attempt) + cause;
  if (context.task.intent === 'retract') return holdRetraction(state, attempt, reason, context);
  return finishTask(state, createStatusUpdate('held', 'unknown', reason), context);
}

function describeUnknownPart({ parts, supersession }: RemoteState, { write }: Attempt): string {
  if (supersession) return `The ${supersession.kind} of the edited post is in doubt. `;
  return write.index > 0 || parts.length > 1 ? `Part ${write.index + 1} of the thread is in doubt. ` : '';
}
