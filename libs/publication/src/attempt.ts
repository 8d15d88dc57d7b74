import type { ProviderCapabilities } from '@tgmirror/provider-sdk';
import type { Attempt, RemoteWrite } from './publication.ts';
import { rotateIdempotencyKey } from './remote-state.ts';
import { createWaitingUpdate } from './status.ts';
import { finishTask, type TaskContext, type TaskState, type TaskTransition } from './task-transition.ts';

/** Whether sending `write` twice has the same effect as sending it once. */
export function isIdempotent({ op }: RemoteWrite, { recovery, editing }: ProviderCapabilities): boolean {
  return op === 'delete' || (op === 'edit' ? editing !== 'new-id' : recovery === 'replay');
}

export function createAttempt(write: RemoteWrite, { task, now, createAttemptId }: TaskContext): Attempt {
  return { id: createAttemptId(), write, revision: task.revision, startedAt: now, sends: 0, endedAt: null };
}

/** Requests one more send of `previous`. The returned state excludes it until the store has accepted the attempt. */
export function sendAttempt(state: TaskState, previous: Attempt): TaskTransition {
  const attempt: Attempt = { ...previous, sends: previous.sends + 1, endedAt: null, approved: undefined };
  return { state, action: { kind: 'send', attempt, previous } };
}

/** Closes the open attempt without a result. The next write gets a new idempotency key, so it is not a replay. */
export function discardAttempt(state: TaskState): TaskState {
  return { ...state, attempt: null, remoteState: rotateIdempotencyKey(state.remoteState) };
}

/** For a new lease holder: a send that is still in flight counts as ended at `now`. Otherwise returns undefined. */
export function abandonAttempt(attempt: Attempt, now: number): Attempt | undefined {
  return attempt.endedAt === null ? { ...attempt, endedAt: now, abandoned: true } : undefined;
}

/** Ends the task with its attempt open, to be reconciled at `dueAt`. */
export function postponeRecovery(state: TaskState, dueAt: number, context: TaskContext): TaskTransition {
  const reason = 'The outcome of the request is unknown. Checking whether the post was published.';
  return finishTask(state, createWaitingUpdate('reconciling', dueAt, reason, state.failureCount), context);
}
