import { getHeader, type HttpResponse, type HttpResult } from '@tgmirror/http';
import {
  createRateLimitFailure,
  type Failure,
  type Outcome,
  parseResponseBody,
  sanitizeServerMessage,
} from '@tgmirror/provider-sdk';
import * as z from 'zod';
import { SNAC_NOT_FOUND } from './snac.ts';

const SCOPES = 'read:accounts, read:statuses, write:statuses and write:media';
const NEW_TOKEN_ADVICE = 'Create a token under Preferences > Development on the server, and put it in access_token';

const errorSchema = z.object({ error: z.string() });

/** Classifies a 3xx or 4xx from any endpoint. The cause `gone` requires the server's own error body. */
export function classifyRejection(response: HttpResponse, now: number): Failure {
  const { status } = response;
  const error = parseResponseBody(response, errorSchema).data?.error;
  const summary = error ? `HTTP ${status}: ${sanitizeServerMessage(error)}` : `HTTP ${status}`;
  if (status === 429) {
    const resetAt = Date.parse(getHeader(response, 'x-ratelimit-reset') ?? '');
    return createRateLimitFailure(response, "Mastodon's rate limit is reached", resetAt, now);
  }
  if (status < 400) return createOperatorFailure(`The server redirects (${summary}). Set url to the redirect's target`);
  if (status === 401)
    return createOperatorFailure(`Mastodon does not accept the access token (${summary}). ${NEW_TOKEN_ADVICE}`);
  if (status === 408) return { kind: 'not-sent', reason: `The request did not reach Mastodon in time (${summary})` };
  if (status === 413)
    return { kind: 'refused', reason: `The request is larger than the Mastodon server accepts (${summary})` };
  if (error === undefined && !SNAC_NOT_FOUND.test(response.body.toString())) {
    return createOperatorFailure(
      `The response did not come from Mastodon's API (${summary}). Check url, and any proxy or firewall`,
    );
  }
  if (status === 403) {
    return createOperatorFailure(
      `Mastodon denied the request (${summary}). Check that the account is active and that its token has the scopes ${SCOPES}`,
    );
  }
  if (/requires an authenticated user/i.test(error ?? '')) {
    return createOperatorFailure(
      `The access token belongs to an application, not to an account (${summary}). ${NEW_TOKEN_ADVICE}`,
    );
  }
  return status === 404 || status === 410
    ? {
        kind: 'refused',
        cause: 'gone',
        reason: `Mastodon does not have the status or file; it may have been deleted (${summary})`,
      }
    : { kind: 'refused', reason: `Mastodon rejected the request (${summary})` };
}

export const isGone = (outcome: Outcome<unknown>): boolean => outcome.kind === 'refused' && outcome.cause === 'gone';

export const hasStatus = (result: HttpResult, status: number): boolean =>
  result.kind === 'response' && result.status === status;

/** For reads that every server supports, where a rejection means that the account is misconfigured. */
export function escalateRejection<T>(outcome: Outcome<T>): Outcome<T> {
  return outcome.kind === 'refused'
    ? createOperatorFailure(`${outcome.reason}. Check that url is the account's server`)
    : outcome;
}

const createOperatorFailure = (reason: string): Failure => ({ kind: 'operator', reason });
