import { redactSecrets, SECOND, toIsoTime, UserError } from '@tgmirror/base';
import { getHeader, type HttpFailure, type HttpResult, parseResponseJson } from '@tgmirror/http';

/** Telegram rejected the call, which had no effect. */
export interface TelegramRejection {
  kind: 'refused';
  code: number;
  description: string;
  /** The id of the supergroup to which the target group was upgraded. */
  migratedTo?: number;
}

export type TelegramFailure = TelegramRejection | { kind: 'wait'; retryAt: number } | HttpFailure;

/** The outcome of a Bot API call. After `unknown`, the call may have taken effect. */
export type TelegramOutcome<T> = { kind: 'ok'; result: T } | TelegramFailure;

interface Envelope<T> {
  ok?: boolean;
  result?: T;
  error_code?: number;
  description?: string;
  parameters?: { retry_after?: number; migrate_to_chat_id?: number };
}

const DEFAULT_RETRY_AFTER_SECONDS = 5;

/** Parses the Bot API's response envelope. A response without one comes from a proxy or an incorrect `api_url`. */
export function toTelegramOutcome<T>(httpResult: HttpResult, now: number): TelegramOutcome<T> {
  if (httpResult.kind !== 'response') return httpResult;
  const { ok, result, error_code, description, parameters } = (parseResponseJson(httpResult) ?? {}) as Envelope<T>;
  if (ok === true && result !== undefined) return { kind: 'ok', result };

  const code = error_code ?? httpResult.status;
  if (code === 429) {
    const seconds = Number(parameters?.retry_after ?? getHeader(httpResult, 'retry-after'));
    return { kind: 'wait', retryAt: now + (seconds >= 0 ? seconds : DEFAULT_RETRY_AFTER_SECONDS) * SECOND };
  }
  const redactedDescription = redactSecrets(String(description ?? 'not a Bot API response'));
  if (code < 300 || code >= 500) return { kind: 'unknown', reason: `HTTP ${code}, ${redactedDescription}` };
  if (ok !== false) return { kind: 'not-sent', reason: `HTTP ${code}, ${redactedDescription}; check telegram.api_url` };
  return { kind: 'refused', code, description: redactedDescription, migratedTo: parameters?.migrate_to_chat_id };
}

/** Whether Telegram rejected the bot token. The status is 401 for an unknown token and 404 for a malformed one. */
export const isInvalidTokenFailure = (failure: TelegramFailure): boolean =>
  failure.kind === 'refused' && (failure.code === 401 || failure.code === 404);

/** Whether Telegram rejected the call with a description that matches `pattern`. */
export const isRejectedWith = (outcome: TelegramOutcome<unknown>, pattern: RegExp): boolean =>
  outcome.kind === 'refused' && pattern.test(outcome.description);

/** Whether the server rejected the call because of a recent `logOut`. */
export const isLoggedOut = (outcome: TelegramOutcome<unknown>): boolean => isRejectedWith(outcome, /^Logged out/);

/** Returns a user-facing sentence without a final period. */
export function describeTelegramFailure(failure: TelegramFailure): string {
  switch (failure.kind) {
    case 'refused':
      return `Telegram rejected the request: ${failure.description}`;
    case 'wait':
      return `Telegram's rate limit applies until ${toIsoTime(failure.retryAt)}`;
    case 'not-sent':
      return `Telegram is unreachable (${failure.reason})`;
    case 'unknown':
      return `Telegram sent no valid response (${failure.reason})`;
  }
}

/** Returns the result of a successful call. Otherwise throws a UserError with the matching code and a fix. */
export function unwrapTelegramOutcome<T>(outcome: TelegramOutcome<T>): T {
  if (outcome.kind === 'ok') return outcome.result;
  const reason = describeTelegramFailure(outcome);
  switch (outcome.kind) {
    case 'wait':
      throw new UserError('rate_limited', `${reason}.`, { retry_at: toIsoTime(outcome.retryAt) });
    case 'not-sent':
      throw new UserError('unavailable', `${reason}. Nothing was sent; it is safe to retry.`);
    case 'unknown':
      throw new UserError(
        'unknown_outcome',
        `${reason}. The request may have taken effect: check in Telegram before you retry it.`,
      );
    case 'refused':
      throw new UserError(
        isInvalidTokenFailure(outcome) ? 'config' : 'refused',
        `${reason}.${getRejectionAdvice(outcome)}`,
        {
          telegram_code: outcome.code,
          migrate_to_chat_id: outcome.migratedTo,
        },
      );
  }
}

function getRejectionAdvice(rejection: TelegramRejection): string {
  if (isInvalidTokenFailure(rejection)) return ' Set telegram.token to the token that @BotFather shows.';
  if (isLoggedOut(rejection)) return ' Set telegram.api_url to the server that the bot moved to, or wait 10 minutes.';
  if (rejection.migratedTo) {
    return ` The chat is now the supergroup ${rejection.migratedTo}, where the group's message ids are not valid.`;
  }
  if (rejection.code === 403 || /chat not found|rights/i.test(rejection.description)) {
    return ' Check that the bot is in the chat and has permission for this action.';
  }
  return '';
}
