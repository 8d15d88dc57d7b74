import { getErrorMessage, type Logger } from '@tgmirror/base';
import { formatReason, type PublishTask, type Status, type TaskResult } from '@tgmirror/publication';
import { formatRef } from '@tgmirror/telegram';
import { PublicationReconciler } from './publication-reconciler.ts';
import type { PublishSession } from './publish-session.ts';
import { isStoreUnavailable } from './publish-store.ts';
import { TimeSlice, type TimeSliceOptions } from './time-slice.ts';
import { hasAttachments, type UploadCache } from './upload-cache.ts';
import type { SessionResources } from './write-preparer.ts';

/** The number of following tasks whose uploads start while one task runs. */
const UPLOAD_LOOKAHEAD = 6;

/** The number of tasks at the end of a batch that move to the next, so that the upload lookahead has no gap. */
const BATCH_OVERLAP = 3;

const MIN_BATCH_SIZE = UPLOAD_LOOKAHEAD + BATCH_OVERLAP;

export interface PublicationSummary {
  ref: string;
  status: Status;
  reason: string | null;
  urls: string[];
}

export interface SessionRunnerOptions extends TimeSliceOptions {
  uploadCache: UploadCache;
  log: Logger;
  reportResult(summary: PublicationSummary): void;
}

/** Loads and processes the tasks of one session, in order, until none is due or its time is over. */
export class SessionRunner {
  readonly #session: PublishSession;
  readonly #options: SessionRunnerOptions;
  readonly #timeSlice: TimeSlice;

  constructor(session: PublishSession, options: SessionRunnerOptions) {
    this.#session = session;
    this.#options = options;
    this.#timeSlice = new TimeSlice(session, options);
  }

  async run(): Promise<void> {
    const session = this.#session;
    try {
      const resources = await this.#loadResources();
      if (!resources) return;
      for (let tasks = session.claim.tasks; tasks.length > 0; tasks = await this.#loadNextBatch()) {
        await this.#processBatch(tasks, resources);
      }
    } catch (error) {
      // Releasing the lease schedules a new job, so without a backoff the same error would recur in a tight loop.
      const reason = `tgmirror could not continue: ${getErrorMessage(error)}`;
      if (!isStoreUnavailable(error)) session.suspend({ kind: 'not-sent', reason });
      throw error;
    }
  }

  /** Logs in, verifies that the credentials belong to the claimed account, and reads the network's limits. */
  async #loadResources(): Promise<SessionResources | undefined> {
    const session = this.#session;
    const { provider, store, claim } = session;
    const identity = await provider.getIdentity();
    if (identity.kind !== 'done') return void session.suspend(identity);
    const remoteAccountId = identity.value.id;
    if (remoteAccountId !== claim.remoteId && !(await store.bind(claim.lease, identity.value))) return undefined;
    const format = await provider.getFormat();
    if (format.kind !== 'done') return void session.suspend(format);
    return { format: format.value, remoteAccountId, uploadCache: this.#options.uploadCache };
  }

  /** While a task is deferred, waits until it or another one is due. Returns no task if the session should end. */
  async #loadNextBatch(): Promise<PublishTask[]> {
    const { store, claim, deferredTasks, writeBuffer } = this.#session;
    await Promise.all([writeBuffer.flush(), this.#timeSlice.renew()]);
    const limit = Math.max(this.#timeSlice.estimateTaskCount(), MIN_BATCH_SIZE);
    while (this.#timeSlice.canContinue()) {
      const pending = deferredTasks.listPending();
      const tasks = await store.load(claim.lease, { deferred: pending, limit });
      if (tasks.length > 0) return tasks;
      deferredTasks.retain(pending);
      if (deferredTasks.isEmpty) break;
      await deferredTasks.waitForChange();
      await writeBuffer.flush();
    }
    return [];
  }

  async #processBatch(tasks: PublishTask[], resources: SessionResources): Promise<void> {
    const { deferredTasks } = this.#session;
    const { log, reportResult } = this.#options;
    // Created when needed: an old object would keep a task's dead state alive through every minor garbage collection.
    const reconcilers = new Map<PublishTask, PublicationReconciler>();
    const getReconciler = (task: PublishTask): PublicationReconciler =>
      reconcilers.getOrInsertComputed(task, () => new PublicationReconciler(this.#session, task, resources, log));
    const hasUploads = tasks.some(hasAttachments);
    // A backfill's short batches would shrink to their first task, and its chats would no longer take turns.
    const overlap = hasUploads && tasks[0]?.track !== 'backfill' ? BATCH_OVERLAP : 0;
    let queue = [...tasks];
    do {
      if (hasUploads) for (const upcoming of this.#selectPrefetchable(queue)) getReconciler(upcoming).prefetchUploads();
      const task = queue.shift();
      if (!task) return;
      const reconciler = getReconciler(task);
      reconcilers.delete(task);
      const result = await this.#processTask(reconciler);
      this.#timeSlice.countTask();
      if (result) {
        deferredTasks.delete(task.id);
        const ref = formatRef(task.post.chatId, task.messageId);
        reportResult({ ref, status: result.status, reason: formatReason(result), urls: reconciler.remoteUrls });
      }
      // A post that is still waiting blocks the later posts of its chat and track, and nothing else.
      const isBlocking = task.track !== 'upkeep' && (result?.status ?? 'waiting') === 'waiting';
      if (isBlocking) queue = queue.filter((next) => !isInSameQueue(next, task));
    } while (queue.length > overlap && this.#timeSlice.canContinue());
  }

  /** A post that has failed is prepared only in its turn: it may crash the process, or be blamed for one that does. */
  #selectPrefetchable(queue: PublishTask[]): PublishTask[] {
    const { deferredTasks } = this.#session;
    return queue
      .slice(0, UPLOAD_LOOKAHEAD + 1)
      .filter((task) => hasAttachments(task) && task.failureCount === 0 && !deferredTasks.has(task.id));
  }

  /** An internal error counts as a failure of the one publication, so that it cannot stop the account. */
  async #processTask(reconciler: PublicationReconciler): Promise<TaskResult | undefined> {
    try {
      return await reconciler.run();
    } catch (error) {
      const { lateWrite, sourceKey } = reconciler.task;
      if (lateWrite || !this.#session.leaseGuard.isHeld() || isStoreUnavailable(error)) throw error;
      this.#options.log.error({ err: error, source_key: sourceKey }, 'post failed');
      return reconciler.recordError(getErrorMessage(error));
    }
  }
}

const isInSameQueue = (a: PublishTask, b: PublishTask): boolean =>
  a.track === b.track && a.post.chatId === b.post.chatId;
