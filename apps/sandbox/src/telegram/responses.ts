import { STATUS_CODES } from 'node:http';
import type { ResponseFormat } from '../core/fake-server.ts';
import { RequestRejection } from '../core/http-messages.ts';
import { ceilToSeconds } from '../core/quota.ts';

/** A Bot API error. Its description is the status's name, followed by the cause if there is one. */
export function createRejection(status: number, cause?: string, parameters?: object): RequestRejection {
  const description = cause ? `${STATUS_CODES[status]}: ${cause}` : STATUS_CODES[status];
  return new RequestRejection({ status, body: { ok: false, error_code: status, description, parameters } });
}

/** Creates a 400 error. */
export const createBadRequest = (cause: string): RequestRejection => createRejection(400, cause);

/** Unlike other errors, its description lacks the status's name. */
export const createLoggedOutRejection = (): RequestRejection =>
  new RequestRejection({ status: 400, body: { ok: false, error_code: 400, description: 'Logged out' } });

/** Telegram's errors. Only a 429 response has a rate-limit header. */
export const responseFormat: ResponseFormat = {
  getRateLimitHeaders: () => ({}),
  createErrorResponse: (status) =>
    createRejection(status, status === 409 ? 'terminated by other getUpdates request' : undefined).response,
  createRateLimitResponse({ resetAt }, now) {
    const retry_after = ceilToSeconds(resetAt - now);
    const description = `Too Many Requests: retry after ${retry_after}`;
    const body = { ok: false, error_code: 429, description, parameters: { retry_after } };
    return { status: 429, body, headers: { 'retry-after': String(retry_after) } };
  },
};
