import { getErrorMessage, MAX_UPDATE_BYTES, MIB, parseBoundedJson, redactSecrets, UserError } from '@tgmirror/base';
import { type Job as BullJob, DelayedError, type JobJson, UnrecoverableError, WaitingError, Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import { type HandlerExecutor, POSTPONE_DELAY_MS } from '../handler-executor.ts';
import type { JobHandler } from '../job-queue.ts';
import { QUEUE_PREFIX, type QueueName } from '../queues.ts';
import { JOB_RETENTION } from './retention.ts';

/** A crashed worker's job is re-queued within the lock duration plus twice this interval. */
const STALL_CHECK_INTERVAL_MS = 750;
const RETRY_DELAY_MS = 500;

/** Caps a producer's `attempts` option, because each attempt adds a stack trace to the job. */
const MAX_ATTEMPTS = 10;

interface BullWorkerOptions {
  connection: Redis;
  concurrency: number;
  leaseMs: number;
  executor: HandlerExecutor;
  handler: JobHandler;
}

/** Replaces the data of a job that exceeds a limit. It is stored, so a job that runs again fails for the same reason. */
interface RejectedData {
  rejected: string;
}

const createRejectedData = (reason: string): RejectedData => ({ rejected: `data: ${reason}` });
const isRejectedData = (data: unknown): data is RejectedData => typeof Object(data).rejected === 'string';

/** Checks a job's data before BullMQ parses it, since any producer can write to the queue. */
class BoundedWorker extends Worker {
  protected override createJob(json: JobJson, jobId: string): BullJob {
    const job = super.createJob({ ...json, data: '{}' }, jobId);
    job.data = parseData(json.data || '{}');
    return job;
  }
}

function parseData(json: string): unknown {
  if (Buffer.byteLength(json) > MAX_UPDATE_BYTES)
    return createRejectedData(`A job's data may be at most ${MAX_UPDATE_BYTES / MIB} MiB of JSON.`);
  try {
    return parseBoundedJson(Buffer.from(json), 'The value');
  } catch (error) {
    return createRejectedData(getErrorMessage(error));
  }
}

/** Starts a BullMQ worker that maps each JobOutcome to the job's next state. */
export function startBullWorker(queue: QueueName, options: BullWorkerOptions): Worker {
  return new BoundedWorker(queue, (job, token) => runJob(queue, job, token, options), {
    connection: options.connection,
    prefix: QUEUE_PREFIX,
    concurrency: options.concurrency,
    lockDuration: Math.ceil(options.leaseMs),
    lockRenewTime: Math.ceil(options.leaseMs / 3),
    stalledInterval: STALL_CHECK_INTERVAL_MS,
    // A stall means that a worker crashed, not that the job is invalid.
    maxStalledCount: 2 ** 31 - 1,
    runRetryDelay: RETRY_DELAY_MS,
    removeOnComplete: JOB_RETENTION.completed,
    removeOnFail: JOB_RETENTION.failed,
  });
}

async function runJob(
  queue: QueueName,
  job: BullJob,
  token: string | undefined,
  options: BullWorkerOptions,
): Promise<unknown> {
  if (options.executor.isStopping) {
    await job.moveToWait(token);
    throw new WaitingError();
  }
  const log = (line: string): void => void job.log(redactSecrets(line)).catch(() => undefined);
  // The failed job is retained, and Bull Board would parse its data.
  if (isRejectedData(job.data)) await job.updateData(job.data);
  const outcome = await options.executor.run(
    queue,
    { id: String(job.id), name: job.name, data: job.data, log },
    isRejectedData(job.data) ? () => Promise.reject(new UserError('too_large', job.data.rejected)) : options.handler,
  );
  // With a `ttl`, the deduplication key would outlive the job. After this point SQLite detects duplicates.
  if (job.opts.deduplication?.ttl && outcome.kind !== 'postponed') await job.removeDeduplicationKey();
  switch (outcome.kind) {
    case 'completed':
      return outcome.result;
    case 'postponed':
      await job.moveToDelayed(Date.now() + POSTPONE_DELAY_MS, token);
      throw new DelayedError();
    case 'failed':
      throw Object.assign(new UnrecoverableError(outcome.reason), { stack: outcome.reason });
    case 'crashed': {
      const ErrorClass = job.attemptsMade + 1 < MAX_ATTEMPTS ? Error : UnrecoverableError;
      throw Object.assign(new ErrorClass(outcome.reason), { stack: outcome.stack });
    }
  }
}
