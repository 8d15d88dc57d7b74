import { toIsoTime, UserError } from '@tgmirror/base';
import {
  getBotState,
  getIntakeState,
  HEALTHY_BOT_STATE,
  Poller,
  type PollOptions,
  type PollScheduler,
  pollDueSchedules,
  requiresOperator,
} from '@tgmirror/polling';
import type { BotState, PollRun } from '@tgmirror/store';
import type { OperationContext } from '../context.ts';
import type { OperationResult, ParsedInput } from '../contracts/index.ts';
import type { RunView } from '../contracts/polling.ts';
import { startRoutes } from '../mirroring/route-usernames.ts';
import { toRunView } from './views.ts';

export async function pollOnce(context: OperationContext, input: ParsedInput<'poll'>): Promise<RunView> {
  const { timeout_seconds: timeoutSeconds = 0, hook_names: hookNames = null, limit, source } = input;
  requirePollIntake(context);
  if (hookNames) (await context.getHooks()).select(hookNames);

  const runs: PollRun[] = [];
  const scheduler: PollScheduler = {
    next: (bot, _, previous) =>
      previous || requiresOperator(bot) || bot.limitedUntil > context.clock.now()
        ? undefined
        : { name: null, timeoutSeconds, limit, hookNames, source },
    onRunFinished: (run) => runs.push(run),
  };
  await pollAndIngest(context, (options) => new Poller(context, scheduler, options).pollWhileScheduled());
  const [run] = toRunViewsOrThrow(context, runs);
  if (run) return run;
  throw new UserError('conflict', 'Another tgmirror process is polling this bot, and ingests its updates.');
}

export async function runDueSchedules(context: OperationContext): Promise<RunView[]> {
  requirePollIntake(context);
  return toRunViewsOrThrow(context, await pollAndIngest(context, (options) => pollDueSchedules(context, options)));
}

export async function resumeIntake(context: OperationContext): Promise<OperationResult<'intake.resume'>> {
  const { store } = context;
  requirePollIntake(context);
  await store.write(({ polling }) =>
    polling.bots.save({ ...getOwnBotState(context), ...HEALTHY_BOT_STATE, conflicts: 0 }),
  );
  return getIntakeState(context);
}

const getOwnBotState = (context: OperationContext): BotState => getBotState(context, context.getTelegramClient().botId);

function requirePollIntake(context: OperationContext): void {
  const { intake } = context.config.telegram;
  if (intake === 'poll') return;
  const recipient = intake === 'webhook' ? 'the webhook' : 'the program that runs this bot';
  throw new UserError(
    'conflict',
    `telegram.intake is "${intake}", so updates go to ${recipient}. To poll, set it to "poll".`,
  );
}

/** Runs `poll`, and projects each of its batches before resolving, so that no worker is required. */
async function pollAndIngest<T>(context: OperationContext, poll: (options: PollOptions) => Promise<T>): Promise<T> {
  const { ingester } = context;
  const batches: number[][] = [];
  await startRoutes(context);
  const result = await poll({ onBatch: (inboxIds) => batches.push(inboxIds) });
  await ingester.drain();
  await ingester.waitUntilProcessed(batches.flat());
  return result;
}

/** Throws if one of `runs` failed, or if there is none because polling is paused or rate-limited. */
function toRunViewsOrThrow(context: OperationContext, runs: PollRun[]): RunView[] {
  const bot = getOwnBotState(context);
  const views = runs.map(toRunView);
  const error = runs.find((run) => run.error)?.error;
  if (runs.length > 0 && !error) return views;
  if (bot.pauseReason) throw new UserError('conflict', `Polling is paused. ${bot.pauseReason}`, { runs: views });
  if (bot.limitedUntil > context.clock.now()) {
    const retryAt = toIsoTime(bot.limitedUntil);
    throw new UserError('rate_limited', `Telegram has rate-limited polling until ${retryAt}.`, {
      retry_at: retryAt,
      runs: views,
    });
  }
  if (error) throw new UserError('unavailable', error, { runs: views });
  return views;
}
