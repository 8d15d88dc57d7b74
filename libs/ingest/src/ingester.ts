import { SECOND } from '@tgmirror/base';
import type { Planner } from '@tgmirror/planning';
import { REPEATABLE, type UpdateOrigin } from '@tgmirror/store';
import type { Update } from '@tgmirror/telegram';
import { BATCH_SIZE } from './batch-size.ts';
import { ChangeNotifier } from './change-notifier.ts';
import { addIngestCounts, Committer, createIngestCounts, type IngestCounts, type WriteFunction } from './committer.ts';
import { DownloadQueue, needsNoWait, type PlannedUpdate } from './download-queue.ts';
import { getPauseMs, MAX_ROUTED_PER_COMMIT } from './drain-pacing.ts';
import { INGEST_LEASE, IngestLease } from './ingest-lease.ts';
import { type MediaOptions, MediaPolicy } from './media/media-policy.ts';
import { type PendingUpdate, parseInboxRow, toPendingUpdate } from './pending-update.ts';
import { UnroutedQuota, type UnroutedQuotaOptions } from './unrouted-quota.ts';
import { type EncodedUpdate, encodeUpdate } from './update.ts';

export { addIngestCounts, createIngestCounts, type IngestCounts };

const MIN_ROWS_PER_CHAT = 20;

/** The largest inbox that `projectInSameCommit` takes. */
const MAX_SAME_COMMIT_ROWS = 10;

export interface IngesterOptions extends MediaOptions, Pick<UnroutedQuotaOptions, 'isRouteExpected'> {
  /** Identifies this process in the lease. */
  owner: string;
  planner: Planner;
}

/** Projects updates: downloads their files first, outside any transaction, then writes all rows in one transaction. */
export class Ingester {
  readonly #options: IngesterOptions;
  readonly #quota: UnroutedQuota;
  readonly #media: MediaPolicy;
  readonly #committer: Committer;
  readonly #notifier: ChangeNotifier;
  /** Shared by all calls of `accept`, so that a text is not committed before an earlier photo of its chat. */
  readonly #directQueue: DownloadQueue;
  #isDraining = false;

  constructor(options: IngesterOptions) {
    const { log, planner, clock } = options;
    this.#options = options;
    this.#quota = new UnroutedQuota(options);
    this.#media = new MediaPolicy(options, this.#quota);
    this.#committer = new Committer({ log, planner, media: this.#media, quota: this.#quota });
    this.#notifier = new ChangeNotifier(clock);
    this.#directQueue = this.#createQueue();
  }

  /**
   * Processes the inbox until it is empty, and returns the number of rows. Returns 0 immediately if a drain is running
   * in any process: that drain will see every row that was added so far.
   */
  async drain(signal?: AbortSignal): Promise<number> {
    const { store, clock, owner, config } = this.#options;
    if (this.#isDraining) this.#notifier.notifyAll();
    if (this.#isDraining || store.leases.getState(INGEST_LEASE) === 'held') return 0;
    const lease = new IngestLease({ store, clock, owner, ttlMs: config.timing.lease_seconds * SECOND });
    const queue = this.#createQueue();
    let counts = createIngestCounts();
    const hasRows = (): boolean => !signal?.aborted && !lease.isLost && (queue.wasCutShort || this.#refillQueue(queue));
    const takeBatch = (): PlannedUpdate[] => queue.takeReady(undefined, MAX_ROUTED_PER_COMMIT);
    const commitBatch = async (batch: PlannedUpdate[]): Promise<void> => {
      counts = addIngestCounts(counts, await this.#commit(queue, batch, lease.write));
    };
    const commitWhileHeld = async (isHeld: () => boolean): Promise<void> => {
      while (isHeld() && hasRows()) {
        const ready = takeBatch();
        if (ready.length === 0) {
          await this.#notifier.wait();
          continue;
        }
        const startedAt = performance.now();
        await commitBatch(ready);
        const pauseMs = getPauseMs(store.telegram.inbox, queue, performance.now() - startedAt);
        if (pauseMs > 0) await clock.sleep(pauseMs, signal);
      }
    };
    this.#isDraining = true;
    try {
      while (hasRows()) await lease.hold(() => commitBatch(takeBatch()), commitWhileHeld);
    } finally {
      // No `await` since the last inbox check, so no row is missed between two drains.
      this.#isDraining = false;
      await Promise.all([lease.release(), queue.abandon()]);
    }
    return counts.stored + counts.repeated + counts.parked + counts.dropped;
  }

  /**
   * Call inside the transaction that added rows to the inbox. If only a few updates wait, and none needs a download,
   * projects them in the same commit. Otherwise, or if that fails, they are left for `drain`.
   */
  projectInSameCommit(): void {
    const { store } = this.#options;
    const { inbox } = store.telegram;
    if (this.#isDraining) return;
    const selectBatch = (): PlannedUpdate[] => {
      if (inbox.hasAtLeastWaiting(MAX_SAME_COMMIT_ROWS + 1) || store.leases.getState(INGEST_LEASE) === 'held')
        return [];
      const rows = inbox.listWaitingChatIds().flatMap((chatId) => inbox.listWaiting(chatId, 0, MAX_SAME_COMMIT_ROWS));
      const batch = rows.map(parseInboxRow);
      return batch.every(needsNoWait) ? batch.map((pending) => ({ ...pending, plans: new Map() })) : [];
    };
    this.#committer.commitWith((work) => store.write(work, REPEATABLE), selectBatch).catch(() => undefined);
  }

  /** Projects validated updates without the inbox, in order within each chat. Resolves after the commit. */
  accept(updates: readonly Update[], origin: UpdateOrigin): Promise<IngestCounts> {
    return this.acceptEncoded(updates.map(encodeUpdate), origin);
  }

  async acceptEncoded(updates: readonly EncodedUpdate[], origin: UpdateOrigin): Promise<IngestCounts> {
    const { store, clock } = this.#options;
    const queue = this.#directQueue;
    const pendingUpdates = updates.map((update) => toPendingUpdate(update, origin, clock.now()));
    const waiting = new Set(pendingUpdates.map(({ received }) => received));
    const isOwn = ({ received }: PendingUpdate): boolean => waiting.has(received);
    const write: WriteFunction = (work) => store.write(work, REPEATABLE);
    let counts = createIngestCounts();
    try {
      for (const pending of pendingUpdates) queue.add(pending);
      while (waiting.size > 0) {
        const ready = queue.takeReady(isOwn);
        for (const { received } of ready) waiting.delete(received);
        // Lets the next callers in these chats join the same commit.
        if (ready.length > 0) this.#notifier.notifyAll();
        if (ready.length > 0) counts = addIngestCounts(counts, await this.#commit(queue, ready, write));
        else await this.#notifier.wait();
      }
    } finally {
      if (waiting.size > 0) await queue.abandon(isOwn);
    }
    return counts;
  }

  /**
   * Resolves when the rows `inboxIds` are projected or parked, or `signal` aborts. Starts a drain if none is running.
   */
  async waitUntilProcessed(inboxIds: readonly number[], signal?: AbortSignal): Promise<void> {
    const { inbox } = this.#options.store.telegram;
    const isWaiting = (id: number): boolean => inbox.find(id)?.error === null;
    for (const id of inboxIds) {
      while (isWaiting(id) && !signal?.aborted) {
        await this.#notifier.wait();
        if (isWaiting(id) && !this.#isDraining) await this.drain(signal);
      }
    }
  }

  #createQueue(): DownloadQueue {
    const { store, planner } = this.#options;
    return new DownloadQueue({ store, planner, media: this.#media, quota: this.#quota, notifier: this.#notifier });
  }

  /** Loads up to `rowsPerChat` inbox rows for each chat into `queue`. Returns false if the inbox has no waiting row. */
  #refillQueue(queue: DownloadQueue): boolean {
    const { inbox } = this.#options.store.telegram;
    const chatIds = inbox.listWaitingChatIds();
    const rowsPerChat = Math.max(Math.ceil(BATCH_SIZE.mirrored / chatIds.length), MIN_ROWS_PER_CHAT);
    let remainingCapacity = BATCH_SIZE.mirrored;
    for (const chatId of chatIds) {
      const { length, last } = queue.getTail(chatId);
      const rows = length < rowsPerChat ? inbox.listWaiting(chatId, last?.inboxId ?? 0, rowsPerChat - length) : [];
      for (const row of rows) queue.add(parseInboxRow(row));
      remainingCapacity -= rows.length;
      if (remainingCapacity <= 0) break;
    }
    return chatIds.length > 0;
  }

  async #commit(queue: DownloadQueue, ready: PlannedUpdate[], write: WriteFunction): Promise<IngestCounts> {
    try {
      return await this.#committer.commit(ready, write);
    } finally {
      this.#notifier.notifyAll();
      await queue.release(ready);
    }
  }
}
