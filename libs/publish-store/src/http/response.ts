import { type ErrorCode, UserError } from '@tgmirror/base';
import {
  getHeader,
  getResponseContent,
  type HttpResponse,
  type HttpResult,
  isSuccessResponse,
  parseResponseJson,
} from '@tgmirror/http';
import { FILE_CONTENT_TYPE, PROTOCOL_HEADER } from './protocol.ts';

interface ResponseBody {
  result?: unknown;
  error?: { code: ErrorCode; message: string };
}

/** Returns the call's result on the daemon, or throws its error. `daemon` is the subject of error messages. */
export function parseStoreResponse(httpResult: HttpResult, daemon: string): unknown {
  if (httpResult.kind !== 'response') throw createUnavailableError(daemon, httpResult.reason);
  if (!getHeader(httpResult, PROTOCOL_HEADER)) throw createGatewayError(httpResult, daemon);
  if (getHeader(httpResult, 'content-type') === FILE_CONTENT_TYPE)
    return { kind: 'file', ...getResponseContent(httpResult) };

  const body = parseResponseJson(httpResult) as ResponseBody | undefined;
  if (!body) throw createUnavailableError(daemon, 'its response was truncated');
  if (isSuccessResponse(httpResult)) return body.result;
  const { error, ...details } = body;
  // An internal error stays one, so that it is not mistaken for invalid data or a temporary outage.
  if (!error || httpResult.status === 500) {
    throw new Error(`${daemon} failed with HTTP ${httpResult.status}. Its log has the cause.`);
  }
  throw new UserError(error.code, error.message, details);
}

const createUnavailableError = (daemon: string, reason: string): UserError =>
  new UserError('unavailable', `${daemon} is unreachable: ${reason}.`);

/** For a request that did not reach the store's routes. */
function createGatewayError({ status }: HttpResponse, daemon: string): UserError {
  if (status >= 500 || status === 408 || status === 429) return createUnavailableError(daemon, `HTTP ${status}`);
  if (status === 401 || status === 403) {
    return new UserError(
      'config',
      `${daemon} rejected the token. Set http.token to the output of \`tgmirror token\` on its host.`,
    );
  }
  return new UserError(
    'config',
    `${daemon} does not serve /ledger (HTTP ${status}). Set --store to the base URL of a tgmirror daemon.`,
  );
}
