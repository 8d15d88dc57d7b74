import { getContentSize } from '@tgmirror/base';
import { getTransferTimeoutMs, type HttpRequest, type HttpResult } from '@tgmirror/http';
import type { MediaFile } from '@tgmirror/media';
import {
  classifyResponse,
  type Outcome,
  type ProviderDeps,
  type ResponseSpec,
  type SendGuard,
  toSuccess,
} from '@tgmirror/provider-sdk';
import { classifyRejection, getErrorName } from './failures.ts';
import { parseRateLimit, type RateLimit } from './rate-limit.ts';

/** One XRPC request, and how to interpret its response. */
export interface XrpcRequest<T> extends Pick<ResponseSpec<T>, 'intent' | 'schema'> {
  method: HttpRequest['method'];
  nsid: string;
  query?: Record<string, string>;
  json?: unknown;
  file?: MediaFile;
  sendGuard?: SendGuard;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** Called with the rate-limit headers of a response that has them. */
  onRateLimit?(rateLimit: RateLimit): void;
  /** By error name, the value to return as a success instead of a failure. */
  expected?: Record<string, T>;
}

/** Sends XRPC requests to any AT Protocol server, and interprets the responses. */
export class XrpcClient {
  readonly #deps: ProviderDeps;

  constructor(deps: ProviderDeps) {
    this.#deps = deps;
  }

  send(host: string, token: string | undefined, call: XrpcRequest<unknown>): Promise<HttpResult> {
    const { method, nsid, query, json, file, sendGuard, signal } = call;
    const headers: Record<string, string> = {};
    if (token) headers.authorization = `Bearer ${token}`;
    if (file) headers['content-type'] = file.mimeType;
    const url = `${host}/xrpc/${nsid}${query ? `?${new URLSearchParams(query)}` : ''}`;
    const timeoutMs = file ? getTransferTimeoutMs(getContentSize(file)) : call.timeoutMs;
    return this.#deps.http.send({ method, url, headers, json, file, timeoutMs, sendGuard, signal });
  }

  parseResponse<T>(result: HttpResult, { intent, schema, expected = {}, onRateLimit }: XrpcRequest<T>): Outcome<T> {
    const rateLimit = onRateLimit && result.kind === 'response' ? parseRateLimit(result) : undefined;
    if (rateLimit) onRateLimit?.(rateLimit);
    return classifyResponse(result, {
      network: 'Bluesky',
      intent,
      schema,
      onRejection: (response) => {
        const error = getErrorName(response);
        const match = Object.entries(expected).find(([name]) => name === error);
        return match ? toSuccess(match[1]) : classifyRejection(response, this.#deps.clock);
      },
    });
  }
}
