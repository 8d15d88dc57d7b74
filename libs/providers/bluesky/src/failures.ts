import { type Clock, SECOND } from '@tgmirror/base';
import { getHeader, type HttpResponse, type HttpResult, isSuccessResponse } from '@tgmirror/http';
import { createRateLimitFailure, type Failure, parseResponseBody, sanitizeServerMessage } from '@tgmirror/provider-sdk';
import * as z from 'zod';

const xrpcErrorSchema = z.object({ error: z.string().optional(), message: z.string().optional() });

/** The operator's fix for each error that blocks the whole account. */
const ADVICE_BY_ERROR = new Map([
  ['AuthenticationRequired', "check the account's identifier and app password"],
  ['AuthFactorTokenRequired', "use an app password instead of the account's main one"],
  ['InvalidToken', 'create a new app password'],
  ['AccountTakedown', 'the account is suspended; appeal in the Bluesky app'],
  ['AccountDeactivated', 'reactivate the account in the Bluesky app'],
]);

/** The XRPC error name, such as `InvalidSwap`, which is more specific than the HTTP status. */
export function getErrorName(result: HttpResult): string | undefined {
  if (result.kind !== 'response' || isSuccessResponse(result) || result.status >= 500) return undefined;
  return parseResponseBody(result, xrpcErrorSchema).data?.error;
}

/** Classifies a 3xx or 4xx response. */
export function classifyRejection(response: HttpResponse, clock: Clock): Failure {
  const { status } = response;
  const { error = `HTTP ${status}`, message } = parseResponseBody(response, xrpcErrorSchema).data ?? {};
  const summary = `Bluesky returned ${sanitizeServerMessage(message ? `${error}: ${message}` : error)}`;
  const advice = ADVICE_BY_ERROR.get(error) ?? getAdviceForStatus(status);
  if (status === 429 || error === 'RateLimitExceeded') {
    const resetAt = Number(getHeader(response, 'ratelimit-reset')) * SECOND;
    return createRateLimitFailure(response, "Bluesky's rate limit was reached", resetAt, clock.now());
  }
  if (advice) return { kind: 'operator', reason: `${summary} (${advice})` };
  if (status === 408 || error === 'ExpiredToken') return { kind: 'not-sent', reason: summary };
  if (error === 'BlobNotFound') return { kind: 'refused', reason: summary, cause: 'stale-media' };
  return { kind: 'refused', reason: summary };
}

function getAdviceForStatus(status: number): string | undefined {
  if (status === 401 || status === 403) return 'check that the app password may post to this account';
  if (status < 400 || status === 404 || status === 405) return "check that the account's url is its Bluesky server";
  return undefined;
}
