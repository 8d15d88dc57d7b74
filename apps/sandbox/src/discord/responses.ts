import { STATUS_CODES } from 'node:http';
import type { ResponseFormat } from '../core/fake-server.ts';
import { type FakeResponse, RequestRejection } from '../core/http-messages.ts';
import { ceilToSeconds, type RateLimitState } from '../core/quota.ts';

/** The HTTP status, JSON code and message of each error. */
const ERRORS = {
  unknownChannel: [400, 10003, 'Unknown Channel'],
  unknownMessage: [404, 10008, 'Unknown Message'],
  unknownWebhook: [404, 10015, 'Unknown Webhook'],
  tooLarge: [413, 40005, 'Request entity too large'],
  userAgent: [403, 40333, 'internal network error'],
  emptyMessage: [400, 50006, 'Cannot send an empty message'],
  invalidToken: [401, 50027, 'Invalid Webhook Token'],
  invalidForm: [400, 50035, 'Invalid Form Body'],
  threadRequired: [400, 220001, 'Webhooks posted to forum channels must have a thread_name or thread_id'],
} as const;

/** `detail` describes the invalid field of a form. */
export function createRejection(name: keyof typeof ERRORS, detail?: string): RequestRejection {
  const [status, code, message] = ERRORS[name];
  const errors = detail === undefined ? undefined : { _errors: [{ code: 'BASE_TYPE_INVALID', message: detail }] };
  return new RequestRejection({ status, body: { message, code, errors } });
}

function getRateLimitHeaders({ limit, remaining, resetAt }: RateLimitState, now: number): Record<string, string> {
  return {
    'x-ratelimit-limit': String(limit),
    'x-ratelimit-remaining': String(remaining),
    'x-ratelimit-reset': String(resetAt / 1000),
    'x-ratelimit-reset-after': ((resetAt - now) / 1000).toFixed(3),
  };
}

export const createResponseFormat = (getNow: () => number): ResponseFormat => ({
  createErrorResponse: (status) => ({ status, body: { message: `${status}: ${STATUS_CODES[status]}`, code: 0 } }),
  createRateLimitResponse: (rateLimit, now): FakeResponse => ({
    status: 429,
    body: {
      message: 'You are being rate limited.',
      retry_after: (rateLimit.resetAt - now) / 1000,
      global: false,
      code: 0,
    },
    headers: {
      ...getRateLimitHeaders(rateLimit, now),
      'retry-after': String(ceilToSeconds(rateLimit.resetAt - now)),
      'x-ratelimit-scope': 'user',
    },
  }),
  getRateLimitHeaders: (rateLimit) => getRateLimitHeaders(rateLimit, getNow()),
});
