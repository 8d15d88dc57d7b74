import { SECOND, UserError } from '@tgmirror/base';
import type { JobQueue } from '@tgmirror/queue';
import type { Runtime } from '@tgmirror/runtime';

/* A Redis database belongs to one store. A process with another store would take producer jobs that it cannot route. */

/** Each sweep renews the ownership, so this spans several sweep intervals. */
const OWNERSHIP_TTL_MS = 3 * SECOND;
const RETRY_INTERVAL_MS = 200;

/** Acquires or renews this store's ownership of the queues. Throws if a running process owns them for another store. */
export async function renewQueueOwnership({ jobs, config }: Runtime, jobQueue: JobQueue): Promise<void> {
  if (await jobQueue.acquireOwnership(jobs.getStoreId(), OWNERSHIP_TTL_MS)) return;
  throw new UserError(
    'config',
    `${jobQueue.description} already serves a tgmirror with a data directory other than ${config.data_dir}. To join ` +
      'it, use its data_dir or `worker --store URL`. Otherwise select another database in redis_url, such as /1.',
  );
}

/** Acquires ownership, waiting up to `OWNERSHIP_TTL_MS` for that of a recently exited process to expire. */
export async function waitForQueueOwnership(runtime: Runtime, jobQueue: JobQueue): Promise<void> {
  for (
    let elapsedMs = 0;
    elapsedMs <= OWNERSHIP_TTL_MS && !(await jobQueue.acquireOwnership(runtime.jobs.getStoreId(), OWNERSHIP_TTL_MS));
    elapsedMs += RETRY_INTERVAL_MS
  ) {
    await runtime.clock.sleep(RETRY_INTERVAL_MS);
  }
  await renewQueueOwnership(runtime, jobQueue);
}
