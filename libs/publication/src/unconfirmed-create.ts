import { HOUR, MINUTE, SECOND, toIsoTime } from '@tgmirror/base';
import { discardAttempt } from './attempt.ts';
import type { Attempt, RemoteState } from './publication.ts';
import { createStatusUpdate, createWaitingUpdate } from './status.ts';
import { continueTask, finishTask, type TaskContext, type TaskState, type TaskTransition } from './task-transition.ts';

/*
 * The retraction of a post whose create has an unknown outcome. The known parts are deleted first. The status becomes
 * `retracted` only when the post is found and deleted, or the operator confirms that it does not exist.
 */

/** How long after its request a post is searched for, on a network where a read-back does not prove its absence. */
const SEARCH_WINDOW_MS = HOUR;
const MIN_SEARCH_INTERVAL_MS = 5 * SECOND;
const MAX_SEARCH_INTERVAL_MS = 5 * MINUTE;

const WARNING = 'The retraction is not confirmed.';

/** Keeps `attempt` for a retraction to search for. Deleting a post also deletes its edits, so only a create is kept. */
export function keepUnconfirmedCreate(remoteState: RemoteState, attempt: Attempt): RemoteState {
  if (attempt.write.op !== 'create') return remoteState;
  return { ...remoteState, unconfirmedCreates: [...(remoteState.unconfirmedCreates ?? []), attempt] };
}

/** Opens the next kept attempt again, if there is one. */
export function resumeUnconfirmedCreate(state: TaskState): TaskTransition | undefined {
  const [attempt, ...remaining] = state.remoteState.unconfirmedCreates ?? [];
  const remoteState = { ...state.remoteState, unconfirmedCreates: remaining.length > 0 ? remaining : undefined };
  return attempt && continueTask({ ...state, remoteState, attempt });
}

/** For a read-back that started at `checkedAt` and did not show the post of `attempt`. */
export function continueSearch(
  state: TaskState,
  attempt: Attempt,
  checkedAt: number,
  context: TaskContext,
): TaskTransition {
  const endedAt = attempt.endedAt ?? checkedAt;
  const deadline = endedAt + Math.max(SEARCH_WINDOW_MS, context.timing.reconcileMs);
  const cause = 'The request to publish the post got no clear response, and the account does not list the post';
  if (checkedAt >= deadline) return holdRetraction(state, attempt, `${cause}.`, context);
  const intervalMs = Math.min(MAX_SEARCH_INTERVAL_MS, Math.max(MIN_SEARCH_INTERVAL_MS, (checkedAt - endedAt) / 4));
  const dueAt = Math.min(deadline, checkedAt + Math.round(intervalMs));
  const reason = `${WARNING} ${cause} yet. It is deleted if it appears by ${toIsoTime(deadline)}.`;
  return (
    deleteKnownParts(state, attempt) ?? finishTask(state, createWaitingUpdate('retracting', dueAt, reason), context)
  );
}

export function holdRetraction(
  state: TaskState,
  attempt: Attempt,
  reason: string,
  context: TaskContext,
): TaskTransition {
  return (
    deleteKnownParts(state, attempt) ??
    finishTask(state, createStatusUpdate('held', 'unknown', `${WARNING} ${reason}`), context)
  );
}

/** A publication has one open attempt, so `attempt` is closed until the deletes are done. */
function deleteKnownParts(state: TaskState, attempt: Attempt): TaskTransition | undefined {
  if (state.remoteState.parts.length === 0 && attempt.write.op === 'create') return undefined;
  return continueTask(discardAttempt({ ...state, remoteState: keepUnconfirmedCreate(state.remoteState, attempt) }));
}
