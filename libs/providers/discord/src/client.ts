import { type Clock, registerSecret, SECOND } from '@tgmirror/base';
import type { Http, HttpRequest } from '@tgmirror/http';
import { classifyResponse, type Outcome, type ProviderDeps } from '@tgmirror/provider-sdk';
import type { ZodType } from 'zod';
import { classifyRejection } from './failures.ts';
import { RateLimits } from './rate-limits.ts';
import type { Webhook } from './webhook-url.ts';

/** Discord may block a client whose User-Agent has another form. */
const USER_AGENT = 'DiscordBot (https://www.npmjs.com/package/tgmirror, 1) tgmirror';

/** A bucket that resets within this time is waited for. A later reset suspends the account. */
const MAX_DELAY_MS = 5 * SECOND;

const REQUEST_METHODS = { describe: 'GET', read: 'GET', create: 'POST', edit: 'PATCH', delete: 'DELETE' } as const;

/** `describe` reads the webhook. The other routes act on its messages. */
export type Route = keyof typeof REQUEST_METHODS;

export type WebhookRequest = Omit<HttpRequest, 'method' | 'url'> & { messageId?: string };

/** Sends one webhook's requests within its rate limits. */
export class DiscordClient {
  readonly #webhook: Webhook;
  readonly #http: Http;
  readonly #clock: Clock;
  readonly #rateLimits: RateLimits;

  constructor(webhook: Webhook, { http, clock }: ProviderDeps) {
    // The configured URL is a secret already, but a request has another one.
    registerSecret(webhook.token);
    this.#webhook = webhook;
    this.#http = http;
    this.#clock = clock;
    this.#rateLimits = new RateLimits(clock);
  }

  /** Returns how long `send` would sleep before a request to `route`. */
  getDelayMs(route: Route): number {
    const delayMs = this.#rateLimits.getDelayMs(route);
    return delayMs > MAX_DELAY_MS ? 0 : delayMs;
  }

  async send<T>(route: Route, { messageId, ...request }: WebhookRequest, schema: ZodType<T>): Promise<Outcome<T>> {
    const delayMs = this.#rateLimits.getDelayMs(route);
    if (delayMs > MAX_DELAY_MS) {
      return { kind: 'wait', reason: "Discord's rate limit is reached", until: this.#clock.now() + delayMs };
    }
    if (delayMs > 0) await this.#clock.sleep(delayMs);
    const method = REQUEST_METHODS[route];
    const url = this.#createUrl(route, messageId);
    const result = await this.#http.send({ ...request, method, url, headers: { 'user-agent': USER_AGENT } });
    if (result.kind === 'response') this.#rateLimits.record(route, result);
    return classifyResponse(result, {
      network: 'Discord',
      intent: method === 'GET' ? 'read' : 'write',
      schema,
      onRejection: (response) => classifyRejection(response, this.#clock.now()),
    });
  }

  #createUrl(route: Route, messageId: string | undefined): string {
    const { endpoint, threadId } = this.#webhook;
    const url = new URL(messageId === undefined ? endpoint : `${endpoint}/messages/${messageId}`);
    // Without `wait`, the response has no id, and is a success even if the message is not stored.
    if (route === 'create') url.searchParams.set('wait', 'true');
    if (route !== 'describe' && threadId) url.searchParams.set('thread_id', threadId);
    return url.href;
  }
}
