import type { Clock } from '@tgmirror/base';
import type { Http, HttpRequest, HttpResponse, HttpResult } from '@tgmirror/http';
import {
  classifyResponse,
  type Failure,
  type Outcome,
  type ProviderDeps,
  type ResponseSpec,
} from '@tgmirror/provider-sdk';
import type { ZodType } from 'zod';
import type { MastodonAccount } from './account-schema.ts';
import { classifyRejection } from './failures.ts';

export const NETWORK_LABEL = 'Mastodon';

/** A request whose `path` is relative to the server. */
export type ApiRequest = Omit<HttpRequest, 'url'> & { path: string };

/** One token's access to one server. */
export class MastodonClient {
  readonly url: string;
  readonly clock: Clock;
  readonly #http: Http;
  readonly #authorization: string;

  constructor(account: MastodonAccount, { http, clock }: ProviderDeps) {
    this.url = account.url;
    this.clock = clock;
    this.#http = http;
    this.#authorization = `Bearer ${account.access_token}`;
  }

  send({ path, headers, ...request }: ApiRequest): Promise<HttpResult> {
    return this.#http.send({
      ...request,
      url: this.url + path,
      headers: { authorization: this.#authorization, ...headers },
    });
  }

  async get<T>(path: string, schema: ZodType<T>): Promise<Outcome<T>> {
    return this.parseResponse(await this.send({ method: 'GET', path }), 'read', schema);
  }

  parseResponse<T>(result: HttpResult, intent: ResponseSpec<T>['intent'], schema: ZodType<T>): Outcome<T> {
    return classifyResponse(result, { network: NETWORK_LABEL, intent, schema, onRejection: this.#classifyRejection });
  }

  readonly #classifyRejection = (response: HttpResponse): Failure => classifyRejection(response, this.clock.now());
}

export const getStatusPath = (id: string): string => `/api/v1/statuses/${encodeURIComponent(id)}`;

export const getMediaPath = (id: string): string => `/api/v1/media/${encodeURIComponent(id)}`;
