import { SECOND } from '@tgmirror/base';
import type { HttpResponse } from '@tgmirror/http';
import { createRateLimitFailure, type Failure, parseResponseBody, sanitizeServerMessage } from '@tgmirror/provider-sdk';
import * as z from 'zod';

const UNKNOWN_MESSAGE = 10008;
const OLD_MESSAGE_EDIT_LIMIT = 30046;
const BLOCKED_BY_CLOUDFLARE = 40333;

const NEW_WEBHOOK_ADVICE = "Copy the URL under the channel's Integrations > Webhooks into webhook_url";
const THREAD_ADVICE = "Append ?thread_id= and the id of an open thread of the webhook's channel to webhook_url";

/** By JSON error code, the advice for the errors that affect every message of a webhook. */
const ACCOUNT_ADVICE = new Map([
  [10003, THREAD_ADVICE],
  [10015, NEW_WEBHOOK_ADVICE],
  [50027, NEW_WEBHOOK_ADVICE],
  [160005, THREAD_ADVICE],
  [220001, THREAD_ADVICE],
  [BLOCKED_BY_CLOUDFLARE, "Check this host's network address, and any proxy"],
]);

const errorSchema = z.object({ code: z.number().default(0), message: z.string(), retry_after: z.number().optional() });

/** Classifies a 3xx or 4xx. A deleted message and a deleted webhook are both a 404, so the JSON code decides. */
export function classifyRejection(response: HttpResponse, now: number): Failure {
  const { status } = response;
  const error = parseResponseBody(response, errorSchema).data;
  const summary = error
    ? `HTTP ${status}, code ${error.code}: ${sanitizeServerMessage(error.message)}`
    : `HTTP ${status}`;
  // New messages are still accepted, so this limit must not suspend the account.
  if (error?.code === OLD_MESSAGE_EDIT_LIMIT) {
    return { kind: 'not-sent', reason: `Discord limits edits of messages that are over an hour old (${summary})` };
  }
  if (status === 429) {
    const resetAt = now + Math.ceil((error?.retry_after ?? 0) * SECOND);
    return createRateLimitFailure(response, "Discord's rate limit is reached", resetAt, now);
  }
  if (status === 408) return { kind: 'not-sent', reason: `The request did not reach Discord in time (${summary})` };
  if (status === 413) return { kind: 'refused', reason: `The files are larger than Discord accepts (${summary})` };
  if (!error) {
    return {
      kind: 'operator',
      reason: `The response did not come from Discord's API (${summary}). Check webhook_url, and any proxy`,
    };
  }
  if (error.code === UNKNOWN_MESSAGE) {
    return {
      kind: 'refused',
      cause: 'gone',
      reason: `The webhook has no such message; it may have been deleted (${summary})`,
    };
  }
  // Discord blocks an address that keeps calling an invalid webhook.
  const advice = ACCOUNT_ADVICE.get(error.code) ?? (status === 401 || status === 404 ? NEW_WEBHOOK_ADVICE : undefined);
  return advice
    ? { kind: 'operator', reason: `Discord does not accept the webhook (${summary}). ${advice}` }
    : { kind: 'refused', reason: `Discord rejected the request (${summary})` };
}
