import { setMaxListeners } from 'node:events';
import type { LookupFunction } from 'node:net';
import { Readable } from 'node:stream';
import { lazy, type ProxyServer } from '@tgmirror/base';
import type { Agent } from 'undici';
import type { HttpRequest, HttpResult } from './messages.ts';
import { createProxySelector, type ProxySelector, type ProxySettings } from './proxy-selection.ts';
import { encodeRequestBody } from './request-body.ts';
import { ResponseCollector } from './response-collector.ts';

const loadUndici = lazy(() => import('./undici.ts'));
const loadTunnel = lazy(() => import('./tunnel.ts'));

let deliveries: (() => void)[] = [];

/**
 * Delivers the results of one event-loop iteration together. Their continuations then advance step by step, so each
 * step runs for all of them while its code is in the processor's cache.
 */
function deliverInBatch(deliver: () => void): void {
  if (deliveries.push(deliver) > 1) return;
  setImmediate(() => {
    const batch = deliveries;
    deliveries = [];
    for (const deliverOne of batch) deliverOne();
  });
}

export interface Http {
  /**
   * Sends `request` once: never retries, follows a redirect or throws. A `reason` contains neither the URL nor a
   * secret.
   */
  send(request: HttpRequest): Promise<HttpResult>;
}

export interface HttpClientOptions extends ProxySettings {
  /** Replaces DNS for every target host name, also behind a proxy. It is not applied to the proxy's own host. */
  lookup?: LookupFunction;
}

/** An HTTP/1.1 client with keep-alive connections to any number of hosts. The caller must call `close`. */
export class HttpClient implements Http {
  readonly #lookup: LookupFunction | undefined;
  readonly #selectProxy: ProxySelector;
  /** One agent for each proxy. The key `undefined` holds the agent for direct connections. */
  readonly #agents = new Map<string | undefined, Promise<Agent>>();
  readonly #closing = new AbortController();

  /** Without `proxy` and `env`, every connection is direct. */
  constructor(options: HttpClientOptions = {}) {
    this.#lookup = options.lookup;
    this.#selectProxy = createProxySelector(options);
    setMaxListeners(0, this.#closing.signal);
  }

  send(request: HttpRequest): Promise<HttpResult> {
    return this.#send(request, this.#selectProxy);
  }

  /** Returns a view of this client that uses `proxy`, a URL or `direct`. With `undefined`, the client's settings apply. */
  withProxy(proxy: string | undefined): Http {
    if (proxy === undefined) return this;
    const selectProxy = createProxySelector({ proxy });
    return { send: (request) => this.#send(request, selectProxy) };
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all(this.#agents.values().map(async (agent) => (await agent).destroy()));
  }

  async #send(request: HttpRequest, selectProxy: ProxySelector): Promise<HttpResult> {
    const url = new URL(request.url);
    const choice = selectProxy(url);
    if (choice.kind === 'invalid') return { kind: 'not-sent', reason: choice.reason };
    const proxy = choice.kind === 'proxy' ? choice.server : undefined;
    const agent = await this.#agents.getOrInsertComputed(proxy && JSON.stringify(proxy), () => this.#openAgent(proxy));
    const result = await this.#dispatch(agent, url, request);
    if (!proxy || result.kind === 'response') return result;
    return { ...result, reason: `via proxy ${proxy.origin}: ${result.reason}` };
  }

  async #dispatch(agent: Agent, { origin, pathname, search }: URL, request: HttpRequest): Promise<HttpResult> {
    const { body, headers: bodyHeaders } = await encodeRequestBody(request);
    const headers = { 'user-agent': 'tgmirror', ...request.headers, ...bodyHeaders };
    const result = await new Promise<HttpResult>((resolve) => {
      const options = { origin, path: pathname + search, method: request.method, headers, body };
      agent.dispatch(options, new ResponseCollector(request, (result) => deliverInBatch(() => resolve(result))));
    });
    if (body instanceof Readable) body.destroy();
    return result;
  }

  async #openAgent(proxy: ProxyServer | undefined): Promise<Agent> {
    const { Agent } = await loadUndici();
    const lookup = this.#lookup;
    const tunnel = proxy && (await loadTunnel()).createTunnelConnector({ proxy, lookup, signal: this.#closing.signal });
    return new Agent({
      // Over HTTP/2, undici would retry some requests automatically.
      allowH2: false,
      // ResponseCollector applies one timeout to the whole request.
      headersTimeout: 0,
      bodyTimeout: 0,
      connect: tunnel ?? (lookup && { lookup }),
    });
  }
}
