import { isDeepStrictEqual } from 'node:util';
import { getErrorMessage, getMonotonicTime, SECOND } from '@tgmirror/base';
import { HEARTBEAT_INTERVAL_MS } from '@tgmirror/operations';
import type { PublishJob, ScheduledJob } from '@tgmirror/planning';
import { getMirrorQueueName, type JobQueue, type NewJob, type QueueName } from '@tgmirror/queue';
import type { Runtime } from '@tgmirror/runtime';
import { renewQueueOwnership } from './queue-ownership.ts';
import { enqueueAlbumFlushJob } from './store-jobs.ts';

const SWEEP_INTERVAL_MS = SECOND;

/** The job of a session that has already started is added this much later, so that it does not delay the first request. */
const STARTED_JOB_DELAY_MS = 20;

/**
 * Enqueues a job for all work that is due in SQLite: immediately if this process scheduled it, otherwise in the next
 * sweep. The sweep runs on a process timer rather than as a job, so that it survives any Redis failure.
 */
export class Dispatcher {
  readonly #runtime: Runtime;
  readonly #jobQueue: JobQueue;
  readonly #roles: readonly string[];
  readonly #timer: NodeJS.Timeout;
  /** The jobs of the current commit whose sessions have started. */
  readonly #startedJobs = new WeakSet<ScheduledJob>();
  #activeSweep?: Promise<void>;
  #lastHeartbeatAt = -Infinity;
  #lastError?: string;
  #wasQueueAvailable = true;
  #pausedQueues: QueueName[];

  constructor(
    runtime: Runtime,
    jobQueue: JobQueue,
    roles: readonly string[],
    startLocally: (job: PublishJob) => boolean,
  ) {
    this.#runtime = runtime;
    this.#jobQueue = jobQueue;
    this.#roles = roles;
    this.#pausedQueues = runtime.jobs.listPausedQueues();
    this.#timer = setInterval(this.#startSweep, SWEEP_INTERVAL_MS);
    runtime.jobs.onNewPost((job) => {
      if (this.#canRun(getMirrorQueueName(job.provider)) && startLocally(job)) this.#startedJobs.add(job);
    });
    runtime.jobs.onJobScheduled((job) => {
      if (this.#startedJobs.has(job)) setTimeout(() => this.#enqueue(job), STARTED_JOB_DELAY_MS).unref();
      else this.#enqueue(job);
    });
    jobQueue.onReconnect(this.#startSweep);
    this.#startSweep();
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#activeSweep;
    const { jobs } = this.#runtime;
    const withoutOutage = { isAvailable: true, pausedQueues: this.#pausedQueues };
    await Promise.allSettled([
      jobs.recordHeartbeat([]),
      this.#wasQueueAvailable || jobs.recordQueueState(withoutOutage),
    ]);
  }

  #enqueue(job: ScheduledJob): void {
    if (job.kind === 'album') enqueueAlbumFlushJob(this.#jobQueue, job.dueAt, this.#runtime.clock.now());
    else this.#addJob(getMirrorQueueName(job.provider), { name: 'publish', id: job.jobId, data: job.data });
  }

  #addJob(queue: QueueName, job: NewJob): void {
    if (this.#canRun(queue)) this.#jobQueue.add(queue, job);
  }

  /** Without Redis, a job would run in this process even if its queue is paused. */
  #canRun(queue: QueueName): boolean {
    return this.#jobQueue.canRun(queue) && !this.#pausedQueues.includes(queue);
  }

  readonly #startSweep = (): void => {
    this.#activeSweep ??= this.#runSweep()
      .then(() => undefined, getErrorMessage)
      .then((reason) => {
        if (reason && reason !== this.#lastError) this.#runtime.log.warn({ reason }, 'sweep failed');
        this.#lastError = reason;
        this.#activeSweep = undefined;
      });
  };

  async #runSweep(): Promise<void> {
    const runtime = this.#runtime;
    const jobQueue = this.#jobQueue;
    const { jobs, clock } = runtime;
    const [state] = await Promise.all([
      jobQueue.checkState(),
      renewQueueOwnership(runtime, jobQueue),
      jobQueue.restore(),
    ]);
    const storedPauses = jobs.listPausedQueues();
    this.#pausedQueues = state.isAvailable ? state.pausedQueues : storedPauses;
    if (jobs.isPollDue()) this.#addJob('poll', { name: 'poll' });
    if (jobs.hasWaitingUpdates()) this.#addJob('ingest', { name: 'ingest' });
    if (jobs.hasFlushableAlbums()) this.#addJob('albums', { name: 'flush' });
    await this.#enqueueMissingPublishJobs();
    const isHeartbeatDue = getMonotonicTime(clock) - this.#lastHeartbeatAt >= HEARTBEAT_INTERVAL_MS;
    if (isHeartbeatDue) this.#lastHeartbeatAt = getMonotonicTime(clock);
    const hasChanged =
      state.isAvailable !== this.#wasQueueAvailable || !isDeepStrictEqual(this.#pausedQueues, storedPauses);
    await Promise.all([
      isHeartbeatDue && jobs.recordHeartbeat(this.#roles),
      (hasChanged || (isHeartbeatDue && !state.isAvailable)) && jobs.recordQueueState(state),
    ]);
    this.#wasQueueAvailable = state.isAvailable;
  }

  /** An account whose job is still waiting keeps that job and its queue position. Any other gets a job with a new id. */
  async #enqueueMissingPublishJobs(): Promise<void> {
    const unclaimedAccounts = this.#runtime.jobs
      .listUnclaimedAccounts()
      .filter(({ provider }) => this.#canRun(getMirrorQueueName(provider)));
    await Promise.all(
      unclaimedAccounts.map(async ({ provider, jobId, reschedule }) => {
        if (jobId && (await this.#jobQueue.isWaiting(getMirrorQueueName(provider), jobId))) return;
        await reschedule();
      }),
    );
  }
}
