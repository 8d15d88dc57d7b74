import type { BotState, PollRun, PollSchedule } from '@tgmirror/store';
import { parseBotId } from '@tgmirror/telegram';
import { isInboxFull } from './back-pressure.ts';
import { canPoll } from './bot-health.ts';
import type { PollingDeps } from './deps.ts';
import { BUILT_IN_SCHEDULE, selectActiveSchedules } from './plan.ts';
import { Poller, type PollOptions, type PollScheduler } from './poller.ts';
import { getBotState } from './record-run.ts';

const MIN_LONG_POLL_MS = 500;

function selectDueSchedules(deps: PollingDeps, bot: BotState, active: PollSchedule[]): PollSchedule[] {
  const now = deps.clock.now();
  return canPoll(bot, now) && !isInboxFull(deps) ? active.filter((schedule) => schedule.nextRunAt <= now) : [];
}

/** Whether a schedule is due, the bot is not paused, the inbox is not full, and no process is polling it. Writes nothing. */
export function isPollDue(deps: PollingDeps): boolean {
  const { config, store } = deps;
  if (config.telegram.intake !== 'poll' || !config.telegram.token) return false;
  const botId = parseBotId(config.telegram.token);
  if (store.polling.isBeingPolled(botId)) return false;
  return (
    selectDueSchedules(deps, getBotState(deps, botId), selectActiveSchedules(store.polling.schedules.list())).length > 0
  );
}

/** Runs each due schedule once, or none if another process is polling. */
export async function pollDueSchedules(deps: PollingDeps, options: PollOptions = {}): Promise<PollRun[]> {
  const runs: PollRun[] = [];
  const scheduler: PollScheduler = {
    next(bot, active, previous) {
      const finishedNames = [...runs, previous].map((run) => run?.schedule);
      const due = selectDueSchedules(deps, bot, active).find(({ name }) => !finishedNames.includes(name));
      // A single pass does not wait for the built-in schedule's long poll, which the user has not configured.
      return due === BUILT_IN_SCHEDULE ? { ...due, timeoutSeconds: 0 } : due;
    },
    onRunFinished: (run) => runs.push(run),
  };
  if (isPollDue(deps)) await new Poller(deps, scheduler, options).pollWhileScheduled();
  return runs;
}

/** Repeats runs until none is due, another process is polling, or `options.signal` aborts. */
export async function runPollLoop(
  deps: PollingDeps,
  options: PollOptions = {},
): Promise<{ runs: number; updates: number }> {
  const totals = { runs: 0, updates: 0 };
  const idleRunIds = new Set<number>();
  const scheduler: PollScheduler = {
    next(bot, active, previous) {
      const now = deps.clock.now();
      const wasIdle = previous?.updates === 0 && Math.abs(now - previous.startedAt) < MIN_LONG_POLL_MS;
      if (wasIdle) idleRunIds.add(previous.id);
      else idleRunIds.clear();
      // Short polls of an idle bot would busy-loop. Stop after each schedule has run; the next sweep restarts the loop.
      return idleRunIds.size > active.length ? undefined : selectDueSchedules(deps, bot, active)[0];
    },
    onRunFinished(run) {
      totals.runs += 1;
      totals.updates += run.updates;
    },
  };
  if (isPollDue(deps)) await new Poller(deps, scheduler, options).pollWhileScheduled();
  return totals;
}
