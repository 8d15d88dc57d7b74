import type { Logger } from '@tgmirror/base';
import { HandlerExecutor, POSTPONE_DELAY_MS } from './handler-executor.ts';
import { isMergeable, type Job, type JobHandler, type JobQueue, type NewJob, type QueueState } from './job-queue.ts';
import type { JobName } from './jobs.ts';
import type { QueueName } from './queues.ts';

/** Node fires a timer with a longer delay immediately. */
const MAX_TIMER_DELAY_MS = 2 ** 31 - 1;

interface Consumer {
  handler: JobHandler;
  freeSlots: number;
}

/** The JobQueue for use without Redis. Jobs are held in memory and are lost when the process exits. */
export class InProcessJobQueue implements JobQueue {
  readonly description = 'in this process, without Redis';
  readonly #executor: HandlerExecutor;
  readonly #queues = new Map<QueueName, InProcessQueue>();
  readonly #schedules = new Map<string, NodeJS.Timeout>();

  constructor(log: Logger) {
    this.#executor = new HandlerExecutor(log);
  }

  add(queue: QueueName, job: NewJob): void {
    if (!this.#executor.isStopping) this.#getQueue(queue).add(job);
  }

  canRun(): boolean {
    return true;
  }

  async isWaiting(queue: QueueName, id: string): Promise<boolean> {
    return this.#getQueue(queue).isWaiting(id);
  }

  async shouldYield(queue: QueueName): Promise<boolean> {
    return this.#getQueue(queue).hasReadyJobs;
  }

  schedule(queue: QueueName, name: JobName, everyMs: number): void {
    if (this.#executor.isStopping) return;
    const key = `${queue} ${name}`;
    const addJob = (): void => this.add(queue, { name });
    clearInterval(this.#schedules.get(key));
    this.#schedules.set(key, setInterval(addJob, Math.min(everyMs, MAX_TIMER_DELAY_MS)));
    addJob();
  }

  consume(queue: QueueName, { concurrency }: { concurrency: number }, handler: JobHandler): void {
    this.#getQueue(queue).addConsumer({ handler, freeSlots: concurrency });
  }

  async restore(): Promise<void> {}

  onReconnect(): void {}

  async isHealthy(): Promise<boolean> {
    return !this.#executor.isStopping;
  }

  async checkState(): Promise<QueueState> {
    return { isAvailable: true, pausedQueues: [] };
  }

  async acquireOwnership(): Promise<boolean> {
    return true;
  }

  async getEvictionPolicy(): Promise<undefined> {}

  getBullQueues(): never[] {
    return [];
  }

  async close(): Promise<void> {
    await this.#executor.stop();
    for (const timer of this.#schedules.values()) clearInterval(timer);
    for (const queue of this.#queues.values()) queue.clear();
  }

  #getQueue(name: QueueName): InProcessQueue {
    return this.#queues.getOrInsertComputed(name, () => new InProcessQueue(name, this.#executor));
  }
}

class InProcessQueue {
  readonly #name: QueueName;
  readonly #executor: HandlerExecutor;
  readonly #consumers: Consumer[] = [];
  readonly #ready = new Map<string, Job>();
  readonly #delayed = new Map<string, NodeJS.Timeout>();
  readonly #active = new Set<string>();
  readonly #lastMergeableIds = new Map<string, string>();
  #lastJobId = 0;
  #dispatchTimer?: NodeJS.Immediate;

  constructor(name: QueueName, handlers: HandlerExecutor) {
    this.#name = name;
    this.#executor = handlers;
  }

  add(job: NewJob): void {
    const { name, data = {}, id = String(++this.#lastJobId), delayMs = 0 } = job;
    if (this.isWaiting(id) || this.#active.has(id)) return;
    if (isMergeable(job)) {
      if (this.isWaiting(this.#lastMergeableIds.get(name) ?? id)) return;
      this.#lastMergeableIds.set(name, id);
    }
    this.#enqueue({ id, name, data, log: () => undefined }, delayMs);
  }

  get hasReadyJobs(): boolean {
    return this.#ready.size > 0;
  }

  isWaiting(id: string): boolean {
    return this.#ready.has(id) || this.#delayed.has(id);
  }

  addConsumer(consumer: Consumer): void {
    this.#consumers.push(consumer);
    this.#scheduleDispatch();
  }

  clear(): void {
    for (const timer of this.#delayed.values()) clearTimeout(timer);
    this.#delayed.clear();
    this.#ready.clear();
  }

  #enqueue(job: Job, delayMs: number): void {
    if (delayMs > 0) {
      this.#delayed.set(
        job.id,
        setTimeout(() => this.#enqueue(job, 0), Math.min(delayMs, MAX_TIMER_DELAY_MS)),
      );
      return;
    }
    this.#delayed.delete(job.id);
    this.#ready.set(job.id, job);
    this.#scheduleDispatch();
  }

  /** Dispatch is asynchronous, because the caller may be inside a transaction. */
  #scheduleDispatch(): void {
    this.#dispatchTimer ??= setImmediate(() => {
      for (const job of this.#ready.values()) {
        const consumer = this.#consumers.find(({ freeSlots }) => freeSlots > 0);
        if (!consumer || this.#executor.isStopping) break;
        void this.#run(job, consumer);
      }
      this.#dispatchTimer = undefined;
    });
  }

  async #run(job: Job, consumer: Consumer): Promise<void> {
    this.#ready.delete(job.id);
    this.#active.add(job.id);
    consumer.freeSlots--;
    const outcome = await this.#executor.run(this.#name, job, consumer.handler);
    consumer.freeSlots++;
    this.#active.delete(job.id);
    if (outcome.kind === 'postponed' && !this.#executor.isStopping) this.#enqueue(job, POSTPONE_DELAY_MS);
    this.#scheduleDispatch();
  }
}
