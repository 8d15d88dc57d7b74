import { randomUUID } from 'node:crypto';
import type { Queue } from 'bullmq';
import { isMergeable, type NewJob } from '../job-queue.ts';

const WAITING_STATES = new Set(['waiting', 'delayed', 'prioritized']);

/** Sends the jobs that are added to one queue during one event-loop iteration in a single round trip. */
export class JobBatcher {
  readonly #queue: Queue;
  readonly #onError: (error: unknown) => void;
  /** By job name, the id of the latest mergeable job that is not known to have started. */
  readonly #unstartedJobIds = new Map<string, string>();
  #batch: NewJob[] = [];
  #lastFlush: Promise<unknown> = Promise.resolve();

  constructor(queue: Queue, onError: (error: unknown) => void) {
    this.#queue = queue;
    this.#onError = onError;
  }

  add(job: NewJob): void {
    if (this.#batch.length === 0) setImmediate(() => this.flush());
    if (isMergeable(job) && this.#batch.some((other) => other.name === job.name && isMergeable(other))) return;
    this.#batch.push(job);
  }

  /** Records that the job has started, so that the next job with this `name` needs no state query. */
  markStarted(name: string, id: string): void {
    if (this.#unstartedJobIds.get(name) === id) this.#unstartedJobIds.delete(name);
  }

  async isWaiting(id: string): Promise<boolean> {
    await this.flush();
    return this.#isQueued(id);
  }

  /** Resolves when every job added so far is in Redis or has been dropped. */
  flush(): Promise<unknown> {
    const jobs = this.#batch;
    if (jobs.length === 0) return this.#lastFlush;
    this.#batch = [];
    // A mergeable job waits for earlier batches, because it looks up its predecessor in Redis. Other jobs do not wait.
    const sending = jobs.some(isMergeable) ? this.#lastFlush.then(() => this.#sendMerged(jobs)) : this.#send(jobs);
    const previousFlush = this.#lastFlush;
    this.#lastFlush = sending.catch(this.#onError).then(() => previousFlush);
    return this.#lastFlush;
  }

  async #sendMerged(jobs: NewJob[]): Promise<void> {
    const unmergedJobs: NewJob[] = [];
    for (const job of jobs) {
      if (!isMergeable(job)) unmergedJobs.push(job);
      else if (!(await this.#hasUnstartedJob(job.name))) {
        const id = `${job.name}_${randomUUID()}`;
        this.#unstartedJobIds.set(job.name, id);
        unmergedJobs.push({ ...job, id });
      }
    }
    if (unmergedJobs.length > 0) await this.#send(unmergedJobs);
  }

  #send(jobs: NewJob[]): Promise<unknown> {
    return this.#queue.addBulk(
      jobs.map(({ name, data = {}, id, delayMs = 0 }) => ({
        name,
        data,
        opts: { jobId: id, delay: Math.max(0, Math.ceil(delayMs)) },
      })),
    );
  }

  async #hasUnstartedJob(name: string): Promise<boolean> {
    const id = this.#unstartedJobIds.get(name);
    return id !== undefined && this.#isQueued(id);
  }

  async #isQueued(id: string): Promise<boolean> {
    const job = await this.#queue.getJob(id);
    if (!job || job.finishedOn) return false;
    // `getState` scans the whole queue, so it is called only for a job that has started and may have been re-queued.
    return !job.processedOn || WAITING_STATES.has(await job.getState());
  }
}
