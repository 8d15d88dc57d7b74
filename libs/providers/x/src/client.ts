import type { Clock } from '@tgmirror/base';
import type { Http, HttpRequest, HttpResponse, HttpResult } from '@tgmirror/http';
import {
  classifyResponse,
  type Failure,
  type Outcome,
  type ProviderDeps,
  type ResponseSpec,
  toSuccess,
} from '@tgmirror/provider-sdk';
import type { XAccount } from './account-schema.ts';
import { type ApiError, parseApiError } from './api-error.ts';
import type { Authenticator } from './authenticator.ts';
import { classifyAccountFailure, classifyRejection } from './failures.ts';
import { formatQueryString, type Query } from './oauth1.ts';

export const NETWORK_LABEL = 'X';

/** A request whose `path` is relative to the account's `url`. */
export type ApiRequest = Omit<HttpRequest, 'url' | 'headers'> & { path: string; query?: Query };

/** How to interpret a response. `onRejection` receives only errors that do not affect the whole account. */
export interface ResponseHandling<T> extends Pick<ResponseSpec<T>, 'intent' | 'schema'> {
  onRejection?(apiError: ApiError): Failure;
  /** Classifies a rejection before the account-level rules are applied. */
  overrideAccountFailure?(apiError: ApiError): Failure | undefined;
}

/** One account's authenticated access to X. */
export class XClient {
  readonly clock: Clock;
  readonly #http: Http;
  readonly #authenticator: Authenticator;
  readonly #url: string;

  constructor(account: XAccount, { http, clock }: ProviderDeps, authenticator: Authenticator) {
    this.clock = clock;
    this.#http = http;
    this.#authenticator = authenticator;
    // A signature covers the host in lower case and without its default port.
    this.#url = new URL(account.url).href.replace(/\/$/, '');
  }

  async call<T>(call: ApiRequest, handling: ResponseHandling<T>): Promise<Outcome<T>> {
    const sent = await this.send(call);
    return sent.kind === 'done' ? this.parseResponse(sent.value, handling) : sent;
  }

  /** A request that gets a 401 had no effect, so even a write is sent once more with renewed credentials. */
  async send({ path, query, ...request }: ApiRequest): Promise<Outcome<HttpResult>> {
    const url = this.#url + path;
    const sendWith = (authorization: string): Promise<HttpResult> =>
      this.#http.send({
        ...request,
        url: query ? `${url}?${formatQueryString(query)}` : url,
        headers: { authorization },
      });

    const header = await this.#authenticator.getHeader({ method: request.method, url, query });
    if (header.kind !== 'done') return header;
    const result = await sendWith(header.value);
    const isUnauthorized = result.kind === 'response' && result.status === 401;
    const renewed = isUnauthorized ? await this.#authenticator.renewHeader?.(header.value) : undefined;
    if (!renewed) return toSuccess(result);
    return renewed.kind === 'done' ? toSuccess(await sendWith(renewed.value)) : renewed;
  }

  parseResponse<T>(
    result: HttpResult,
    { intent, schema, overrideAccountFailure, onRejection = classifyRejection }: ResponseHandling<T>,
  ): Outcome<T> {
    const classifyErrorResponse = (response: HttpResponse): Failure => {
      const apiError = parseApiError(response);
      return (
        overrideAccountFailure?.(apiError) ??
        classifyAccountFailure(response, apiError, this.clock.now(), this.#authenticator.advice) ??
        onRejection(apiError)
      );
    };
    return classifyResponse(result, { network: NETWORK_LABEL, intent, schema, onRejection: classifyErrorResponse });
  }
}
