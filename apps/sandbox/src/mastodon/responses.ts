import { STATUS_CODES } from 'node:http';
import type { ResponseFormat } from '../core/fake-server.ts';
import { RequestRejection } from '../core/http-messages.ts';
import type { RateLimitState } from '../core/quota.ts';

const ERROR_TEXTS: Record<number, string> = {
  401: 'The access token is invalid',
  403: 'This action is outside the authorized scopes',
  404: 'Record not found',
};

/** Creates an error response. `error` defaults to Mastodon's message for `status`. */
export const createRejection = (
  status: number,
  error = ERROR_TEXTS[status] ?? STATUS_CODES[status],
): RequestRejection => new RequestRejection({ status, body: { error } });

/** Creates a 422 validation error. */
export const createUnprocessable = (error: string): RequestRejection => createRejection(422, error);

function getRateLimitHeaders({ limit, remaining, resetAt }: RateLimitState): Record<string, string> {
  return {
    'x-ratelimit-limit': String(limit),
    'x-ratelimit-remaining': String(remaining),
    'x-ratelimit-reset': new Date(resetAt).toISOString().replace('Z', '000Z'),
  };
}

/** Mastodon's errors and rate-limit headers. */
export const responseFormat: ResponseFormat = {
  getRateLimitHeaders,
  createErrorResponse: (status) => createRejection(status).response,
  createRateLimitResponse: (rateLimit) => ({
    ...createRejection(429, 'Too many requests').response,
    headers: getRateLimitHeaders(rateLimit),
  }),
};
