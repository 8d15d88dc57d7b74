import type { Part, PartMedia } from '@tgmirror/post';
import type { Failure, ProviderCapabilities, ProviderWriteResult, RemotePost, Upload } from '@tgmirror/provider-sdk';
import type { Spending } from './budget.ts';
import type { WriteStep } from './next-step.ts';
import type { Attempt, Intent, LateWrite, RemoteState, Replacement, Track } from './publication.ts';
import type { PublishTask } from './publish-task.ts';
import type { StatusUpdate } from './status.ts';
import type { PendingTransform } from './transform.ts';
import { getVerificationTime } from './verification.ts';

/*
 * The publish protocol, identical on every network: store the attempt, send it, record the outcome. A crash leaves
 * either no attempt and nothing sent, or an open attempt, which `decideRecovery` resolves before any other write.
 *
 * Each transition takes the task's state and the result of one action, and returns the new state and the next action.
 * Every returned state is safe to store.
 */

/** The values that change while the publisher processes a task. A `PublishTask` is its own initial state. */
export interface TaskState {
  readonly remoteState: RemoteState;
  readonly attempt: Attempt | null;
  readonly failureCount: number;
}

/** The read-only inputs of a transition, including its sources of time and randomness. */
export interface TaskContext {
  /** Its `TaskState` properties are the values at load time. */
  task: PublishTask;
  capabilities: ProviderCapabilities;
  timing: { reconcileMs: number; maxAgeMs: number };
  /** The store's clock. */
  now: number;
  spending: Spending;
  /** In US dollars. */
  dailyBudget: number;
  getCost(part: Part): number;
  getBackoffMs(failureCount: number): number;
  createAttemptId(): string;
}

export type Rejection = Extract<Failure, { kind: 'refused' }>;

/** What the store records when a task ends. */
export interface TaskResult extends StatusUpdate {
  intent: Intent;
  track: Track;
}

/** Upload `media` and fetch the link card of `step.desired`, then call `applyPreparation`. */
export interface PrepareAction {
  kind: 'prepare';
  step: WriteStep;
  /** The files of `step`, followed by those of the later parts that depend on it. */
  media: PartMedia[];
  /** The uploads of the current post that the write can reference again, by file key. */
  reusableUploads?: Record<string, Upload>;
}

/** Check that each of `posts` still exists on the network, then call `applyPostLookup`. */
export interface LookUpPostsAction {
  kind: 'look-up-posts';
  posts: { index: number; remotePost: RemotePost }[];
  /** What follows if they all exist. */
  next: PrepareAction;
}

/** Commit the state, secure the files and the quota for `create`, then call `applyReplacementPreparation`. */
export interface PrepareReplacementAction {
  kind: 'prepare-replacement';
  /** The post to delete. */
  remotePost: RemotePost;
  create: NonNullable<Replacement['create']>;
  /** The delete, which is sent once the preparation succeeds. */
  attempt: Attempt;
}

/** Store `attempt`, send its write, then call `applyOutcome`. */
export interface SendAction {
  kind: 'send';
  attempt: Attempt;
  /** `attempt` before this send. Its `sends` counts the requests that may already have taken effect. */
  previous: Attempt;
}

/** Look up which publication has recorded `result.copy`, then call `applyOwnerLookup`. */
export interface LookUpOwnerAction {
  kind: 'look-up-owner';
  attempt: Attempt;
  result: ProviderWriteResult;
  /** When an earlier send of `attempt` ended without a definite outcome, if one did. */
  unconfirmedAt: number | null;
}

/** Search the network for the post that `attempt` would have produced, then call `applyReadBack`. */
export interface ReadBackAction {
  kind: 'read-back';
  attempt: Attempt;
  /** An absence is proven only as of this time. */
  startedAt: number;
  /** Set if the read-back follows a rejected resend. */
  rejection?: Rejection;
  /** Set if a replacement is rolled back unless the post is found. */
  precedesRollback?: true;
}

/** Check the account with a read. Suspend it if that fails too; otherwise call `applyIsolatedFailure`. */
export interface ProbeAccountAction {
  kind: 'probe-account';
  failure: Failure;
  /** Set if `failure` is the upload of this file. */
  fileKey?: string;
}

/** The I/O that the publisher performs next. */
export type TaskAction =
  /** Call `decideNextAction`. */
  | { kind: 'continue' }
  /** Run the transforms, then call `applyTransformOutcome`. */
  | { kind: 'transform'; pendingTransform: PendingTransform }
  | LookUpPostsAction
  | PrepareAction
  | PrepareReplacementAction
  /** Remove what the preparation left on the network, then call `applyReplacementRelease`. */
  | { kind: 'release-replacement'; replacement: Replacement }
  | SendAction
  | LookUpOwnerAction
  | ReadBackAction
  | ProbeAccountAction
  /** Delete `remotePost`, then call `applyDuplicateDeletion`. */
  | { kind: 'delete-duplicate'; remotePost: RemotePost }
  /** End the task and store `result`. */
  | { kind: 'finish'; result: TaskResult }
  /** End the task with its status unchanged. */
  | { kind: 'stop' };

/** What the store records together with a new state. */
export interface TaskRecords {
  /** The write that the network confirmed. If the lease turns out to be lost, only this is kept, as a late write. */
  confirmedWrite?: LateWrite;
  /** An earlier send that can take effect until `dueAt`, and is reconciled as a late write then. */
  pendingWrite?: LateWrite & { dueAt: number };
  /** Deletes late write `id`, or postpones it until `dueAt`. `isApplied`: it changed the remote state. */
  lateWriteUpdate?: { id: number; dueAt?: number; isApplied?: boolean };
}

export interface TaskTransition {
  state: TaskState;
  action: TaskAction;
  records?: TaskRecords;
}

export const continueTask = (state: TaskState): TaskTransition => ({ state, action: { kind: 'continue' } });

export const stopTask = (state: TaskState, records?: TaskRecords): TaskTransition => ({
  state,
  action: { kind: 'stop' },
  records,
});

/** Ends the task. A `replace` intent lasts until the status leaves `waiting`; later edits follow the route again. */
export function finishTask(
  state: TaskState,
  statusUpdate: StatusUpdate & { track?: Track },
  { task }: TaskContext,
): TaskTransition {
  const intent = task.intent === 'replace' && statusUpdate.status !== 'waiting' ? 'publish' : task.intent;
  const dueAt = statusUpdate.status === 'waiting' ? statusUpdate.dueAt : getVerificationTime(state.remoteState);
  return { state, action: { kind: 'finish', result: { track: task.track, ...statusUpdate, dueAt, intent } } };
}

export function probeAccount(state: TaskState, failure: Failure, fileKey?: string): TaskTransition {
  return { state, action: { kind: 'probe-account', failure, fileKey } };
}
