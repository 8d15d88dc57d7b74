import { getErrorMessage, type Lease, type LeaseGuard, type LeaseProtocol, SECOND, withLease } from '@tgmirror/base';
import { type BotState, type PollRun, type PollSchedule, REPEATABLE, type Transaction } from '@tgmirror/store';
import { findGapStart } from './bot-health.ts';
import type { PollingDeps } from './deps.ts';
import { type BatchRequest, fetchBatch } from './fetch-batch.ts';
import { HookQueue } from './hook-queue.ts';
import { checkPlanBounds, computeAllowedUpdates, type PollPlan, selectActiveSchedules } from './plan.ts';
import { getBotState, type RecordedRun, type RunOutcome, recordRun } from './record-run.ts';

export interface PollOptions {
  /** Cancels a long poll in progress. */
  signal?: AbortSignal;
  /** Called inside the transaction that adds a batch to the inbox, and again if that is retried. */
  onBatchAdded?: () => void;
  /** Called after the commit that adds a batch to the inbox. */
  onBatch?: (inboxIds: number[]) => void;
}

/** Selects the runs that a poller executes. */
export interface PollScheduler {
  /** Called in the transaction that claims the run, and again if that is retried. Undefined stops the poller. */
  next(bot: BotState, active: PollSchedule[], previous?: PollRun): PollPlan | undefined;
  onRunFinished(run: PollRun): void;
}

interface ClaimedRun extends BatchRequest {
  run: PollRun;
}

/**
 * Holds a bot's lease while its scheduler supplies runs. One transaction stores a run's batch and offset, records the
 * run, and either claims the next run or releases the lease. After a crash at any other point the batch is
 * unacknowledged, so Telegram sends it again.
 */
export class Poller {
  readonly #deps: PollingDeps;
  readonly #scheduler: PollScheduler;
  readonly #options: PollOptions;
  readonly #botId: number;
  readonly #hooks: HookQueue;

  constructor(deps: PollingDeps, scheduler: PollScheduler, options: PollOptions) {
    this.#deps = deps;
    this.#scheduler = scheduler;
    this.#options = options;
    this.#botId = deps.getTelegramClient().botId;
    this.#hooks = new HookQueue(deps, options.signal);
  }

  /**
   * Resolves immediately if another process holds the lease, and otherwise when all runs and their hooks have finished.
   */
  async pollWhileScheduled(): Promise<void> {
    const { store, clock, owner, config } = this.#deps;
    const ttlMs = config.timing.lease_seconds * SECOND;
    // The transaction that records the last run releases the lease.
    const protocol: LeaseProtocol<{ lease: Lease; first: ClaimedRun }> = {
      clock,
      acquire: () =>
        store.write((transaction) => {
          const lease = transaction.polling.acquireBotLease(this.#botId, owner, ttlMs);
          const first = lease && this.#claimNextRun(transaction, lease);
          return first && { lease, first };
        }),
      getTtlMs: () => ttlMs,
      renew: ({ lease }) => store.write(({ leases }) => leases.renew(lease, ttlMs)),
    };
    await withLease(protocol, async ({ lease, first }, guard) => {
      const signal = this.#options.signal ? AbortSignal.any([guard.signal, this.#options.signal]) : guard.signal;
      for (let run: ClaimedRun | undefined = first; run;) run = await this.#executeRun(run, lease, guard, signal);
    }).finally(() => this.#hooks.waitUntilIdle());
  }

  async #executeRun(
    claimed: ClaimedRun,
    lease: Lease,
    guard: LeaseGuard,
    signal: AbortSignal,
  ): Promise<ClaimedRun | undefined> {
    const { store, config } = this.#deps;
    const { token } = config.telegram;
    const response = await this.#requestBatch(claimed, guard, signal);
    const { next, ...batch } = await store.write((transaction): RecordedRun & { next?: ClaimedRun } => {
      if (!guard.isHeld() || !store.leases.isHeld(lease)) {
        return { run: transaction.polling.recordLostLease(claimed.run), updates: [], inboxIds: [] };
      }
      // The rejection of a token that a reload has replaced must not pause the new one.
      const isObsolete = response.kind === 'refused' && config.telegram.token !== token;
      const outcome: RunOutcome = isObsolete ? { kind: 'cancelled' } : response;
      const recorded = recordRun(transaction, this.#deps, claimed.run, claimed.plan, outcome);
      if (recorded.updates.length > 0) this.#options.onBatchAdded?.();
      return { ...recorded, next: this.#claimNextRun(transaction, lease, recorded.run) };
    }, REPEATABLE);
    this.#scheduler.onRunFinished(batch.run);
    this.#logHealthChange(claimed.bot, batch.run);
    if (batch.updates.length > 0) {
      this.#options.onBatch?.(batch.inboxIds);
      await this.#hooks.add(batch, claimed.plan);
    }
    return next;
  }

  async #requestBatch(claimed: ClaimedRun, guard: LeaseGuard, signal: AbortSignal): Promise<RunOutcome> {
    try {
      checkPlanBounds(claimed.plan);
      if (claimed.plan.hookNames?.length) (await this.#deps.getHooks()).select(claimed.plan.hookNames);
    } catch (error) {
      return { kind: 'misconfigured', reason: `Schedule "${claimed.plan.name}" cannot run. ${getErrorMessage(error)}` };
    }
    const outcome = await fetchBatch(this.#deps.getTelegramClient(), claimed, { signal, sendGuard: guard.isHeld });
    return signal.aborted && 'reason' in outcome ? { kind: 'cancelled' } : outcome;
  }

  #claimNextRun(transaction: Transaction, lease: Lease, previous?: PollRun): ClaimedRun | undefined {
    const { store, owner, clock } = this.#deps;
    const bot = getBotState(this.#deps, this.#botId);
    const active = selectActiveSchedules(store.polling.schedules.list());
    const scheduled = this.#options.signal?.aborted ? undefined : this.#scheduler.next(bot, active, previous);
    if (!scheduled) {
      transaction.leases.release(lease);
      return undefined;
    }
    // After a failure, an open long poll does not show that polling works. A zero timeout detects recovery immediately.
    const isRecovering = bot.failures > 0 || bot.pause !== null || findGapStart(bot, clock.now()) !== undefined;
    const plan = isRecovering ? { ...scheduled, timeoutSeconds: 0 } : scheduled;
    const run = transaction.polling.beginRun(
      lease,
      { botId: this.#botId, schedule: plan.name, owner },
      plan.timeoutSeconds > 0,
    );
    return { run, plan, bot, filter: computeAllowedUpdates(active) };
  }

  /** Logs the start and the end of an outage, and not each failed attempt. */
  #logHealthChange(before: BotState, run: PollRun): void {
    const { log } = this.#deps;
    if (run.error && run.error !== before.lastError) log.warn({ status: run.status }, `Polling: ${run.error}`);
    else if (run.status === 'succeeded' && before.lastError) log.info('Polling has recovered');
  }
}
