import type { Planner } from '@tgmirror/planning';
import { extractMessageFiles, getUpdateMessage, type Store } from '@tgmirror/store';
import type { ChangeNotifier } from './change-notifier.ts';
import type { FilePlan, MediaPolicy } from './media/media-policy.ts';
import type { PendingUpdate } from './pending-update.ts';
import type { UnroutedQuota } from './unrouted-quota.ts';

/** A chat prefetches the files of up to one album, while the process has fewer than `MAX_PREFETCH_TOTAL` downloads. */
const MAX_PREFETCH_PER_CHAT = 10;
const MAX_PREFETCH_TOTAL = 16;
/** The remaining capacity is reserved for each chat's first download, so that stalled chats do not block the others. */
const MAX_DOWNLOADS_TOTAL = 128;

/** A pending update whose downloads have been started. */
export interface PlannedUpdate extends PendingUpdate {
  /** By file key. */
  plans: Map<string, FilePlan>;
}

export interface DownloadQueueOptions {
  store: Store;
  planner: Planner;
  media: MediaPolicy;
  quota: UnroutedQuota;
  /** Notified whenever a download finishes. */
  notifier: ChangeNotifier;
}

interface ChatQueue {
  planned: PlannedUpdate[];
  unplanned: PendingUpdate[];
  downloads: number;
  /** Set at the first use. */
  isRouted?: boolean;
}

/** Selects one caller's updates in a shared queue. */
type UpdateFilter = (pending: PendingUpdate) => boolean;

const matchAll: UpdateFilter = () => true;

const countDownloads = ({ plans }: PlannedUpdate): number => [...plans.values()].filter((plan) => plan.download).length;

function isReady({ plans }: PlannedUpdate): boolean {
  for (const { download } of plans.values()) if (download && !download.outcome) return false;
  return true;
}

/** Whether the update can be committed without a `DownloadQueue`: it has no file, and waits for no other chat. */
export function needsNoWait({ received: { update } }: PendingUpdate): boolean {
  const message = getUpdateMessage(update)?.message;
  return !message || (message.migrate_from_chat_id === undefined && extractMessageFiles(message).length === 0);
}

/** Updates that wait for their files. Each chat has its own queue, so it keeps its order and blocks no other chat. */
export class DownloadQueue {
  /** Whether the last `takeReady` reached its `maxRoutedCount`, so that more updates may be ready. */
  wasCutShort = false;
  readonly #options: DownloadQueueOptions;
  readonly #chats = new Map<number, ChatQueue>();

  constructor(options: DownloadQueueOptions) {
    this.#options = options;
  }

  get hasPendingUpdates(): boolean {
    return this.#chats.size > 0;
  }

  add(pending: PendingUpdate): void {
    const queue = this.#chats.getOrInsertComputed(pending.chatId, () => ({ planned: [], unplanned: [], downloads: 0 }));
    queue.unplanned.push(pending);
  }

  /** The length of a chat's queue, and its last update. */
  getTail(chatId: number): { length: number; last?: PendingUpdate } {
    const { planned = [], unplanned = [] } = this.#chats.get(chatId) ?? {};
    return { length: planned.length + unplanned.length, last: unplanned.at(-1) ?? planned.at(-1) };
  }

  /**
   * Starts downloads up to the limits, and dequeues the updates that can be committed. The caller must `release` them.
   * At most `maxRoutedCount` are of routed chats, which take turns.
   */
  takeReady(filter = matchAll, maxRoutedCount = Infinity): PlannedUpdate[] {
    const ready: PlannedUpdate[] = [];
    let capacity = maxRoutedCount;
    this.#startDownloads();
    for (const [chatId, queue] of [...this.#chats]) {
      const isLimited = maxRoutedCount < Infinity && this.#isRouted(queue);
      const blockedIndex = queue.planned.findIndex(
        (pending, index) =>
          (isLimited && index >= capacity) ||
          !isReady(pending) ||
          !filter(pending) ||
          this.#isBlockedByMigratedGroup(pending),
      );
      const taken = queue.planned.splice(0, blockedIndex < 0 ? queue.planned.length : blockedIndex);
      for (const pending of taken) {
        queue.downloads -= countDownloads(pending);
        ready.push(pending);
      }
      if (isLimited) capacity -= taken.length;
      const isEmpty = queue.planned.length + queue.unplanned.length === 0;
      // Inserting the chat again moves it behind the others.
      if (isEmpty || taken.length > 0) this.#chats.delete(chatId);
      if (!isEmpty) this.#chats.set(chatId, queue);
    }
    this.wasCutShort = capacity === 0 && this.#chats.size > 0;
    return ready;
  }

  async release(pendingUpdates: PlannedUpdate[]): Promise<void> {
    const plans = pendingUpdates.flatMap((pending) => [...pending.plans.values()]);
    await Promise.all(plans.map((plan) => this.#options.media.release(plan)));
  }

  /** Removes and releases the queued updates that match `filter`. */
  async abandon(filter = matchAll): Promise<void> {
    const pendingUpdates = [...this.#chats.values()].flatMap((queue) => {
      const matching = queue.planned.filter(filter);
      queue.planned = queue.planned.filter((pending) => !filter(pending));
      queue.unplanned = queue.unplanned.filter((pending) => !filter(pending));
      for (const pending of matching) queue.downloads -= countDownloads(pending);
      return matching;
    });
    await this.release(pendingUpdates);
  }

  #isRouted(queue: ChatQueue): boolean {
    const [first] = queue.planned;
    const chat = first && getUpdateMessage(first.received.update)?.message.chat;
    queue.isRouted ??= chat && this.#options.planner.isRouted(chat);
    return queue.isRouted ?? false;
  }

  /** A supergroup's updates wait for those of its former group. Its chat id is lower, so no cycle is possible. */
  #isBlockedByMigratedGroup({ chatId, received }: PendingUpdate): boolean {
    const groupId = received.update.message?.migrate_from_chat_id;
    return groupId !== undefined && groupId > chatId && this.#chats.has(groupId);
  }

  /** The chats take turns, so that each one's next file is fetched before any chat's later ones. */
  #startDownloads(): void {
    let queues = [...this.#chats.values()];
    while (queues.length > 0) queues = queues.filter((queue) => this.#planUntilDownload(queue));
  }

  /** Plans the chat's updates up to and including one that has a download. Returns false if it reached none. */
  #planUntilDownload(queue: ChatQueue): boolean {
    const previousDownloads = queue.downloads;
    let count = 0;
    for (const pending of queue.unplanned) {
      const plans = queue.downloads === previousDownloads && this.#planFiles(pending, this.#hasCapacity(queue));
      if (!plans) break;
      const planned = { ...pending, plans };
      queue.planned.push(planned);
      queue.downloads += countDownloads(planned);
      count += 1;
    }
    queue.unplanned.splice(0, count);
    return queue.downloads > previousDownloads;
  }

  #hasCapacity({ downloads }: ChatQueue): boolean {
    const totalDownloads = this.#options.media.downloadCount;
    return downloads === 0
      ? totalDownloads < MAX_DOWNLOADS_TOTAL
      : downloads < MAX_PREFETCH_PER_CHAT && totalDownloads < MAX_PREFETCH_TOTAL;
  }

  /** Returns undefined if the update has files and `hasCapacity` is false. */
  #planFiles(pending: PendingUpdate, hasCapacity: boolean): Map<string, FilePlan> | undefined {
    const { store, planner, media, quota, notifier } = this.#options;
    const { received } = pending;
    const plans = new Map<string, FilePlan>();
    const message = getUpdateMessage(received.update)?.message;
    const files = message ? extractMessageFiles(message) : [];
    if (!message || files.length === 0 || quota.isIgnored(pending) || store.telegram.updates.has(received))
      return plans;
    if (!hasCapacity) return undefined;
    const isRouted = planner.isRouted(message.chat);
    for (const { file } of files) {
      const plan = plans.getOrInsertComputed(file.key, () => media.plan(file, isRouted, message.chat.id));
      void plan.download?.finished.then(notifier.notifyAll);
    }
    return plans;
  }
}
