import { setImmediate as nextIteration } from 'node:timers/promises';
import { getBootTime, getErrorMessage, type Logger, MINUTE, SECOND, systemClock } from '@tgmirror/base';
import type { Queue, Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import { HandlerExecutor } from '../handler-executor.ts';
import { InProcessJobQueue } from '../in-process-job-queue.ts';
import type { JobHandler, JobQueue, NewJob, QueueState } from '../job-queue.ts';
import type { JobName } from '../jobs.ts';
import { QUEUE_PREFIX, type QueueName } from '../queues.ts';
import { repairClockStep, STEP_TOLERANCE_MS } from './clock-steps.ts';
import {
  createCommandConnection,
  createWorkerConnection,
  type WorkerConnection,
  waitUntilReady,
  withTimeout,
} from './connection.ts';
import { JobBatcher } from './job-batcher.ts';
import { openQueue } from './open-queue.ts';
import type { PrivateRedis } from './private-redis.ts';
import { trimQueue } from './retention.ts';
import { startBullWorker } from './worker.ts';

const COMMAND_TIMEOUT_MS = SECOND;
const TRIM_INTERVAL_MS = 15 * SECOND;

const ACQUIRE_OWNERSHIP_SCRIPT = `
  if (redis.call('GET', KEYS[1]) or ARGV[1]) == ARGV[1] then return redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2]) end
  -- A longer TTL predates a step back of the server's clock.
  if redis.call('PTTL', KEYS[1]) > tonumber(ARGV[2]) then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end
  return 0`;

export interface RedisEndpoint {
  /** A URL, or the path of a Unix socket. */
  address: string;
  description: string;
  /** Set if this process is responsible for restarting the server. */
  server?: PrivateRedis;
}

interface RedisJobQueueOptions {
  log: Logger;
  leaseMs: number;
  queueNames: readonly QueueName[];
}

interface Schedule {
  queue: QueueName;
  name: JobName;
  everyMs: number;
  /** Whether this process has stored `everyMs` in Redis, replacing any interval from an earlier process. */
  isUpserted: boolean;
}

/** The JobQueue on BullMQ, shared by every process that uses the same Redis. Leases make the fallback safe. */
export class RedisJobQueue implements JobQueue {
  readonly description: string;
  readonly #endpoint: RedisEndpoint;
  readonly #log: Logger;
  readonly #leaseMs: number;
  readonly #queueNames: readonly QueueName[];
  readonly #executor: HandlerExecutor;
  readonly #commandConnection: Redis;
  readonly #queues = new Map<QueueName, { queue: Queue; batcher: JobBatcher }>();
  readonly #schedules = new Map<string, Schedule>();
  readonly #workers: Worker[] = [];
  readonly #reconnectListeners: (() => void)[] = [];
  /** Runs the jobs of `#consumedQueues` while Redis is unavailable. */
  readonly #fallback: InProcessJobQueue;
  readonly #consumedQueues = new Set<QueueName>();
  #workerConnection?: WorkerConnection;
  #isInOutage = false;
  #isWritable = true;
  #bootTime = getBootTime(systemClock);
  #nextWarningAt = 0;
  #nextTrimAt = 0;
  #closing?: Promise<void>;

  /** Waits for the first connection attempt. If it fails, reconnection continues in the background. */
  static async open(endpoint: RedisEndpoint, options: RedisJobQueueOptions): Promise<RedisJobQueue> {
    const jobQueue = new RedisJobQueue(endpoint, options);
    await waitUntilReady(jobQueue.#commandConnection).catch((error) => jobQueue.#handleDisconnect(error));
    return jobQueue;
  }

  private constructor(endpoint: RedisEndpoint, { log, leaseMs, queueNames }: RedisJobQueueOptions) {
    this.description = endpoint.description;
    this.#endpoint = endpoint;
    this.#log = log;
    this.#leaseMs = leaseMs;
    this.#queueNames = queueNames;
    this.#executor = new HandlerExecutor(log);
    this.#fallback = new InProcessJobQueue(log);
    this.#commandConnection = createCommandConnection(endpoint.address)
      .on('error', (error) => this.#handleDisconnect(error))
      .on('close', () => this.#handleDisconnect('the connection closed'))
      .on('reconnecting', () => this.#restartPrivateServer())
      .on('ready', () => this.#handleReconnect());
  }

  add(queue: QueueName, job: NewJob): void {
    if (this.#isAvailable) this.#getQueue(queue).batcher.add(job);
    else if (this.canRun(queue)) this.#fallback.add(queue, job);
  }

  canRun(queue: QueueName): boolean {
    return this.#isAvailable || this.#consumedQueues.has(queue);
  }

  async isWaiting(queue: QueueName, id: string): Promise<boolean> {
    if (!this.#isAvailable) return this.#fallback.isWaiting(queue, id);
    return (await this.#runCommand(() => this.#getQueue(queue).batcher.isWaiting(id))) ?? false;
  }

  async shouldYield(name: QueueName): Promise<boolean> {
    if (!this.#isAvailable) return this.#fallback.shouldYield(name);
    const { queue } = this.#getQueue(name);
    const state = await this.#runCommand(() =>
      Promise.all([queue.isPaused(), queue.getJobCountByTypes('wait', 'prioritized')]),
    );
    return !state || state[0] || state[1] > 0;
  }

  schedule(queue: QueueName, name: JobName, everyMs: number): void {
    const schedule = { queue, name, everyMs, isUpserted: false };
    this.#schedules.set(`${queue} ${name}`, schedule);
    void this.#runCommand(() => this.#ensureScheduler(schedule));
  }

  async restore(): Promise<void> {
    await this.#runCommand(() => {
      const commands = [...this.#schedules.values()].map((schedule) => this.#ensureScheduler(schedule));
      const bootTime = getBootTime(systemClock);
      if (performance.now() >= this.#nextTrimAt || bootTime !== this.#bootTime) {
        this.#bootTime = bootTime;
        this.#nextTrimAt = performance.now() + TRIM_INTERVAL_MS;
        for (const queue of this.getBullQueues())
          commands.push(trimQueue(queue), repairClockStep(queue, this.#commandConnection, this.#leaseMs));
      }
      return Promise.all(commands);
    });
  }

  onReconnect(listener: () => void): void {
    this.#reconnectListeners.push(listener);
  }

  consume(queue: QueueName, { concurrency }: { concurrency: number }, handler: JobHandler): void {
    if (this.#executor.isStopping) return;
    this.#consumedQueues.add(queue);
    this.#fallback.consume(queue, { concurrency }, handler);
    this.#workerConnection ??= createWorkerConnection(this.#endpoint.address);
    const workerOptions = {
      connection: this.#workerConnection.connection,
      leaseMs: this.#leaseMs,
      executor: this.#executor,
    };
    const worker = startBullWorker(queue, { ...workerOptions, concurrency, handler })
      .on('active', (job) => this.#getQueue(queue).batcher.markStarted(job.name, String(job.id)))
      .on('error', this.#reportError);
    this.#workers.push(worker);
  }

  async acquireOwnership(storeId: string, ttlMs: number): Promise<boolean> {
    return (
      (await this.#runCommand(() =>
        this.#commandConnection.eval(ACQUIRE_OWNERSHIP_SCRIPT, 1, `${QUEUE_PREFIX}:store`, storeId, ttlMs),
      )) !== 0
    );
  }

  async isHealthy(): Promise<boolean> {
    // A Redis that is out of memory or read-only still responds to PING.
    return (
      (await this.#runCommand(() => this.#commandConnection.set(`${QUEUE_PREFIX}:probe`, '', 'PX', SECOND))) === 'OK'
    );
  }

  async checkState(): Promise<QueueState> {
    const [isHealthy, pauses] = await Promise.all([
      this.isHealthy(),
      this.#runCommand(() => Promise.all(this.getBullQueues().map((queue) => queue.isPaused()))),
    ]);
    this.#isWritable = isHealthy;
    if (!isHealthy || !pauses) return { isAvailable: false, pausedQueues: [] };
    return { isAvailable: true, pausedQueues: this.#queueNames.filter((_, index) => pauses[index]).sort() };
  }

  async getEvictionPolicy(): Promise<string | undefined> {
    const info = await this.#runCommand(() => this.#commandConnection.info('memory'));
    return info?.match(/^maxmemory_policy:(\S+)/m)?.[1];
  }

  getBullQueues(): Queue[] {
    return this.#queueNames.map((name) => this.#getQueue(name).queue);
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    await Promise.all([
      this.#executor.stop(),
      this.#fallback.close(),
      ...this.#workers.map((worker) => worker.pause(true)),
    ]);
    // BullMQ writes a result only once the worker's connections are ready, which a new worker's may not be.
    await this.#runCommand(() => Promise.all(this.#workers.map((worker) => worker.waitUntilReady())));
    // After one event-loop iteration the last jobs' results have been written, so the ping below completes after them.
    await nextIteration();
    const opened = [...this.#queues.values()];
    await this.#runCommand(() =>
      Promise.all([this.#workerConnection?.connection.ping(), ...opened.map(({ batcher }) => batcher.flush())]),
    );
    // The close is forced, because BullMQ's graceful close waits indefinitely for an unavailable Redis.
    const closed = [...this.#workers.map((worker) => worker.close(true)), ...opened.map(({ queue }) => queue.close())];
    await withTimeout(COMMAND_TIMEOUT_MS, Promise.all(closed));
    this.#workerConnection?.end();
    this.#commandConnection.disconnect();
    await this.#endpoint.server?.stop();
  }

  get #isConnected(): boolean {
    return this.#commandConnection.status === 'ready';
  }

  get #isAvailable(): boolean {
    return this.#isConnected && this.#isWritable;
  }

  /** Returns the result of `command`, or undefined if Redis is down, times out or returns an error. */
  async #runCommand<T>(command: () => Promise<T>): Promise<T | undefined> {
    return this.#isConnected ? withTimeout(COMMAND_TIMEOUT_MS, command().catch(this.#reportError)) : undefined;
  }

  #getQueue(name: QueueName): { queue: Queue; batcher: JobBatcher } {
    let opened = this.#queues.get(name);
    if (!opened) {
      const queue = openQueue(name, this.#commandConnection);
      opened = { queue, batcher: new JobBatcher(queue, this.#reportError) };
      this.#queues.set(name, opened);
    }
    return opened;
  }

  async #ensureScheduler(schedule: Schedule): Promise<void> {
    const { queue } = this.#getQueue(schedule.queue);
    const stored = await queue.getJobScheduler(schedule.name);
    // An upsert would keep the next run of a scheduler that predates a step back of the clock.
    const isMisdated = (stored?.next ?? 0) > Date.now() + 2 * schedule.everyMs + STEP_TOLERANCE_MS;
    if (isMisdated) await queue.removeJobScheduler(schedule.name);
    else if (schedule.isUpserted && stored) return;
    await queue.upsertJobScheduler(schedule.name, { every: schedule.everyMs }, { name: schedule.name });
    schedule.isUpserted = true;
  }

  #handleDisconnect(cause: unknown): void {
    if (this.#isInOutage || this.#executor.isStopping) return;
    this.#isInOutage = true;
    this.#log.warn(
      { queue: this.description, reason: getErrorMessage(cause) },
      "Redis is unreachable; remote workers and producers' jobs wait until it reconnects",
    );
  }

  #restartPrivateServer(): void {
    if (!this.#executor.isStopping)
      this.#endpoint.server?.ensureRunning().catch((error) => this.#logThrottledWarning(error));
  }

  #handleReconnect(): void {
    if (!this.#isInOutage || this.#executor.isStopping) return;
    this.#isInOutage = false;
    this.#isWritable = true;
    this.#log.info({ queue: this.description }, 'Redis reconnected');
    void this.restore();
    for (const listener of this.#reconnectListeners) listener();
  }

  /** Logs `error` unless it is part of an outage, which is logged separately. A ping distinguishes the two cases. */
  readonly #reportError = (error: unknown): undefined => {
    void withTimeout(COMMAND_TIMEOUT_MS, this.#commandConnection.ping()).then((pong) => {
      if (pong && !this.#executor.isStopping) this.#logThrottledWarning(error);
    });
  };

  #logThrottledWarning(error: unknown): void {
    if (performance.now() < this.#nextWarningAt) return;
    this.#nextWarningAt = performance.now() + MINUTE;
    this.#log.warn({ queue: this.description, reason: getErrorMessage(error) }, 'a queue operation failed');
  }
}
