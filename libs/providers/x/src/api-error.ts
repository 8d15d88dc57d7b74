import { getHeader, type HttpResponse } from '@tgmirror/http';
import { parseResponseBody, sanitizeServerMessage } from '@tgmirror/provider-sdk';
import * as z from 'zod';

const optionalText = z.string().optional().catch(undefined);

const entrySchema = z.object({ type: optionalText, title: optionalText, detail: optionalText, message: optionalText });

/** X has several shapes of error, and may put the same fields at the top or in a list, even in a 200. */
export const errorsSchema = z.array(entrySchema).optional().catch(undefined);

const bodySchema = entrySchema.extend({
  errors: errorsSchema,
  reset_date: optionalText,
  missing_scopes: z.array(z.string()).optional().catch(undefined),
  remaining: z.number().optional().catch(undefined),
});

export type ErrorEntry = z.output<typeof entrySchema>;

/** A normalized X error response. */
export interface ApiError {
  status: number;
  /** Every type, title and message, for pattern matching. Empty if the response is not from X's API. */
  messageText: string;
  /** The status and the first message, for use in a reason. */
  summary: string;
  /** The requests left in the window that a 429 names. */
  remaining?: number;
}

export function parseApiError(response: HttpResponse): ApiError {
  const body = parseResponseBody(response, bodySchema).data;
  const { status, messageText, summary } = createApiError(response.status, body ? [...(body.errors ?? []), body] : []);
  const requestId = getHeader(response, 'x-request-id');
  const notes = [
    summary,
    body?.reset_date && `resets on ${sanitizeServerMessage(body.reset_date)}`,
    body?.missing_scopes && `needs ${sanitizeServerMessage(body.missing_scopes.join(', '))}`,
    requestId && `request id ${sanitizeServerMessage(requestId)}`,
  ];
  return { status, messageText, summary: notes.filter(Boolean).join('; '), remaining: body?.remaining };
}

/** Combines `errors`, which must be ordered from the most specific to the least. */
export function createApiError(status: number, errors: ErrorEntry[]): ApiError {
  // A type is a URL, on either of X's hosts.
  const messageText = errors.flatMap(({ type, title, detail, message }) => [
    type?.split('/').at(-1),
    title,
    detail,
    message,
  ]);
  const firstMessage = errors.map(({ detail, message, title }) => detail ?? message ?? title).find(Boolean);
  return {
    status,
    messageText: messageText.filter(Boolean).join('\n'),
    summary: firstMessage ? `HTTP ${status}: ${sanitizeServerMessage(firstMessage)}` : `HTTP ${status}`,
  };
}
