import type { Failure } from '@tgmirror/provider-sdk';
import { checkBudget, getCostKind } from './budget.ts';
import type { DesiredState } from './desired-state.ts';
import { listUnsentParts, type WriteStep } from './next-step.ts';
import { checkPacing } from './pacing.ts';
import type { RemoteState } from './publication.ts';
import { createDeletedUpdate } from './rejection.ts';
import { invalidatePartsFrom } from './remote-state.ts';
import { createStatusUpdate, createWaitingUpdate, type StatusUpdate } from './status.ts';
import {
  continueTask,
  finishTask,
  type LookUpPostsAction,
  type PrepareAction,
  probeAccount,
  type TaskContext,
  type TaskState,
  type TaskTransition,
} from './task-transition.ts';

/** The result of a `look-up-posts` action. `index` is that of the first part that is deleted. */
export type PostLookup = { kind: 'found' } | { kind: 'missing'; index: number } | { kind: 'failed'; failure: Failure };

/** Checks the budget, then requests the lookups and uploads that `step` needs. */
export function startWriteStep(
  state: TaskState,
  desiredState: DesiredState,
  step: WriteStep,
  context: TaskContext,
): TaskTransition {
  const { remoteState } = state;
  const deferral =
    checkTaskBudget(remoteState, desiredState, context) ?? checkPacing(context.task.pacing, remoteState, context.now);
  if (deferral) return finishTask(state, deferral, context);
  const next = createPrepareAction(remoteState, desiredState, step);
  const posts = listRequiredIndexes(remoteState, desiredState, step, context).flatMap((index) => {
    const part = remoteState.parts[index];
    const isFromEarlierTask = part && context.task.remoteState.parts.some(({ copy }) => copy.id === part.copy.id);
    return isFromEarlierTask && !part.gone ? { index, remotePost: part.copy } : [];
  });
  return { state, action: posts.length > 0 ? { kind: 'look-up-posts', posts, next } : next };
}

/** The parts from a deleted one on are invalidated, so that `replace` publishes all of them again. */
export function applyPostLookup(
  state: TaskState,
  { next }: LookUpPostsAction,
  lookup: PostLookup,
  context: TaskContext,
): TaskTransition {
  if (lookup.kind === 'found') return { state, action: next };
  if (lookup.kind === 'failed') return probeAccount(state, lookup.failure);
  const invalidated = { ...state, remoteState: invalidatePartsFrom(state.remoteState, lookup.index) };
  if (context.task.intent === 'replace') return continueTask(invalidated);
  return finishTask(invalidated, createDeletedUpdate('edit'), context);
}

/** The parts that must still exist: an edit neither restores nor continues a post that the account's owner deleted. */
function listRequiredIndexes(
  { parts, complete, supersession }: RemoteState,
  { offset, parts: desiredParts }: DesiredState,
  { op, index }: WriteStep,
  { task }: TaskContext,
): number[] {
  if (op === 'delete') return index < offset + desiredParts.length && task.intent !== 'replace' ? [index] : [];
  if (op === 'edit') return [];
  if (supersession) return index === supersession.end ? listRootAndParent(supersession.start) : [];
  const isResumed =
    (complete !== undefined || task.track === 'upkeep') && parts.length <= task.remoteState.parts.length;
  return isResumed && index > 0 ? listRootAndParent(index) : [];
}

const listRootAndParent = (index: number): number[] => (index > 1 ? [0, index - 1] : [0]);

/** The budget must cover all unsent parts, so that a thread is never left partially published. */
function checkTaskBudget(
  remoteState: RemoteState,
  desiredState: DesiredState,
  { task, spending, dailyBudget, now, getCost }: TaskContext,
): StatusUpdate | undefined {
  const parts = listUnsentParts(desiredState, remoteState);
  const dollars = parts.reduce((sum, { part }) => sum + getCost(part), 0);
  const shortfall = checkBudget(spending, { dollars, kind: getCostKind(task, remoteState) }, dailyBudget, now);
  if (!shortfall) return undefined;
  // A thread that exceeds the daily budget must not block the chat's shorter posts.
  if (shortfall.exceedsDailyBudget && parts.length > 1) {
    return createStatusUpdate('failed', 'budget', `${shortfall.reason} Or set max_parts. Then retry the publication.`);
  }
  return createWaitingUpdate('budget', shortfall.until, shortfall.reason);
}

function createPrepareAction(remoteState: RemoteState, desiredState: DesiredState, step: WriteStep): PrepareAction {
  const { index, desired } = step;
  const sent = remoteState.parts[index];
  // Later new parts are uploaded too, so that a failing upload is detected before a thread starts or a part is deleted.
  const parts = desired
    ? [desired, ...listUnsentParts(desiredState, remoteState, Math.max(index + 1, remoteState.parts.length))]
    : listUnsentParts(desiredState, remoteState);
  return {
    kind: 'prepare',
    step,
    media: parts.flatMap(({ part }) => part.media),
    reusableUploads: desired && !sent?.gone ? sent?.uploads : undefined,
  };
}
