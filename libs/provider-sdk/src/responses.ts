import { redactSecrets, SECOND, toPrintableLine } from '@tgmirror/base';
import { getHeader, type HttpResponse, type HttpResult, isSuccessResponse, parseResponseJson } from '@tgmirror/http';
import { type Failure, type Outcome, toSuccess } from './outcome.ts';

const MAX_SERVER_MESSAGE_LENGTH = 200;

/** A zod schema, or any validator with this method. */
export interface BodySchema<T> {
  safeParse(value: unknown): { success: true; data: T } | { success: false; data?: undefined };
}

/** How to interpret the response to one request. */
export interface ResponseSpec<T> {
  /** The server's display name, used in reasons. */
  network: string;
  /** Only a write can end as `unknown`: a failed read or upload has no visible effect. */
  intent: 'write' | 'read' | 'upload';
  /** The body of a 2xx. */
  schema: BodySchema<T>;
  /** Classifies a 3xx or 4xx response. */
  onRejection(response: HttpResponse): Outcome<T>;
}

/** Converts `result` to an outcome. For a write, a missing response, a 5xx and an invalid 2xx are all `unknown`. */
export function classifyResponse<T>(result: HttpResult, spec: ResponseSpec<T>): Outcome<T> {
  const { network } = spec;
  const kind = spec.intent === 'write' ? 'unknown' : 'not-sent';
  if (result.kind !== 'response') {
    const cause = sanitizeServerMessage(result.reason);
    return result.kind === 'not-sent'
      ? { kind: 'not-sent', reason: `${network} could not be reached: ${cause}` }
      : { kind, reason: `${network} did not respond: ${cause}` };
  }
  if (result.status >= 500) return { kind, reason: `${network} had a server error (HTTP ${result.status})` };
  if (!isSuccessResponse(result)) return spec.onRejection(result);
  const body = parseResponseBody(result, spec.schema);
  return body.success
    ? toSuccess(body.data)
    : { kind, reason: `${network} sent a response that could not be read (HTTP ${result.status})` };
}

/** Validates the JSON body of `response` against `schema`. */
export function parseResponseBody<T>(
  response: HttpResponse,
  schema: BodySchema<T>,
): ReturnType<BodySchema<T>['safeParse']> {
  return schema.safeParse(parseResponseJson(response));
}

/** A `wait` until `resetAt`, or else until the `Retry-After` that a proxy may add. A past time is ignored. */
export function createRateLimitFailure(response: HttpResponse, reason: string, resetAt: number, now: number): Failure {
  const retryAfter = getHeader(response, 'retry-after') ?? '';
  const retryAt = /^\d+$/.test(retryAfter) ? now + Number(retryAfter) * SECOND : Date.parse(retryAfter);
  const until = [resetAt, retryAt].find((time) => time > now);
  return until === undefined ? { kind: 'wait', reason } : { kind: 'wait', reason, until };
}

/** Reduces a server's message to one short, printable line without secrets, for use in a reason. */
export function sanitizeServerMessage(text: string): string {
  const line = toPrintableLine(redactSecrets(text)).trim();
  return line.length > MAX_SERVER_MESSAGE_LENGTH
    ? `${[...line.slice(0, MAX_SERVER_MESSAGE_LENGTH)].slice(0, -1).join('')}…`
    : line;
}
