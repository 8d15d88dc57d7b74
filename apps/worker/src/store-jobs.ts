import { SECOND } from '@tgmirror/base';
import type { JobName, JobQueue } from '@tgmirror/queue';
import type { Runtime } from '@tgmirror/runtime';
import type { Role } from './roles.ts';

/** Fallback interval: each of these jobs is also enqueued as soon as it has work. */
const REPEAT_INTERVAL_MS = 5 * SECOND;

/** Retry delay for an album whose debounce has elapsed, but which is blocked by the inbox or awaits a later poll. */
const ALBUM_RETRY_MS = 100;

export const enqueueIngestJob = (jobQueue: JobQueue): void => jobQueue.add('ingest', { name: 'ingest' });

/** Rounds `dueAt` up to 10 ms, so that albums that are due close together share one job id. */
export function enqueueAlbumFlushJob(jobQueue: JobQueue, dueAt: number, now: number): void {
  const flushAt = Math.ceil(dueAt / 10) * 10;
  jobQueue.add('albums', { name: 'flush', id: `flush_${flushAt}`, delayMs: Math.max(flushAt - now, 0) });
}

/** Consumes the queues in `roles` that need the database file. */
export function consumeStoreQueues(jobQueue: JobQueue, roles: readonly Role[], runtime: Runtime): void {
  const { config, clock, jobs } = runtime;
  const consumeQueue = (
    role: Role,
    name: JobName,
    concurrency: number,
    handler: (signal: AbortSignal) => Promise<unknown>,
  ): void => {
    if (!roles.includes(role)) return;
    jobQueue.consume(role, { concurrency }, (_, signal) => handler(signal));
    jobQueue.schedule(role, name, REPEAT_INTERVAL_MS);
  };

  if (config.telegram.intake === 'poll') {
    consumeQueue('poll', 'poll', 1, (signal) => handlePollJob(runtime, jobQueue, signal, roles.includes('ingest')));
  }
  // Concurrency 2 lets a new job notify a drain that is blocked on a download.
  consumeQueue('ingest', 'ingest', 2, async (signal) => ({ updates: await jobs.drainInbox(signal) }));
  consumeQueue('albums', 'flush', 1, async () => {
    const albums = await jobs.flushDueAlbums();
    const now = clock.now();
    if (jobs.hasAlbumDueSince(now - SECOND)) enqueueAlbumFlushJob(jobQueue, now + ALBUM_RETRY_MS, now);
    return { albums };
  });
}

/** With `canIngest`, drains the inbox in-process to avoid queue latency. On failure, an ingest job retries. */
async function handlePollJob(
  runtime: Runtime,
  jobQueue: JobQueue,
  signal: AbortSignal,
  canIngest: boolean,
): Promise<unknown> {
  const enqueueIngest = (): void => enqueueIngestJob(jobQueue);
  let pendingDrains: Promise<unknown> = Promise.resolve();
  const ingestInline = (): void => {
    pendingDrains = Promise.all([pendingDrains, runtime.jobs.drainInbox(signal).catch(enqueueIngest)]).then(
      () => undefined,
    );
  };
  return runtime.jobs
    .runPollLoop(
      canIngest
        ? { signal, onBatchAdded: runtime.jobs.ingestInSameCommit, onBatch: ingestInline }
        : { signal, onBatch: enqueueIngest },
    )
    .finally(() => pendingDrains);
}
