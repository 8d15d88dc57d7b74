import { getErrorMessage, getMonotonicTime, MINUTE, SECOND, systemClock, UserError } from '@tgmirror/base';
import type { Job, Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import type { ActionResult } from './action-result.ts';
import { createMirrorJobId, parseJobData } from './jobs.ts';
import { getMirrorQueueName } from './queues.ts';
import { createCommandConnection, waitUntilReady, withTimeout } from './redis/connection.ts';
import { openQueue } from './redis/open-queue.ts';

export type * from './action-result.ts';

/** An unmodified Telegram update or message from any bot library, and the options for mirroring it. */
export type MirrorJob = (
  | { update: { update_id: number }; message?: never }
  | { message: { message_id: number; date: number; chat: { id: number } }; update?: never }
) & {
  /** Publishes to this account only. For a public channel, no route is then required. */
  account?: string;
  media_required?: boolean;
  dry_run?: boolean;
};

export interface QueuedJob {
  id: string;
  /** Resolves when tgmirror has stored the work, which may be before it is published. Default `timeoutMs`: 60,000. */
  result(options?: { timeoutMs?: number }): Promise<ActionResult>;
}

const MAX_POLL_INTERVAL_MS = 200;

/** Submits Telegram posts to tgmirror's workers through Redis. Call `close`, or declare it with `await using`. */
export class JobProducer<ProviderName extends string> implements AsyncDisposable {
  readonly #providerNames: readonly ProviderName[];
  readonly #connection: Redis;
  readonly #queues = new Map<ProviderName, Queue>();
  #isClosed = false;

  constructor(options: { redisUrl: string; providerNames: readonly ProviderName[] }) {
    this.#providerNames = options.providerNames;
    // A connection error is reported by the call that it causes to fail.
    this.#connection = createCommandConnection(options.redisUrl).on('error', () => undefined);
    this.#connection.setMaxListeners(Number.POSITIVE_INFINITY);
  }

  /** Enqueues the post for one network. Equal data gives the same job; if that job failed, it is retried. */
  async mirror(provider: ProviderName, job: MirrorJob): Promise<QueuedJob> {
    const queue = this.#getQueue(provider);
    const data = parseJobData('mirror_telegram_message', job);
    const id = createMirrorJobId(data);
    try {
      await waitUntilReady(this.#connection);
      const existingJob = await queue.getJob(id);
      if (!existingJob) await queue.add('mirror_telegram_message', data, { jobId: id });
      else if (existingJob.failedReason) await retryFailedJob(existingJob);
    } catch (error) {
      throw new UserError(
        'unavailable',
        `Redis did not accept the job (${getErrorMessage(error)}); it is safe to retry`,
      );
    }
    return { id, result: ({ timeoutMs = MINUTE } = {}) => this.#waitForResult(queue, id, timeoutMs) };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#queues.values()].map((queue) => queue.close()));
    this.#connection.disconnect();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Polls, because queue events are lost during a reconnection and require one connection for each queue. */
  async #waitForResult(queue: Queue, id: string, timeoutMs: number): Promise<ActionResult> {
    const deadline = getMonotonicTime(systemClock) + timeoutMs;
    for (let intervalMs = 4; !this.#isClosed; intervalMs = Math.min(intervalMs * 1.5, MAX_POLL_INTERVAL_MS)) {
      const job = await withTimeout(SECOND, queue.getJob(id));
      if (job?.finishedOn && job.failedReason) throw new UserError('refused', job.failedReason);
      if (job?.finishedOn) return job.returnvalue;
      if (getMonotonicTime(systemClock) >= deadline) break;
      await systemClock.sleep(intervalMs);
    }
    const advice = `check that a worker consumes ${queue.name}; it is safe to send the job again`;
    throw new UserError('unknown_outcome', `job ${id} has no result yet: ${advice}`);
  }

  #getQueue(provider: ProviderName): Queue {
    if (!this.#providerNames.includes(provider))
      throw new UserError('invalid', `provider: use one of ${this.#providerNames.join(', ')}`);
    return this.#queues.getOrInsertComputed(provider, () => openQueue(getMirrorQueueName(provider), this.#connection));
  }
}

/** If another producer has already retried the job, the error is ignored. */
async function retryFailedJob(job: Job): Promise<void> {
  await job.retry('failed').catch(async (error) => {
    if (await job.isFailed()) throw error;
  });
}
