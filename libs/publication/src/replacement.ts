import type { Outcome, PostBackup, RemotePost } from '@tgmirror/provider-sdk';
import { createAttempt, sendAttempt } from './attempt.ts';
import type { DesiredState } from './desired-state.ts';
import { getNextStep } from './next-step.ts';
import type { Attempt, RemoteState, RemoteWrite, Replacement } from './publication.ts';
import { replacePart } from './remote-state.ts';
import { scheduleRetry } from './retry.ts';
import { createStatusUpdate, type StatusUpdate } from './status.ts';
import {
  continueTask,
  finishTask,
  type PrepareReplacementAction,
  probeAccount,
  type TaskContext,
  type TaskState,
  type TaskTransition,
} from './task-transition.ts';

/*
 * Re-creating a post takes four requests: prepare (retain its files, check the quota, back it up), delete, create and
 * release. If the create is rejected, the backup is created instead.
 */

/** A create that has failed this often while the account is otherwise reachable is treated as rejected. */
const MAX_CREATE_FAILURES = 5;

function setReplacement(state: TaskState, replacement: Replacement | undefined): TaskState {
  return { ...state, remoteState: { ...state.remoteState, replacement } };
}

/** Records the replacement before its preparation, so that a crash leaves nothing on the network unreleased. */
export function startReplacement(
  state: TaskState,
  remotePost: RemotePost,
  attempt: Attempt,
  create: PrepareReplacementAction['create'],
): TaskTransition {
  return {
    state: setReplacement(state, { index: attempt.write.index, copy: remotePost }),
    action: { kind: 'prepare-replacement', remotePost, create, attempt },
  };
}

/** Sends the delete if `outcome` is a success, whose value is the backup. */
export function applyReplacementPreparation(
  state: TaskState,
  { remotePost, create, attempt }: PrepareReplacementAction,
  outcome: Outcome<PostBackup | undefined>,
  context: TaskContext,
): TaskTransition {
  const { index } = attempt.write;
  if (outcome.kind === 'done') {
    const backup = outcome.value;
    const draft = { ...create.draft, createdAt: backup?.createdAt ?? create.draft.createdAt, replacedVersion: backup };
    const prepared = setReplacement(state, { index, copy: remotePost, backup, create: { ...create, draft } });
    return sendAttempt(prepared, { ...attempt, startedAt: context.now });
  }
  if (outcome.kind !== 'refused' || outcome.cause !== 'stale-media') return probeAccount(state, outcome);
  const sent = state.remoteState.parts[index];
  if (!sent?.uploads) return scheduleRetry(state, outcome.reason, context);
  return continueTask({
    ...state,
    remoteState: replacePart(state.remoteState, index, { ...sent, uploads: undefined }),
  });
}

/** Returns the next request of an unfinished replacement, if any. A deleted post is created again first. */
export function continueReplacement(
  state: TaskState,
  desiredState: DesiredState | StatusUpdate,
  context: TaskContext,
): TaskTransition | undefined {
  const { remoteState } = state;
  const { replacement } = remoteState;
  if (!replacement) return undefined;
  const { index, create, rejection } = replacement;
  const isPartDesired = 'status' in desiredState || index < desiredState.offset + desiredState.parts.length;
  if (create && isPartDesired && remoteState.parts[index]?.gone) {
    return sendAttempt(state, createAttempt({ op: 'create', index, ...create }, context));
  }
  if (!rejection && !('status' in desiredState)) {
    // Preparing the same part again reuses the retained files, which a release would delete.
    const step = getNextStep(desiredState, remoteState, context.capabilities, context.now);
    if (step.op === 'delete' && step.desired && step.index === index) return undefined;
  }
  return { state, action: { kind: 'release-replacement', replacement } };
}

/** Ends the replacement. After a rollback the publication is `outdated`, unless a newer revision is waiting. */
export function applyReplacementRelease(
  state: TaskState,
  outcome: Outcome<void>,
  context: TaskContext,
): TaskTransition {
  if (outcome.kind !== 'done' && outcome.kind !== 'refused') return probeAccount(state, outcome);
  const { intent, revision } = context.task;
  const rejection = state.remoteState.replacement?.rejection;
  const released = setReplacement(state, undefined);
  if (intent === 'retract' || rejection?.revision !== revision) return continueTask(released);
  const reason = `The edit was not published, so the previous version is restored. ${rejection.reason.replace(/\.$/, '')}.`;
  return finishTask(released, createStatusUpdate('outdated', 'edit-rolled-back', reason), context);
}

/** Whether `write` is the create that follows a replacement's delete. */
export function isReplacementCreate({ replacement, parts }: RemoteState, { op, index }: RemoteWrite): boolean {
  return op === 'create' && replacement?.create !== undefined && replacement.index === index && !!parts[index]?.gone;
}

/**
 * Returns undefined unless a replacement's create has failed `MAX_CREATE_FAILURES` times. An open attempt is read back
 * before the rollback, because it may have taken effect with every response lost.
 */
export function checkFailingReplacement(state: TaskState, context: TaskContext): TaskTransition | undefined {
  const { remoteState, attempt, failureCount } = state;
  const { replacement, parts } = remoteState;
  const canRestore = replacement?.backup && !replacement.rejection && parts[replacement.index]?.gone;
  if (!canRestore || failureCount < MAX_CREATE_FAILURES) return undefined;
  if (!attempt) return rollBackFailingReplacement(state, context);
  return { state, action: { kind: 'read-back', attempt, startedAt: context.now, precedesRollback: true } };
}

export function rollBackFailingReplacement(
  { remoteState, attempt, failureCount }: TaskState,
  context: TaskContext,
): TaskTransition {
  const reason = `Creating the new version failed ${failureCount} times`;
  // An unconfirmed create can still take effect, for example after a retraction.
  const copy = remoteState.replacement?.copy;
  const dueAt = context.now + context.timing.reconcileMs;
  return {
    state: { remoteState: rollBackReplacement(remoteState, reason, context), attempt: null, failureCount: 0 },
    action: { kind: 'continue' },
    records: attempt && copy ? { pendingWrite: { attempt, copy, dueAt } } : undefined,
  };
}

/**
 * Makes the backup the next create, after the new version failed for `reason`. If there is no backup, or its create was
 * rejected too, the part is left to an ordinary create.
 */
export function rollBackReplacement(remoteState: RemoteState, reason: string, { task }: TaskContext): RemoteState {
  if (!remoteState.replacement) return remoteState;
  const { index, copy, backup, create, rejection } = remoteState.replacement;
  const previousPart = remoteState.parts[index];
  if (!backup || !create || !previousPart || rejection) return { ...remoteState, replacement: { index, copy, backup } };
  const draft = { ...create.draft, uploads: [], card: undefined, replacedVersion: undefined, backup };
  const restore = { fingerprint: previousPart.stored, draft };
  const replacement = { index, copy, backup, create: restore, rejection: { reason, revision: task.revision } };
  return { ...remoteState, replacement };
}
