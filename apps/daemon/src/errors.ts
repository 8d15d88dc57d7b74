import {
  type ErrorCode,
  getErrorCode,
  getErrorMessage,
  type Logger,
  MIB,
  redactSecrets,
  SECOND,
  UserError,
} from '@tgmirror/base';
import type { FastifyReply, FastifyRequest } from 'fastify';

/** The status for each `UserError` code and each HTTP-only code. */
export const HTTP_STATUS_BY_CODE = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  method_not_allowed: 405,
  conflict: 409,
  config: 409,
  too_large: 413,
  unsupported_media_type: 415,
  refused: 422,
  rate_limited: 429,
  internal: 500,
  unavailable: 503,
  // Not 504, which clients and proxies retry automatically.
  unknown_outcome: 424,
} as const satisfies Record<ErrorCode, number> & Record<string, number>;

type ApiErrorCode = keyof typeof HTTP_STATUS_BY_CODE;

/** An error whose code exists only in the HTTP API. */
export class HttpError extends Error {
  readonly code: Exclude<ApiErrorCode, ErrorCode>;

  constructor(code: HttpError['code'], message: string) {
    super(redactSecrets(message));
    this.code = code;
  }
}

interface Failure {
  code: ApiErrorCode;
  message: string;
  details?: Record<string, unknown>;
}

const INTERNAL_FAILURE: Failure = {
  code: 'internal',
  message: "tgmirror failed unexpectedly. The daemon's log has the cause.",
};

/** Omits the query string, which may contain values that must not be logged. */
export const getRequestPath = (request: FastifyRequest): string => request.url.replace(/\?.*/s, '');

/** Returns a handler that sends any thrown value as `{ error: { code, message } }`. */
export function createErrorHandler(
  log: Logger,
): (error: unknown, request: FastifyRequest, reply: FastifyReply) => void {
  return (error, request, reply) => {
    const { code, message, details } = toFailure(error, request) ?? INTERNAL_FAILURE;
    if (code === 'internal') {
      const stack = error instanceof Error ? error.stack : undefined;
      log.error(
        { method: request.method, path: getRequestPath(request), reason: getErrorMessage(error), stack },
        'request failed unexpectedly',
      );
    }
    if (code === 'rate_limited' || code === 'unavailable')
      reply.header('retry-after', getRetryAfterSeconds(details?.retry_at));
    if (code === 'unauthorized') reply.header('www-authenticate', 'Bearer');
    // If the connection closed, a client that is still sending would see ECONNRESET instead of this response.
    if (code === 'too_large') reply.header('connection', 'keep-alive');
    reply
      .code(HTTP_STATUS_BY_CODE[code])
      .type('application/json')
      .send({ error: { code, message }, ...details });
  };
}

function toFailure(error: unknown, request: FastifyRequest): Failure | undefined {
  if (error instanceof UserError || error instanceof HttpError) return error;
  if (getErrorCode(error) === 'FST_ERR_CTP_BODY_TOO_LARGE') {
    const limit = request.routeOptions.bodyLimit;
    const message = `The body is larger than the ${limit / MIB} MiB that ${getRequestPath(request)} accepts.`;
    return { code: 'too_large', message, details: { limit_bytes: limit } };
  }
  const status = error instanceof Error && 'statusCode' in error ? Number(error.statusCode) : 500;
  if (status === 415) {
    return { code: 'unsupported_media_type', message: 'Send JSON, with the header Content-Type: application/json.' };
  }
  return status < 500 ? { code: 'invalid', message: getErrorMessage(error) } : undefined;
}

function getRetryAfterSeconds(retryAt: unknown): number {
  return Math.max(Math.ceil((Date.parse(String(retryAt)) - Date.now()) / SECOND) || 0, 1);
}
