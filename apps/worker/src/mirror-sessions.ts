import { getErrorMessage, type Logger, SECOND } from '@tgmirror/base';
import type { Config, ProviderName } from '@tgmirror/config';
import type { PublishJob } from '@tgmirror/planning';
import type { PublisherRegistry, PublishSessionOptions, PublishSessionResult } from '@tgmirror/publisher';
import { getMirrorQueueName, type JobQueue } from '@tgmirror/queue';

/** With this many sessions running, a process leaves new work to the queue, which shares it among the workers. */
const MAX_SESSIONS_FOR_LOCAL_START = 16;

/** How long the result of a local start is kept for its job, which another worker may have taken. */
const RESULT_TTL_MS = 5 * SECOND;

export interface MirrorSessionDeps {
  config: Config;
  log: Logger;
  publishers: PublisherRegistry;
}

/** This process's publish sessions for one network. */
export class MirrorSessions {
  readonly #deps: MirrorSessionDeps;
  readonly #shouldYield: () => Promise<boolean>;
  /** The sessions that started before their jobs, by job id. */
  readonly #localStarts = new Map<string, Promise<PublishSessionResult>>();
  readonly #runningLocalStarts = new Set<Promise<void>>();
  #sessionCount = 0;

  constructor(deps: MirrorSessionDeps, jobQueue: JobQueue, provider: ProviderName) {
    this.#deps = deps;
    this.#shouldYield = () => jobQueue.shouldYield(getMirrorQueueName(provider));
  }

  /** Runs the session of a job, or waits for it if `startLocally` has started it. */
  async run(account: string, jobId: string, signal: AbortSignal): Promise<PublishSessionResult> {
    const { config, publishers } = this.#deps;
    const localStart = this.#localStarts.get(jobId);
    if (localStart) return localStart;
    // The queue does not count a local start until it has taken its job.
    while (this.#sessionCount >= config.worker.concurrency && this.#runningLocalStarts.size > 0)
      await Promise.race(this.#runningLocalStarts);
    return this.#track(async (options) => (await publishers.get(account)).publisher.run(options), jobId, signal);
  }

  /**
   * Starts the session of `job` without waiting for the queue, unless this process is busy. Call it in the transaction
   * that scheduled the job, so that the lease is claimed in the same commit. The job then only reports the session.
   */
  startLocally({ jobId, data }: PublishJob, signal: AbortSignal): boolean {
    const { config, publishers, log } = this.#deps;
    const maxCount = Math.min(MAX_SESSIONS_FOR_LOCAL_START, config.worker.concurrency);
    if (signal.aborted || this.#sessionCount >= maxCount) return false;
    const session = this.#track((options) => publishers.claimAndRun(data.account, options), jobId, signal);
    // A transaction that is retried schedules the same job again, and only one of its two claims is granted.
    const result = Promise.all([this.#localStarts.get(jobId), session]).then(([previous, current]) =>
      previous && current.outcome === 'idle' ? previous : current,
    );
    const finished = Promise.allSettled([session, result]).then(([outcome]) => {
      if (outcome.status === 'rejected')
        log.warn({ job_id: jobId, reason: getErrorMessage(outcome.reason) }, 'a publish session failed');
      this.#runningLocalStarts.delete(finished);
      setTimeout(
        () => this.#localStarts.get(jobId) === result && this.#localStarts.delete(jobId),
        RESULT_TTL_MS,
      ).unref();
    });
    this.#localStarts.set(jobId, result);
    this.#runningLocalStarts.add(finished);
    return true;
  }

  /** Waits for the local starts, whose signal must have aborted. The queue waits for the other sessions. */
  async close(): Promise<void> {
    await Promise.all(this.#runningLocalStarts);
  }

  async #track(
    start: (options: PublishSessionOptions) => Promise<PublishSessionResult>,
    jobId: string,
    signal: AbortSignal,
  ): Promise<PublishSessionResult> {
    this.#sessionCount++;
    try {
      return await start({ jobId, signal, shouldYield: this.#shouldYield });
    } finally {
      this.#sessionCount--;
    }
  }
}
