import type { Queue } from 'bullmq';
import type { JobName } from './jobs.ts';
import type { QueueName } from './queues.ts';

export interface NewJob {
  name: JobName;
  data?: unknown;
  /** The job is dropped if the queue has another job with this id. On Redis, that includes retained finished jobs. */
  id?: string;
  delayMs?: number;
}

export interface Job {
  id: string;
  /** Unvalidated, like `data`: any producer can write to the queue. */
  name: string;
  data: unknown;
  /** Appends `line` to the job's log in Bull Board. */
  log(line: string): void;
}

/**
 * Returns the job's result. A UserError with the code `unavailable`, or `config` for a producer's job, postpones the
 * job without using an attempt. Any other UserError fails it permanently. `signal` aborts when the JobQueue closes.
 */
export type JobHandler = (job: Job, signal: AbortSignal) => Promise<unknown>;

export interface QueueState {
  /** False while Redis is unreachable or rejects writes. */
  isAvailable: boolean;
  /** In alphabetical order. Empty unless `isAvailable`. */
  pausedQueues: QueueName[];
}

/** Schedules jobs. It may lose any job, so the caller of `add` must be able to recompute the due work from SQLite. */
export interface JobQueue {
  /** Where the queue runs, for the start-up log. */
  readonly description: string;
  /**
   * Never throws or blocks. While Redis is unavailable, the job runs in this process, or is dropped if `canRun` is
   * false. A job without `id` and `delayMs` is merged into an unstarted job of the same name that this instance added.
   */
  add(queue: QueueName, job: NewJob): void;
  /** False if Redis is unavailable and this process does not consume `queue`. */
  canRun(queue: QueueName): boolean;
  /** Whether the job is queued, with or without a delay, and has not started. */
  isWaiting(queue: QueueName, id: string): Promise<boolean>;
  /** Whether a long job should end, because another job waits in `queue` or that is paused. Never rejects. */
  shouldYield(queue: QueueName): Promise<boolean>;
  /** Runs a job immediately and then every `everyMs`. Missed runs do not accumulate. */
  schedule(queue: QueueName, name: JobName, everyMs: number): void;
  /**
   * Recreates the schedules that Redis lost, repairs the waits that a clock step lengthened, and trims finished jobs.
   * Cheap enough to call every second; never rejects.
   */
  restore(): Promise<void>;
  /** Registers a listener that is called when the connection is restored after a Redis outage. */
  onReconnect(listener: () => void): void;
  consume(queue: QueueName, options: { concurrency: number }, handler: JobHandler): void;
  /**
   * Claims the queues for `storeId` for `ttlMs`. Returns false if another store owns them, and true if Redis is
   * unavailable.
   */
  acquireOwnership(storeId: string, ttlMs: number): Promise<boolean>;
  /** Whether Redis accepts a write now. */
  isHealthy(): Promise<boolean>;
  /** Queries Redis, and thereby decides where `add` sends the next jobs. Never rejects. */
  checkState(): Promise<QueueState>;
  /** Returns Redis's `maxmemory-policy`, if reported. Any policy except `noeviction` may evict producers' jobs. */
  getEvictionPolicy(): Promise<string | undefined>;
  /** Returns the BullMQ queues for Bull Board, or an empty array without Redis. */
  getBullQueues(): Queue[];
  /** Aborts the handlers' signal and waits for them to return. Does not wait for an unavailable Redis. */
  close(): Promise<void>;
}

/** Whether `job` may be merged into an earlier job. A delayed job may not, because it must run at its own time. */
export const isMergeable = (job: NewJob): boolean => job.id === undefined && !job.delayMs;
