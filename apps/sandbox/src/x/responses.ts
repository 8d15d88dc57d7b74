import { STATUS_CODES } from 'node:http';
import type { ResponseFormat } from '../core/fake-server.ts';
import { RequestRejection } from '../core/http-messages.ts';
import { ceilToSeconds, type RateLimitState } from '../core/quota.ts';

const PROBLEM_TYPE_BASE_URL = 'https://api.x.com/2/problems';

/** Creates an RFC 7807 problem response. */
export function createRejection(
  status: number,
  detail = STATUS_CODES[status],
  type?: string,
  extensions?: object,
): RequestRejection {
  const body = {
    title: STATUS_CODES[status],
    type: type ? `${PROBLEM_TYPE_BASE_URL}/${type}` : 'about:blank',
    status,
    detail,
  };
  return new RequestRejection({ status, body: { ...body, ...extensions } });
}

/** The 400 for a bad parameter. Its cause is in `errors`, not in `detail`. */
export function createInvalidRequest(message: string): RequestRejection {
  const detail = 'One or more parameters to your request was invalid.';
  const body = {
    errors: [{ message }],
    title: 'Invalid Request',
    detail,
    type: `${PROBLEM_TYPE_BASE_URL}/invalid-request`,
  };
  return new RequestRejection({ status: 400, body });
}

/** The 402 for an empty balance. */
export function createCreditsDepleted(): RequestRejection {
  const detail = 'Your enrolled account does not have any credits to fulfill this request.';
  return new RequestRejection({
    status: 402,
    body: { title: 'CreditsDepleted', detail, type: `${PROBLEM_TYPE_BASE_URL}/credits` },
  });
}

/** The account-level write limit. As a 429, its headers describe the endpoint's window, which is not exhausted. */
export function rejectOverWriteLimit(status: 403 | 429, now: number): RequestRejection {
  if (status === 403) return createRejection(403, 'Your account is not permitted to access this feature.');
  const headers = getRateLimitHeaders({ limit: 100, remaining: 99, resetAt: now + 900_000, windowMs: 900_000 });
  return new RequestRejection({ ...createRejection(429).response, headers });
}

/** The body of a lookup with no result, which X sends with status 200. */
export function createNotFoundBody(id: string): object {
  const detail = `Could not find the resource with id: [${id}].`;
  return {
    errors: [
      { resource_id: id, title: 'Not Found Error', detail, type: `${PROBLEM_TYPE_BASE_URL}/resource-not-found` },
    ],
  };
}

function getRateLimitHeaders({ limit, remaining, resetAt }: RateLimitState): Record<string, string> {
  return {
    'x-rate-limit-limit': String(limit),
    'x-rate-limit-remaining': String(remaining),
    'x-rate-limit-reset': String(ceilToSeconds(resetAt)),
  };
}

/** X's errors and rate-limit headers. */
export const responseFormat: ResponseFormat = {
  getRateLimitHeaders,
  createErrorResponse: (status) => (status === 402 ? createCreditsDepleted() : createRejection(status)).response,
  createRateLimitResponse: (rateLimit) => ({
    ...createRejection(429).response,
    headers: getRateLimitHeaders(rateLimit),
  }),
};
