import { STATUS_CODES } from 'node:http';
import type { ResponseFormat } from '../core/fake-server.ts';
import { type FakeResponse, RequestRejection } from '../core/http-messages.ts';
import { ceilToSeconds, type RateLimitState } from '../core/quota.ts';

const ERROR_NAMES: Record<number, string> = {
  400: 'InvalidRequest',
  401: 'AuthenticationRequired',
  502: 'UpstreamFailure',
  503: 'NotEnoughResources',
};

/** An XRPC error. */
export const createRejection = (status: number, error: string, message: string): RequestRejection =>
  new RequestRejection({ status, body: { error, message } });

/** The error for a request that violates a lexicon. */
export const createInvalidRequest = (message: string): RequestRejection =>
  createRejection(400, 'InvalidRequest', message);

function getRateLimitHeaders({ limit, remaining, resetAt, windowMs }: RateLimitState): Record<string, string> {
  return {
    'ratelimit-limit': String(limit),
    'ratelimit-remaining': String(remaining),
    'ratelimit-reset': String(ceilToSeconds(resetAt)),
    'ratelimit-policy': `${limit};w=${ceilToSeconds(windowMs)}`,
  };
}

/** Bluesky's errors and rate-limit headers. */
export const responseFormat: ResponseFormat = {
  getRateLimitHeaders,
  createErrorResponse(status): FakeResponse {
    const message = STATUS_CODES[status] ?? 'Error';
    return { status, body: { error: ERROR_NAMES[status] ?? message.replaceAll(' ', ''), message } };
  },
  createRateLimitResponse: (rateLimit, now) => ({
    status: 429,
    body: { error: 'RateLimitExceeded', message: 'Rate Limit Exceeded' },
    headers: { ...getRateLimitHeaders(rateLimit), 'retry-after': String(ceilToSeconds(rateLimit.resetAt - now)) },
  }),
};
