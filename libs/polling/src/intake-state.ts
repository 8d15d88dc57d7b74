import { DAY, MINUTE, toIsoTime } from '@tgmirror/base';
import type { BotState } from '@tgmirror/store';
import { parseBotId } from '@tgmirror/telegram';
import * as z from 'zod';
import { describeFullInbox, isInboxFull } from './back-pressure.ts';
import { findGapStart } from './bot-health.ts';
import type { PollingDeps } from './deps.ts';
import { selectActiveSchedules } from './plan.ts';
import { getBotState } from './record-run.ts';

const FAILURE_THRESHOLD = 3;
const OVERDUE_MS = 5 * MINUTE;
const GAP_REPORT_WINDOW_MS = 7 * DAY;

export const intakeStateSchema = z.object({
  mode: z.enum(['poll', 'webhook', 'external']),
  ok: z.boolean(),
  problem: z.string().nullable().describe('Why `ok` is false, and the fix'),
  paused: z.enum(['webhook', 'conflict', 'token']).nullable(),
  polling: z.boolean().describe('Whether any process is polling now'),
  last_poll_at: z.iso.datetime().nullable().describe('The last successful poll or webhook delivery'),
  retry_at: z.iso.datetime().nullable(),
  gap: z
    .object({ from: z.iso.datetime(), to: z.iso.datetime().nullable(), message: z.string() })
    .nullable()
    .describe('A period of over 24 hours without a poll that continues (`to` is null) or ended in the last week'),
  totals: z
    .object({ runs: z.int(), failed_runs: z.int(), updates: z.int() })
    .describe('The totals since the database was created'),
});

export type IntakeState = z.output<typeof intakeStateSchema>;

/** Reads the state for status, readiness, metrics and alerts. Writes nothing, and sends no request. */
export function getIntakeState(deps: PollingDeps): IntakeState {
  const { intake: mode, token } = deps.config.telegram;
  const bot = getBotState(deps, token ? parseBotId(token) : 0);
  const isPollMode = mode === 'poll';
  const polling = deps.store.polling.isBeingPolled(bot.botId);
  const backPressure = mode !== 'external' && isInboxFull(deps) ? describeFullInbox(deps) : null;
  const problem = (isPollMode ? describePollingProblem(deps, bot, polling) : null) ?? backPressure;
  const retryAt = Math.max(bot.retryAt, bot.limitedUntil);
  return {
    mode,
    ok: problem === null,
    problem,
    paused: isPollMode ? bot.pause : null,
    polling,
    last_poll_at: bot.lastSuccessAt === null ? null : toIsoTime(bot.lastSuccessAt),
    retry_at: isPollMode && retryAt > deps.clock.now() ? toIsoTime(retryAt) : null,
    gap: isPollMode ? findRecentGap(deps, bot) : null,
    totals: { runs: bot.totalRuns, failed_runs: bot.totalFailures, updates: bot.totalUpdates },
  };
}

function describePollingProblem(deps: PollingDeps, bot: BotState, polling: boolean): string | null {
  const { config, store, clock } = deps;
  if (!config.telegram.token) {
    return config.routes.length > 0 ? 'There is no bot token, so nothing is polled. Set telegram.token.' : null;
  }
  if (bot.pause) return bot.pauseReason;
  if (bot.failures >= FAILURE_THRESHOLD) return `The last ${bot.failures} polls failed. ${bot.lastError}`;
  const [next] = selectActiveSchedules(store.polling.schedules.list());
  if (!next) return 'Every schedule is disabled, so nothing is polled. Enable one with `tgmirror schedules enable`.';
  if (polling || isInboxFull(deps)) return null;
  if (store.pausedQueues.list().includes('poll'))
    return 'Nothing is polled, because the queue poll is paused in BullMQ.';
  if (bot.lastSuccessAt === null) return null;
  const dueAt = Math.max(next.nextRunAt, bot.lastSuccessAt, bot.retryAt, bot.limitedUntil);
  if (clock.now() - dueAt < OVERDUE_MS) return null;
  return `Nothing has polled since ${toIsoTime(bot.lastSuccessAt)}. Start \`tgmirror run\`, or a worker with the poll role.`;
}

function findRecentGap({ store, clock }: PollingDeps, bot: BotState): IntakeState['gap'] {
  const since = findGapStart(bot, clock.now());
  if (since !== undefined) return describeGap(toIsoTime(since), null);
  const last = store.polling.bots.findLastGap(bot.botId);
  if (!last || clock.now() - last.endedAt > GAP_REPORT_WINDOW_MS) return null;
  return describeGap(toIsoTime(last.startedAt), toIsoTime(last.endedAt));
}

function describeGap(from: string, to: string | null): IntakeState['gap'] {
  const message =
    `Nothing was polled from ${from} to ${to ?? 'now'}, and Telegram keeps updates for 24 hours only. ` +
    'To recover missed posts, `import` an export of the chat and `backfill` them.';
  return { from, to, message };
}
