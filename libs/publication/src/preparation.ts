import { computeDigest, SECOND } from '@tgmirror/base';
import type { Draft } from '@tgmirror/provider-sdk';
import { createAttempt, sendAttempt } from './attempt.ts';
import type { DesiredPart } from './desired-state.ts';
import type { WriteStep } from './next-step.ts';
import { applyBackfillVisibility } from './pacing.ts';
import type { RemoteWrite } from './publication.ts';
import { getReplyTarget } from './remote-state.ts';
import { startReplacement } from './replacement.ts';
import { applyMediaFailure, type MediaFailure } from './retry.ts';
import type { TaskContext, TaskState, TaskTransition } from './task-transition.ts';

/** Exceeds the part count of any thread, so that shifted record keys never collide with unshifted ones. */
const KEY_SHIFT_SIZE = 1024;

/** The values of a draft that the publisher supplies. */
export interface DraftInputs extends Pick<Draft, 'uploads' | 'card'> {
  remoteAccountId: string;
  /** Returns a millisecond that no other post of the account has, and that is not before `notBefore`. */
  nextTimestamp(notBefore: number): number;
}

/** The result of a `prepare` action. */
export type Preparation =
  { kind: 'ready'; inputs: DraftInputs } | { kind: 'media-failed'; fileKey: string; failure: MediaFailure };

/** Starts the attempt for `step`, or handles the failure that prevents it. */
export function applyPreparation(
  state: TaskState,
  step: WriteStep,
  preparation: Preparation,
  context: TaskContext,
): TaskTransition {
  switch (preparation.kind) {
    case 'media-failed':
      return applyMediaFailure(state, preparation.fileKey, preparation.failure, context);
    case 'ready':
      return startAttempt(state, step, preparation.inputs, context);
  }
}

function startAttempt(state: TaskState, step: WriteStep, inputs: DraftInputs, context: TaskContext): TaskTransition {
  const { index } = step;
  const createContent = (desired: DesiredPart): Omit<DesiredPart, 'part'> & { draft: Draft } => ({
    fingerprint: desired.fingerprint,
    renderInputs: desired.renderInputs,
    draft: applyBackfillVisibility(createDraft(state, index, desired, inputs, context), context.task),
  });
  if (step.op !== 'delete') {
    const content = { index, ...createContent(step.desired) };
    const write: RemoteWrite =
      step.op === 'edit' ? { ...content, op: 'edit', previous: step.sent.copy } : { ...content, op: 'create' };
    return sendAttempt(state, createAttempt(write, context));
  }
  const { desired, sent } = step;
  const recreate = desired !== undefined;
  const attempt = createAttempt(
    { op: 'delete', index, fingerprint: sent.stored, previous: sent.copy, recreate },
    context,
  );
  return desired ? startReplacement(state, sent.copy, attempt, createContent(desired)) : sendAttempt(state, attempt);
}

function createDraft(
  { remoteState }: TaskState,
  index: number,
  { part, renderInputs }: DesiredPart,
  { uploads, card, remoteAccountId, nextTimestamp }: DraftInputs,
  { task }: TaskContext,
): Draft {
  const { chatId, date } = task.post;
  const isFirstWrite = index === 0 && remoteState.postedAt === undefined && remoteState.thread === undefined;
  const threadBackdate = task.backdate ?? renderInputs?.backdate;
  const backdate = threadBackdate === undefined ? undefined : threadBackdate + index;
  return {
    part,
    uploads: uploads.slice(0, part.media.length),
    card,
    thread: isFirstWrite ? task.replyTo : getReplyTarget(remoteState, index),
    slot: { chatId, messageId: task.messageId, date, part: index + (remoteState.keyShift ?? 0) * KEY_SHIFT_SIZE },
    idempotencyKey: computeDigest([remoteAccountId, task.sourceKey, index, remoteState.generation]),
    createdAt: remoteState.parts[index]?.createdAt ?? backdate ?? nextTimestamp(date * SECOND),
  };
}
