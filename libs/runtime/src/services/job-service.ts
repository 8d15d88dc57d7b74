import { startAlerts } from '@tgmirror/alerts';
import type { ProviderName } from '@tgmirror/config';
import { startProber } from '@tgmirror/deletions';
import { serveWebhooks } from '@tgmirror/events';
import {
  createAlertDeps,
  createDeletionDeps,
  flushDueAlbums,
  type OperationContext,
  type OperationResult,
  pruneStore,
  recordHeartbeat,
  recordQueueState,
  resolveRouteUsernames,
} from '@tgmirror/operations';
import type { PublishJob, ScheduledJob } from '@tgmirror/planning';
import { isPollDue, type PollOptions, runPollLoop } from '@tgmirror/polling';
import type { QueueName, QueueState } from '@tgmirror/queue';

/** An account that has due work and no publisher. */
export interface UnclaimedAccount {
  provider: ProviderName;
  /** The id of the last publish job that was scheduled for the account. */
  jobId: string | null;
  /** Schedules a publish job with a new id, unless another process has done so since the account was listed. */
  reschedule(): Promise<unknown>;
}

/** What the worker's job handlers and its sweep need from the database. */
export interface JobService {
  /** The same for every process that opens this database, and for its backups. */
  getStoreId(): string;
  /** Calls `listener` after each commit in this process that makes work due. */
  onJobScheduled(listener: (job: ScheduledJob) => void): void;
  /** Calls `listener` inside each transaction of this process that schedules a job for a post that has just arrived. */
  onNewPost(listener: (job: PublishJob) => void): void;
  listUnclaimedAccounts(): UnclaimedAccount[];
  /** Makes one attempt for each route's username that has no chat id and is not backing off. */
  resolveRouteUsernames(): Promise<void>;
  isPollDue(): boolean;
  /** Rejects if a hook module of the configuration cannot be loaded. */
  loadHooks(): Promise<unknown>;
  runPollLoop(options: PollOptions): Promise<{ runs: number; updates: number }>;
  hasWaitingUpdates(): boolean;
  /** Ingests the waiting updates, and resolves to their count. */
  drainInbox(signal: AbortSignal): Promise<number>;
  /** Call inside the transaction that added updates to the inbox. See `Ingester.projectInSameCommit`. */
  ingestInSameCommit(): void;
  hasFlushableAlbums(): boolean;
  /** Whether the debounce period of an unflushed album ended after `since` and has passed. */
  hasAlbumDueSince(since: number): boolean;
  /** Resolves to the source keys of the flushed albums. */
  flushDueAlbums(): Promise<string[]>;
  /** Lists this process in `status` for a few seconds. An empty `roles` removes it. */
  recordHeartbeat(roles: readonly string[]): Promise<void>;
  /** Delivers events to the configured URLs until `signal` aborts. Never rejects. */
  serveEvents(signal: AbortSignal): Promise<void>;
  /** Applies `retention`. */
  prune(signal: AbortSignal): Promise<OperationResult<'prune'>>;
  /** The queues that were paused when a process last reached Redis, in alphabetical order. */
  listPausedQueues(): QueueName[];
  /** Stores `state` for `status`. An outage is reported for as long as a heartbeat. */
  recordQueueState(state: QueueState): Promise<void>;
  /** Starts probing for deletions in Telegram. */
  startProber(): { close(): Promise<unknown> };
  startAlerts(): { close(): Promise<unknown> };
}

export function createJobService(context: OperationContext): JobService {
  const { store, clock, ingester, mirroring } = context;
  return {
    getStoreId: () => store.getId(),
    onJobScheduled: (listener) => mirroring.planner.scheduler.addListener(listener),
    onNewPost: (listener) => mirroring.planner.scheduler.addNewPostListener(listener),
    listUnclaimedAccounts: () => listUnclaimedAccounts(context),
    resolveRouteUsernames: () => resolveRouteUsernames(context),
    isPollDue: () => isPollDue(context),
    loadHooks: () => context.getHooks(),
    runPollLoop: (options) => runPollLoop(context, options),
    hasWaitingUpdates: () => store.telegram.inbox.hasWaiting(),
    drainInbox: (signal) => ingester.drain(signal),
    ingestInSameCommit: () => ingester.projectInSameCommit(),
    hasFlushableAlbums: () => mirroring.planner.listFlushableAlbums().length > 0,
    hasAlbumDueSince: (since) => store.social.albums.listDueAlbums(clock.now()).some(({ dueAt }) => dueAt > since),
    flushDueAlbums: () => flushDueAlbums(context),
    recordHeartbeat: (roles) => recordHeartbeat(context, roles),
    serveEvents: (signal) => serveWebhooks(context, signal),
    prune: (signal) => pruneStore(context, signal),
    listPausedQueues: () => store.pausedQueues.list() as QueueName[],
    recordQueueState: (state) => recordQueueState(context, state),
    startProber: () => startProber(createDeletionDeps(context)),
    startAlerts: () => startAlerts(createAlertDeps(context)),
  };
}

function listUnclaimedAccounts({ store, config, clock, mirroring }: OperationContext): UnclaimedAccount[] {
  const { accounts, activeAccounts } = store.social;
  const { scheduler } = mirroring.planner;
  return activeAccounts
    .listPendingNames(clock.now())
    .filter((name) => Object.hasOwn(config.accounts, name))
    .flatMap((name) => accounts.findByName(name) ?? [])
    .filter((account) => scheduler.hasUnclaimedWork(account))
    .map(({ id, provider, jobId, jobSequence }) => ({
      provider,
      jobId,
      reschedule: () =>
        store.write(
          (transaction) => accounts.get(id)?.jobSequence === jobSequence && scheduler.reschedule(transaction, id),
        ),
    }));
}
