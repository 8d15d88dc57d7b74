import { SECOND, toIsoTime } from '@tgmirror/base';
import type { BotState, PollRun, PollRunResult, Transaction } from '@tgmirror/store';
import type { TelegramFailure, TelegramOutcome, Update } from '@tgmirror/telegram';
import {
  applyPollFailure,
  clearStaleTokenPause,
  findGapStart,
  HEALTHY_BOT_STATE,
  hashBotCredentials,
} from './bot-health.ts';
import type { PollingDeps } from './deps.ts';
import type { PollPlan } from './plan.ts';

const MISCONFIGURED_RETRY_MS = 30 * SECOND;
const GAP_WARNING = 'Nothing was polled for over 24 hours: Telegram may have dropped updates';

export type RunOutcome = TelegramOutcome<Update[]> | { kind: 'cancelled' } | { kind: 'misconfigured'; reason: string };

/** A finished run, with the batch that it stored. */
export interface RecordedRun {
  run: PollRun;
  updates: Update[];
  inboxIds: number[];
}

/** The stored state of the bot, without a `token` pause that was recorded for other credentials. */
export function getBotState({ store, config }: PollingDeps, botId: number): BotState {
  return clearStaleTokenPause(store.polling.bots.getState(botId), hashBotCredentials(config));
}

/**
 * Stores the run's batch, status and resulting bot state. The caller must have checked the bot's lease in the same
 * transaction. The offset advances only here.
 */
export function recordRun(
  transaction: Transaction,
  deps: PollingDeps,
  run: PollRun,
  plan: PollPlan,
  outcome: RunOutcome,
): RecordedRun {
  const { polling, telegram } = transaction;
  const updates = outcome.kind === 'ok' ? outcome.result : [];
  const inboxIds = telegram.inbox.add(updates, { botId: run.botId, source: plan.source, mirror: { via: 'poll' } });
  const bot = applyRunOutcome(transaction, deps, run, plan, outcome);
  const status = getRunStatus(outcome, bot);
  const failed = status !== 'succeeded' && status !== 'cancelled';
  polling.bots.save({
    ...bot,
    totalRuns: bot.totalRuns + 1,
    totalFailures: bot.totalFailures + Number(failed),
    totalUpdates: bot.totalUpdates + updates.length,
  });
  const result = { status, updates: updates.length, error: failed ? bot.lastError : null };
  return { run: polling.endRun(run, result), updates, inboxIds };
}

function applyRunOutcome(
  transaction: Transaction,
  deps: PollingDeps,
  run: PollRun,
  plan: PollPlan,
  outcome: RunOutcome,
): BotState {
  const bot = getBotState(deps, run.botId);
  const now = deps.clock.now();
  switch (outcome.kind) {
    case 'ok':
      return applyPollSuccess(transaction, deps, bot, run, plan, outcome.result);
    case 'cancelled':
      return bot;
    case 'misconfigured':
      // Only this schedule is postponed, so the bot's other schedules continue.
      if (plan.name) transaction.polling.schedules.postpone(plan.name, now + MISCONFIGURED_RETRY_MS);
      return { ...bot, failures: bot.failures + 1, lastError: outcome.reason };
    default:
      return applyPollFailure(bot, outcome satisfies TelegramFailure, hashBotCredentials(deps.config), now);
  }
}

function applyPollSuccess(
  transaction: Transaction,
  { clock, log }: PollingDeps,
  bot: BotState,
  run: PollRun,
  plan: PollPlan,
  batch: Update[],
): BotState {
  const now = clock.now();
  const last = batch.at(-1);
  const gapStartedAt = findGapStart(bot, now);
  if (gapStartedAt !== undefined) {
    transaction.polling.bots.addGap({ botId: bot.botId, startedAt: gapStartedAt, endedAt: now });
    transaction.onTransactionEnd({ committed: () => log.warn({ since: toIsoTime(gapStartedAt) }, GAP_WARNING) });
  }
  if (plan.name) transaction.polling.schedules.complete(plan.name, now);
  return {
    ...bot,
    ...HEALTHY_BOT_STATE,
    lastSuccessAt: now,
    offset: last ? last.update_id + 1 : bot.offset,
    drainedAt: batch.length < plan.limit ? transaction.polling.computeDrainedAt(run) : bot.drainedAt,
  };
}

function getRunStatus(outcome: RunOutcome, bot: BotState): PollRunResult['status'] {
  if (outcome.kind === 'ok') return 'succeeded';
  if (outcome.kind === 'cancelled') return 'cancelled';
  if (outcome.kind === 'wait') return 'rate_limited';
  return bot.pause ? 'paused' : 'failed';
}
