import type { Outcome, ProviderWriteResult } from '@tgmirror/provider-sdk';
import { discardAttempt, isIdempotent } from './attempt.ts';
import { confirmWrite } from './confirmation.ts';
import { applyResendRejection } from './recovery.ts';
import { applyRejection } from './rejection.ts';
import {
  continueTask,
  probeAccount,
  type SendAction,
  type TaskContext,
  type TaskState,
  type TaskTransition,
} from './task-transition.ts';

/** Handles the `outcome` of one send. A failure describes only that request, never an earlier send of the attempt. */
export function applyOutcome(
  state: TaskState,
  { attempt, previous }: SendAction,
  outcome: Outcome<ProviderWriteResult>,
  context: TaskContext,
): TaskTransition {
  const { write } = attempt;
  if (outcome.kind === 'done') {
    return confirmWrite(state, { attempt, result: outcome.value, unconfirmedAt: previous.endedAt }, context);
  }
  if (outcome.kind === 'unknown') {
    const unconfirmed = { ...state, attempt: { ...attempt, endedAt: context.now } };
    return isIdempotent(write, context.capabilities) ? probeAccount(unconfirmed, outcome) : continueTask(unconfirmed);
  }

  const isResend = previous.sends > 0;
  const reverted = { ...state, attempt: isResend ? previous : null };
  if (outcome.kind !== 'refused') return probeAccount(reverted, outcome);
  // The operator approved publishing the post, even if the first send's post has been deleted since. Files
  // that travel with their post are not kept while it is held, so the resend needs a new attempt.
  const needsFiles = outcome.cause === 'stale-media' && context.capabilities.attachesFiles;
  if (previous.approved && write.op === 'create' && (outcome.cause === 'gone' || needsFiles)) {
    return continueTask(discardAttempt(reverted));
  }
  return isResend
    ? applyResendRejection(reverted, previous, outcome, context)
    : applyRejection(reverted, write, outcome, context);
}
