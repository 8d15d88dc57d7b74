import { computeBackoffMs, computeDigest, DAY, MINUTE, SECOND } from '@tgmirror/base';
import type { Config } from '@tgmirror/config';
import type { BotState } from '@tgmirror/store';
import { describeTelegramFailure, isInvalidTokenFailure, type TelegramFailure } from '@tgmirror/telegram';

/** A restart or a one-off `getUpdates` causes an isolated 409. This many in sequence indicate another poller. */
const CONFLICTS_TO_PAUSE = 3;
const CONFLICT_WINDOW_MS = 5 * MINUTE;
const WEBHOOK_CHECK_INTERVAL_MS = 30 * SECOND;

const PAUSE_REASONS = {
  webhook:
    'The bot has a webhook, so Telegram rejects polls. If another program uses this bot, set telegram.intake to ' +
    '"external"; otherwise remove the webhook, and polling resumes automatically.',
  conflict:
    'Another program is polling this bot. Stop it and run `tgmirror intake resume`, or give tgmirror a bot of its ' +
    'own, or set telegram.intake to "external".',
  token: 'Telegram rejects the bot token. Set telegram.token to the one that @BotFather shows, and restart.',
};

/** The fields that a successful poll resets. `limitedUntil`, which a 429 sets, is not among them. */
export const HEALTHY_BOT_STATE = {
  failures: 0,
  retryAt: 0,
  lastError: null,
  pause: null,
  pauseReason: null,
  rejectedCredentials: null,
} as const satisfies Partial<BotState>;

/** A digest that detects changed credentials without storing them. */
export const hashBotCredentials = ({ telegram }: Config): string => computeDigest([telegram.token, telegram.api_url]);

/** Clears a `token` pause that was recorded for other credentials than `credentialsHash`. */
export function clearStaleTokenPause(state: BotState, credentialsHash: string): BotState {
  return state.pause === 'token' && state.rejectedCredentials !== credentialsHash
    ? { ...state, ...HEALTHY_BOT_STATE }
    : state;
}

/** Whether only the operator can end the pause. A `webhook` pause is rechecked periodically. */
export const requiresOperator = ({ pause }: BotState): boolean => pause === 'conflict' || pause === 'token';

export function canPoll(state: BotState, now: number): boolean {
  return !requiresOperator(state) && now >= Math.max(state.retryAt, state.limitedUntil);
}

/** The time of the last successful poll, if it is older than the 24 hours for which Telegram keeps updates. */
export function findGapStart({ lastSuccessAt }: BotState, now: number): number | undefined {
  return lastSuccessAt !== null && now - lastSuccessAt > DAY ? lastSuccessAt : undefined;
}

/** Returns the state after `failure`: a rate limit, a backoff or a pause. */
export function applyPollFailure(
  state: BotState,
  failure: TelegramFailure,
  credentialsHash: string,
  now: number,
): BotState {
  const failed = { ...state, lastError: `${describeTelegramFailure(failure)}.` };
  if (failure.kind === 'wait') return { ...failed, limitedUntil: failure.retryAt };
  if (isInvalidTokenFailure(failure)) return { ...pauseBot(state, 'token'), rejectedCredentials: credentialsHash };
  if (failure.kind !== 'refused' || failure.code !== 409) {
    return { ...failed, failures: state.failures + 1, retryAt: now + computeBackoffMs(state.failures + 1) };
  }
  if (/webhook/i.test(failure.description))
    return { ...pauseBot(state, 'webhook'), retryAt: now + WEBHOOK_CHECK_INTERVAL_MS };

  // A success does not reset the count, because two pollers of a busy bot both succeed much of the time.
  const conflicts = now - state.lastConflictAt < CONFLICT_WINDOW_MS ? state.conflicts + 1 : 1;
  const conflicted = { ...failed, conflicts, lastConflictAt: now, retryAt: now + computeBackoffMs(conflicts) };
  return conflicts >= CONFLICTS_TO_PAUSE ? pauseBot(conflicted, 'conflict') : conflicted;
}

function pauseBot(state: BotState, pause: keyof typeof PAUSE_REASONS): BotState {
  return { ...state, pause, pauseReason: PAUSE_REASONS[pause], lastError: PAUSE_REASONS[pause] };
}
