import { setMaxListeners } from 'node:events';
import { getErrorMessage, type Logger, MINUTE, redactSecrets, SECOND, UserError } from '@tgmirror/base';
import type { Job, JobHandler } from './job-queue.ts';
import type { QueueName } from './queues.ts';

export const POSTPONE_DELAY_MS = SECOND;

/** The outcome of a job handler. `reason` and `stack` have secrets redacted. */
export type JobOutcome =
  | { kind: 'completed'; result: unknown }
  | { kind: 'postponed' }
  /** A permanent failure: the job is not retried. */
  | { kind: 'failed'; reason: string }
  | { kind: 'crashed'; reason: string; stack: string | undefined };

/** Runs job handlers, logs and classifies their errors, and tracks the running ones for shutdown. */
export class HandlerExecutor {
  readonly #log: Logger;
  readonly #stopController = new AbortController();
  readonly #running = new Set<Promise<JobOutcome>>();
  /** By job name, the earliest `performance.now()` time at which a postponement is logged as a warning again. */
  readonly #nextWarningAt = new Map<string, number>();

  constructor(log: Logger) {
    this.#log = log;
    setMaxListeners(0, this.#stopController.signal);
  }

  get isStopping(): boolean {
    return this.#stopController.signal.aborted;
  }

  /** Never rejects. */
  async run(queue: QueueName, job: Job, handler: JobHandler): Promise<JobOutcome> {
    const running = this.#invokeHandler(queue, job, handler);
    this.#running.add(running);
    const outcome = await running;
    this.#running.delete(running);
    return outcome;
  }

  async stop(): Promise<void> {
    this.#stopController.abort();
    await Promise.all(this.#running);
  }

  async #invokeHandler(queue: QueueName, job: Job, handler: JobHandler): Promise<JobOutcome> {
    try {
      return { kind: 'completed', result: await handler(job, this.#stopController.signal) };
    } catch (error) {
      const reason = getErrorMessage(error);
      const logFields = { queue, job_id: job.id, job: job.name, reason };
      if (!(error instanceof UserError)) {
        const stack = error instanceof Error ? error.stack && redactSecrets(error.stack) : undefined;
        this.#log.error({ ...logFields, stack }, 'a job crashed');
        return { kind: 'crashed', reason, stack };
      }
      if (shouldPostpone(job, error)) {
        this.#log[this.#shouldWarn(job.name) ? 'warn' : 'debug'](logFields, 'jobs are postponed');
        return { kind: 'postponed' };
      }
      this.#log.warn(logFields, 'a job failed');
      return { kind: 'failed', reason };
    }
  }

  #shouldWarn(name: string): boolean {
    if (performance.now() < (this.#nextWarningAt.get(name) ?? 0)) return false;
    this.#nextWarningAt.set(name, performance.now() + MINUTE);
    return true;
  }
}

/** No sweep restores a producer's job, so it is also postponed if this worker's configuration is invalid. */
const shouldPostpone = ({ name }: Job, { code }: UserError): boolean =>
  code === 'unavailable' || (code === 'config' && name === 'mirror_telegram_message');
