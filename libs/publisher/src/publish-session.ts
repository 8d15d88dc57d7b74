import { randomUUID } from 'node:crypto';
import { type Clock, computeBackoffMs, DAY, getMonotonicTime, type LeaseGuard, SECOND } from '@tgmirror/base';
import type { Part, TransformOutcome, TransformRequest } from '@tgmirror/post';
import type { Failure, Provider } from '@tgmirror/provider-sdk';
import {
  addCost,
  type Cost,
  type PendingTransform,
  type PublishTask,
  type RemoteWrite,
  type TaskContext,
} from '@tgmirror/publication';
import { DeferredTasks } from './deferred-tasks.ts';
import type { AccountClaim, AccountSuspension, PublishStore } from './publish-store.ts';
import { WriteBuffer } from './write-buffer.ts';

/** A last timestamp that is further ahead is ignored, so that one wrong date does not misdate every later post. */
const MAX_TIMESTAMP_LEAD_MS = DAY;

export interface PublishSessionDeps {
  store: PublishStore;
  provider: Provider;
  clock: Clock;
  random: () => number;
  /** In US dollars. */
  dailyBudget: number;
  runTransforms(request: TransformRequest, signal?: AbortSignal): Promise<TransformOutcome>;
}

/** The state of one account while its lease is held: the store's time, the spending, and any suspension. */
export class PublishSession {
  readonly store: PublishStore;
  readonly provider: Provider;
  readonly claim: AccountClaim;
  readonly leaseGuard: LeaseGuard;
  readonly writeBuffer: WriteBuffer;
  readonly deferredTasks: DeferredTasks;
  /** Aborts when the process stops, which cancels uploads but not writes. */
  readonly stopSignal: AbortSignal | undefined;
  suspension?: AccountSuspension;
  /** Whether the network has accepted a write in this session. */
  hasSucceeded = false;
  readonly #deps: PublishSessionDeps;
  readonly #clockOffsetMs: number;

  constructor(deps: PublishSessionDeps, claim: AccountClaim, leaseGuard: LeaseGuard, stopSignal?: AbortSignal) {
    this.#deps = deps;
    this.#clockOffsetMs = claim.now - getMonotonicTime(deps.clock);
    this.store = deps.store;
    this.provider = deps.provider;
    this.claim = claim;
    this.stopSignal = stopSignal;
    this.deferredTasks = new DeferredTasks(stopSignal);
    this.leaseGuard = leaseGuard;
    this.writeBuffer = new WriteBuffer(deps.store, claim, leaseGuard, deps.clock);
  }

  /** Returns an estimate of the store's time that is never ahead of it. The store corrects it for any step. */
  now(): number {
    return getMonotonicTime(this.#deps.clock) + this.#clockOffsetMs;
  }

  /**
   * Returns a millisecond after the account's last one, so that a feed keeps its order across a step back of the clock.
   * `notBefore` bounds the error of a slow clock.
   */
  readonly nextTimestamp = (notBefore: number): number => {
    const earliest = Math.max(this.now(), notBefore);
    const successor = (this.writeBuffer.lastTimestamp ?? this.claim.lastTimestamp) + 1;
    const timestamp = successor > earliest + MAX_TIMESTAMP_LEAD_MS ? earliest : Math.max(earliest, successor);
    this.writeBuffer.lastTimestamp = timestamp;
    return timestamp;
  };

  /** False once the account is suspended or the lease is lost. */
  readonly canSend = (): boolean => !this.suspension && this.leaseGuard.isHeld();

  /** Returns the current inputs for a transition of `task`. */
  createTaskContext(task: PublishTask): TaskContext {
    return {
      task,
      capabilities: this.provider.capabilities,
      timing: this.claim.timing,
      now: this.now(),
      spending: this.writeBuffer.spending,
      dailyBudget: this.#deps.dailyBudget,
      getCost: this.#getCost,
      getBackoffMs: this.#getBackoffMs,
      createAttemptId: randomUUID,
    };
  }

  /** Resolves with undefined if the transforms are slow, in which case they continue and the task must stop. */
  runTransforms(task: PublishTask, { key, request }: PendingTransform): Promise<TransformOutcome | undefined> {
    return this.deferredTasks.waitOrDefer(task, key, () => this.#deps.runTransforms(request, this.stopSignal));
  }

  /** Suspends the account if `failure` is a rate limit or needs the operator. Returns whether sending must stop. */
  suspendOnAccountFailure(failure: Failure): boolean {
    if (failure.kind === 'wait' || failure.kind === 'operator') this.suspend(failure);
    return !this.canSend();
  }

  /** Suspends the account for any kind of `failure`. The first suspension of a session is kept. */
  suspend({ reason, ...failure }: Failure): void {
    if (failure.kind === 'operator' || failure.kind === 'refused') this.suspension ??= { kind: 'operator', reason };
    const isRateLimit = failure.kind === 'wait';
    const failureCount = this.hasSucceeded ? 1 : this.claim.outages + 1;
    const until = (isRateLimit && failure.until) || this.now() + this.#getBackoffMs(failureCount);
    this.suspension ??= {
      kind: isRateLimit ? 'rate-limit' : 'outage',
      reason,
      until: Math.max(until, this.now() + SECOND),
      afterSuccess: this.hasSucceeded,
    };
  }

  /** Waits until a rate limit admits the write. No attempt is open meanwhile, so a crash leaves none in doubt. */
  async waitForRateLimit(operation: RemoteWrite['op']): Promise<void> {
    const delayMs = this.provider.getWriteDelayMs?.(operation) ?? 0;
    if (delayMs > 0) await Promise.all([this.writeBuffer.flush(), this.#deps.clock.sleep(delayMs)]);
  }

  /** Whether `failure` affects only one post or file. If a read of the account fails too, it is suspended. */
  async isIsolatedFailure(failure: Failure): Promise<boolean> {
    if (this.suspendOnAccountFailure(failure)) return false;
    const ping = await this.provider.ping();
    if (ping.kind !== 'done' && !this.suspendOnAccountFailure(ping)) this.suspend(failure);
    return this.canSend();
  }

  chargeBudget(cost: Cost): void {
    this.writeBuffer.spending = addCost(this.writeBuffer.spending, cost, this.#deps.dailyBudget, this.now());
  }

  readonly #getCost = (part: Part): number => this.provider.getCost(part);

  readonly #getBackoffMs = (failureCount: number): number => computeBackoffMs(failureCount, this.#deps.random);
}
