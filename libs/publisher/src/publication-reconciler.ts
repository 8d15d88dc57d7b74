import { type Logger, toJsonText } from '@tgmirror/base';
import type { Format } from '@tgmirror/post';
import { toSuccess } from '@tgmirror/provider-sdk';
import {
  applyDuplicateDeletion,
  applyInternalError,
  applyIsolatedFailure,
  applyOutcome,
  applyOwnerLookup,
  applyPostLookup,
  applyPreparation,
  applyReadBack,
  applyReplacementPreparation,
  applyReplacementRelease,
  applyTransformOutcome,
  computeDesiredState,
  type DesiredState,
  decideNextAction,
  getCostKind,
  getRemoteUrls,
  type LookUpOwnerAction,
  type PrepareReplacementAction,
  type PublishTask,
  type RemoteState,
  recordAction,
  type SendAction,
  type StatusUpdate,
  startTask,
  stopTask,
  type TaskAction,
  type TaskContext,
  type TaskResult,
  type TaskState,
  type TaskTransition,
} from '@tgmirror/publication';
import type { PublishSession } from './publish-session.ts';
import { deleteDuplicate, findRemotePost, lookUpPosts, sendWrite } from './remote-requests.ts';
import type { BufferedChange } from './write-buffer.ts';
import { type SessionResources, WritePreparer } from './write-preparer.ts';

type PendingAction = Exclude<TaskAction, { kind: 'finish' | 'stop' }>;

/**
 * The I/O loop of one task: performs each action of the state machine in `@tgmirror/publication`, passes it the result,
 * and stores the state that it returns. It has no rule of its own about the publication.
 */
export class PublicationReconciler {
  readonly task: PublishTask;
  readonly #session: PublishSession;
  readonly #preparer: WritePreparer;
  readonly #format: Format;
  readonly #log: Logger;
  /** Assigned only by `#applyTransition`, and by `#storeAttempt` for an attempt that is being committed. */
  #state: TaskState;
  /** The rendering, which is valid until the set of unavailable files or the transformed text changes. */
  #rendering?: Pick<RemoteState, 'unavailable' | 'transformed'> & { desiredState: DesiredState | StatusUpdate };

  constructor(session: PublishSession, task: PublishTask, resources: SessionResources, log: Logger) {
    const { remoteState, attempt, failureCount } = task;
    this.task = task;
    this.#session = session;
    this.#preparer = new WritePreparer(session, task, resources);
    this.#format = resources.format;
    this.#log = log;
    this.#state = { remoteState, attempt, failureCount };
  }

  get remoteUrls(): string[] {
    return getRemoteUrls(this.#state.remoteState);
  }

  /** Starts the uploads of an unpublished post once, so that they overlap with the requests of earlier tasks. */
  prefetchUploads(): void {
    const { attempt, remoteState, lateWrite } = this.task;
    if (this.#rendering || lateWrite || attempt || remoteState.parts.length > 0) return;
    Promise.try(async () => {
      const { action } = decideNextAction(this.#state, this.#getDesiredState, this.#createContext());
      const desiredState = this.#getDesiredState();
      if (action.kind === 'prepare' && 'parts' in desiredState) await this.#preparer.prefetch(desiredState.parts);
    }).catch(() => undefined);
  }

  /** Runs the task to its end. Resolves with undefined if it stopped with the status unchanged. */
  run(): Promise<TaskResult | undefined> {
    return this.#runFrom(startTask(this.#state, this.#createContext()));
  }

  /** Ends the task after `run` rejected with an internal error. */
  recordError(message: string): Promise<TaskResult | undefined> {
    return this.#runFrom(applyInternalError(this.#state, message, this.#createContext()));
  }

  async #runFrom(first: TaskTransition): Promise<TaskResult | undefined> {
    let action = this.#applyTransition(first);
    while (action.kind !== 'finish' && action.kind !== 'stop') {
      const next = await this.#performAction(action);
      // A send is recorded by `#send`, which has its outcome.
      const isRecorded = action.kind === 'send' || action.kind === 'continue';
      action = this.#applyTransition(isRecorded ? next : recordAction(next, action, this.#createContext()));
    }
    if (action.kind === 'stop') return undefined;
    if (action.result.status !== 'waiting') this.#preparer.evictUploads();
    return action.result;
  }

  /** Makes `state` current, and buffers whatever has changed for the store. */
  #applyTransition({ state, action, records }: TaskTransition): TaskAction {
    const { id, rowVersion, pacing } = this.task;
    const previous = this.#state;
    this.#state = state;
    const change: BufferedChange = { id, rowVersion, ...records };
    if (state.remoteState !== previous.remoteState) change.remoteState = state.remoteState;
    if (state.attempt !== previous.attempt) change.attempt = state.attempt;
    if (pacing && change.remoteState?.postedAt !== undefined) change.pacing = pacing;
    if (action.kind === 'finish') change.result = action.result;
    if (records || change.remoteState || change.result || 'attempt' in change) this.#session.writeBuffer.add(change);
    return action;
  }

  async #performAction(action: PendingAction): Promise<TaskTransition> {
    const session = this.#session;
    const state = this.#state;
    switch (action.kind) {
      case 'continue':
        return decideNextAction(state, this.#getDesiredState, this.#createContext());
      case 'transform': {
        const { pendingTransform } = action;
        const outcome = session.canSend() ? await session.runTransforms(this.task, pendingTransform) : undefined;
        return outcome
          ? applyTransformOutcome(state, pendingTransform, outcome, this.#createContext())
          : stopTask(state);
      }
      case 'look-up-posts':
        return applyPostLookup(state, action, await lookUpPosts(session, action), this.#createContext());
      case 'prepare': {
        const preparation = session.canSend() ? await this.#preparer.prepare(action) : undefined;
        return preparation ? applyPreparation(state, action.step, preparation, this.#createContext()) : stopTask(state);
      }
      case 'prepare-replacement':
        return this.#prepareReplacement(action);
      case 'release-replacement': {
        const { copy, backup } = action.replacement;
        const outcome = await session.provider.replacer?.release(copy, backup, session.canSend);
        return applyReplacementRelease(state, outcome ?? toSuccess(undefined), this.#createContext());
      }
      case 'send':
        return this.#send(action);
      case 'look-up-owner':
        return this.#lookUpOwner(action);
      case 'read-back':
        return applyReadBack(
          state,
          action,
          await findRemotePost(session, this.task, action.attempt),
          this.#createContext(),
        );
      case 'probe-account':
        if (!(await session.isIsolatedFailure(action.failure))) return stopTask(state);
        return applyIsolatedFailure(state, action, this.#createContext());
      case 'delete-duplicate': {
        const outcome = await deleteDuplicate(session, this.task, action.remotePost, this.#log);
        return applyDuplicateDeletion(state, outcome, this.#createContext());
      }
    }
  }

  async #send(action: SendAction): Promise<TaskTransition> {
    const session = this.#session;
    const { write } = action.attempt;
    const previousState = this.#state;
    await session.waitForRateLimit(write.op);
    if (!session.canSend()) return stopTask(previousState);
    const dollars = write.op === 'delete' ? 0 : session.provider.getCost(write.draft.part);
    const kind = getCostKind(this.task, previousState.remoteState);
    const refund = { dollars: -dollars, kind };
    session.chargeBudget({ dollars, kind });
    if (!(await this.#storeAttempt(action))) {
      session.chargeBudget(refund);
      // The revert is stored too: a retried batch can be rejected although its first request was committed.
      return stopTask(previousState);
    }

    const outcome = await sendWrite(session, write);
    session.hasSucceeded ||= outcome.kind === 'done';
    const isCharged = outcome.kind === 'done' || outcome.kind === 'unknown';
    if (!isCharged) session.chargeBudget(refund);
    // A rejected write may have had an invalid upload, and an unconfirmed one may have consumed its uploads.
    const isRejected = outcome.kind === 'refused' && outcome.cause !== 'not-editable';
    if (write.op !== 'delete' && (isRejected || outcome.kind === 'unknown')) this.#preparer.evictUploads();
    const context = this.#createContext();
    const next = applyOutcome(this.#state, action, outcome, context);
    return recordAction(next, action, context, { outcome, dollars: isCharged ? dollars : 0 });
  }

  /** Commits `attempt` with all buffered changes. It may be sent only if this resolves with true. */
  async #storeAttempt({ attempt }: SendAction): Promise<boolean> {
    const { id, rowVersion } = this.task;
    this.#state = { ...this.#state, attempt };
    return (await this.#session.writeBuffer.flush({ id, rowVersion, attempt: toJsonText(attempt) })) === 'written';
  }

  async #lookUpOwner(action: LookUpOwnerAction): Promise<TaskTransition> {
    const { store, claim } = this.#session;
    const remoteId = action.result.remotePost.id;
    const { owners } = await store.lookUpRemoteIds(claim.lease, [remoteId]);
    const transition = applyOwnerLookup(this.#state, action, owners[remoteId], this.#createContext());
    if (!transition.records?.confirmedWrite) this.#preparer.evictUploads();
    return transition;
  }

  async #prepareReplacement(action: PrepareReplacementAction): Promise<TaskTransition> {
    const { provider, writeBuffer, canSend } = this.#session;
    await writeBuffer.flush();
    if (!canSend()) return stopTask(this.#state);
    const outcome = await provider.replacer?.prepare(action.remotePost, action.create.draft, canSend);
    if (outcome?.kind === 'refused' && outcome.cause === 'stale-media') this.#preparer.evictUploads();
    return applyReplacementPreparation(this.#state, action, outcome ?? toSuccess(undefined), this.#createContext());
  }

  #createContext(): TaskContext {
    return this.#session.createTaskContext(this.task);
  }

  readonly #getDesiredState = (): DesiredState | StatusUpdate => {
    const { remoteState } = this.#state;
    const { unavailable, transformed } = remoteState;
    if (
      !this.#rendering ||
      this.#rendering.unavailable !== unavailable ||
      this.#rendering.transformed !== transformed
    ) {
      const { now } = this.#createContext();
      this.#rendering = {
        unavailable,
        transformed,
        desiredState: computeDesiredState(this.task, remoteState, this.#format, now),
      };
    }
    return this.#rendering.desiredState;
  };
}
