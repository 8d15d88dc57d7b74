import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { type Clock, SECOND } from '@tgmirror/base';
import type { ConfigInput } from '@tgmirror/config';
import { getAccountLeaseName, isRunnable, listDuePublications } from '@tgmirror/planning';
import { type JobQueue, openJobQueue } from '@tgmirror/queue';
import type { Message } from '@tgmirror/telegram';
import { MIRROR_ROLES, startWorker, type Worker } from '@tgmirror/worker';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { hasAccountLease, type Mirror, openMirror } from '../../support/mirror.ts';
import type { TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait.ts';
import type { FaultInjector } from './fault-injector.ts';

const WORKER_COUNT = 3;

/** Real time for a fake server to apply a write whose delay has ended. */
const LATE_WRITE_APPLY_MS = 10;

export interface LogLine {
  level: number;
  msg: string;
  account?: string;
  ref?: string;
}

export type Fleet = Awaited<ReturnType<typeof startFleet>>;

/**
 * Starts workers that each have a database connection and BullMQ consumers, and opens a runtime for operator commands.
 */
export async function startFleet(environment: TestEnvironment, injector: FaultInjector, hostClock: Clock) {
  const warnings: LogLine[] = [];
  const log = pino({ level: 'warn' }, { write: (line) => warnings.push(JSON.parse(line)) });
  const openProcess = () => openMirror(environment, { clock: hostClock, random: () => 0.5, log });
  let sweeps: (() => void)[] = [];
  let operator: Mirror;
  let workers: Worker[] = [];
  let activeJobCount = 0;

  /**
   * Counts the queue's active jobs, and captures its sweep so that the run can trigger one after advancing the clock.
   */
  function instrumentQueue(jobQueue: JobQueue): JobQueue {
    const [consume, onReconnect] = [jobQueue.consume.bind(jobQueue), jobQueue.onReconnect.bind(jobQueue)];
    jobQueue.onReconnect = (sweep) => {
      sweeps.push(sweep);
      onReconnect(sweep);
    };
    jobQueue.consume = (queue, options, handler) =>
      consume(queue, options, (job, signal) => {
        activeJobCount += 1;
        return handler(job, signal).finally(() => activeJobCount--);
      });
    return jobQueue;
  }

  async function startFleetWorker() {
    const { runtime, close } = await openProcess();
    const jobQueue = instrumentQueue(await openJobQueue({ config: runtime.config, log, startPrivate: false }));
    const worker = await startWorker(runtime, jobQueue, ['albums', ...MIRROR_ROLES]);
    return { close: () => worker.close().then(close) };
  }

  async function startProcesses(): Promise<void> {
    sweeps = [];
    operator = await openProcess();
    workers = await Promise.all(Array.from({ length: WORKER_COUNT }, startFleetWorker));
    // Test hooks run in reverse order, so this one precedes those that close the runtimes.
    onTestFinished(stopProcesses);
  }

  /** Resolves when the processes have stopped, and every request of theirs has taken effect. */
  async function stopProcesses(): Promise<void> {
    injector.canStall = false;
    const closing = Promise.all(workers.splice(0).map((worker) => worker.close()));
    injector.advance(injector.lastTimerAt - injector.now());
    await closing.then(operator.close);
    // Telegram's dates are whole seconds, so the downtime separates the posts of two configurations.
    injector.advance(injector.lastTimerAt - injector.now() + 2 * SECOND);
    await injector.sleep(LATE_WRITE_APPLY_MS);
  }

  /** A request that is made outside a job must not stall, because the code that advances the clock waits for it. */
  async function runWithoutStalls<T>(work: () => Promise<T>): Promise<T> {
    injector.canStall = false;
    return work().finally(() => {
      injector.canStall = true;
    });
  }

  const getRuntime = () => operator.runtime;
  const listAccounts = () =>
    Object.keys(getRuntime().config.accounts).flatMap(
      (name) => getRuntime().store.social.accounts.findByName(name) ?? [],
    );
  const isAccountFree = ({ id }: { id: number }): boolean =>
    getRuntime().store.leases.getState(getAccountLeaseName(id)) !== 'held';

  function hasUnclaimedWork(): boolean {
    const { store, mirroring } = getRuntime();
    const now = store.db.clock.now();
    const hasDueWork = (accountId: number) =>
      store.social.attempts.findDueLateWrite(accountId, now) ?? listDuePublications(store.social, accountId, now, 1)[0];
    return (
      mirroring.planner.listFlushableAlbums().length > 0 ||
      listAccounts().some((account) => hasDueWork(account.id) && isRunnable(account, now) && isAccountFree(account))
    );
  }

  await startProcesses();
  await waitUntil(() => listAccounts().every(({ remoteId }) => remoteId) && !hasAccountLease(getRuntime()));

  /** Resolves when all due work is complete or belongs to a stalled worker. */
  async function waitUntilIdle(): Promise<void> {
    for (let idleCount = 0; ; idleCount++) {
      await yieldToEventLoop();
      if (activeJobCount > injector.stalledCount) idleCount = 0;
      else if (!hasUnclaimedWork()) return;
      else if (idleCount % 5 === 1) {
        injector.advance(Math.min(idleCount * 100, 500));
        sweeps[injector.now() % WORKER_COUNT]?.();
      }
      await injector.sleep(1);
    }
  }

  /** Advances the clock by `ms`, in steps that stop at each fault's timer and let leases and backoffs expire. */
  async function runFor(ms: number): Promise<void> {
    const end = injector.now() + ms;
    await waitUntilIdle();
    for (let stepMs = 3 * SECOND; injector.now() < end; stepMs *= 2) {
      injector.advance(Math.min(stepMs, Math.min(end, injector.nextTimerAt) - injector.now()));
      await waitUntilIdle();
    }
  }

  return {
    getRuntime,
    call: ((name, input) => operator.call(name, input)) as Mirror['call'],
    warnings,
    runFor,
    getClockErrorMs: () => hostClock.now() - injector.now(),
    runWithoutStalls,
    /** Stops every process, and starts them again with the sections that `changeConfig` returns. */
    restart: (changeConfig: () => ConfigInput) =>
      runWithoutStalls(async () => {
        await stopProcesses();
        Object.assign(environment.config, changeConfig());
        await startProcesses();
        await waitUntil(() => !hasAccountLease(getRuntime()));
      }),
    /** False for an account that is leased, or is not in the configuration. */
    isAccountFree: (name: string) => listAccounts().some((account) => account.name === name && isAccountFree(account)),
    isAlbumUnplanned: ({ chat, media_group_id: mediaGroupId }: Message) =>
      mediaGroupId !== undefined &&
      getRuntime().store.social.albums.find({ chatId: chat.id, mediaGroupId }) !== undefined,
    areAccountsFree: () => listAccounts().every(isAccountFree),
    listLateWritePublicationIds: () =>
      getRuntime().store.db.sqlite.prepare<[], number>('SELECT publication_id FROM social_late_writes').pluck().all(),
  };
}
