import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Fault, FaultRules, type LoggedRequest } from './faults.ts';
import {
  type FakeRequest,
  type FakeResponse,
  type Operation,
  RequestRejection,
  readRequest,
  writeResponse,
} from './http-messages.ts';
import { Listener } from './listener.ts';
import { Quota, type RateLimitState } from './quota.ts';
import { Router } from './router.ts';
import type { SandboxContext, Truthy } from './sandbox-context.ts';

/** A network's format for the responses that all networks share. */
export interface ResponseFormat {
  /** Returns the network's default error response for `status`. */
  createErrorResponse(status: number): FakeResponse;
  /** Returns the network's 429 response. */
  createRateLimitResponse(rateLimit: RateLimitState, now: number): FakeResponse;
  /** The rate-limit headers of an accepted request. */
  getRateLimitHeaders(rateLimit: RateLimitState): Record<string, string>;
}

type Handler = (request: FakeRequest, id: string) => FakeResponse | Promise<FakeResponse>;
type ApplyRequest = () => Promise<FakeResponse>;

interface Endpoint {
  operation: Operation | ((request: FakeRequest) => Operation);
  handle: Handler;
}

/** The base class of the fake servers: endpoints on loopback, with a request log, fault injection and latency. */
export abstract class FakeServer {
  /** Every request so far, in order of arrival. */
  readonly requests: LoggedRequest[] = [];
  /** Whether requests are appended to `requests`. */
  logRequests = true;
  /** The number of requests received, regardless of `logRequests`. */
  requestCount = 0;
  readonly faults: FaultRules = new FaultRules();

  readonly #router = new Router<Endpoint>();
  readonly #listener = new Listener((request, response) => void this.#serve(request, response));
  readonly #quotas = new Map<string, Quota>();

  constructor(
    protected readonly context: SandboxContext,
    private readonly responseFormat: ResponseFormat,
  ) {}

  get url(): string {
    return this.#listener.url;
  }

  /** Starts listening. After `stop`, it reuses the previous port. */
  start(): Promise<void> {
    return this.#listener.open();
  }

  /** Closes every connection and stops listening. State is kept. */
  stop(): Promise<void> {
    return this.#listener.close();
  }

  /** Resolves with the first truthy result of `predicate`, which is evaluated after each change on any server. */
  waitFor<T>(predicate: () => T): Promise<Truthy<T>> {
    return this.context.waitFor(predicate);
  }

  /** Rate-limits one operation of `account`. Its responses then include the network's rate-limit headers. */
  setQuota(account: { name: string }, operation: Operation, limit: number, windowMs: number): void {
    this.#quotas.set(`${account.name} ${operation}`, new Quota(limit, windowMs));
  }

  /** Returns the name of the account that `request` identifies, without verifying its credentials. */
  protected abstract getAccountName(request: FakeRequest): string | undefined;

  protected addRoute(pattern: string, operation: Endpoint['operation'], handle: Handler): void {
    this.#router.add(pattern, { operation, handle });
  }

  async #serve(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    this.requestCount++;
    const request = await readRequest(incoming).catch(() => undefined);
    const oneWayMs = this.context.latencyMs / 2;
    if (oneWayMs > 0) await sleep(oneWayMs);
    const response = request ? await this.#dispatch(request) : this.responseFormat.createErrorResponse(400);
    this.context.notifyChange();
    if (oneWayMs > 0) await sleep(oneWayMs);
    if (response) writeResponse(outgoing, response);
    else outgoing.destroy();
  }

  async #dispatch(request: FakeRequest): Promise<FakeResponse | undefined> {
    const route = this.#router.find(request);
    const declaredOperation = route?.value.operation ?? 'other';
    const operation = typeof declaredOperation === 'string' ? declaredOperation : declaredOperation(request);
    const handle = () => (route ? route.value.handle(request, route.id) : this.responseFormat.createErrorResponse(404));
    const apply: ApplyRequest = () => this.#apply(request, operation, handle);
    if (!this.logRequests && this.faults.isEmpty) return apply();

    const loggedRequest = this.#logRequest(request, operation);
    const fault = this.faults.selectFault(loggedRequest);
    const response = await (fault ? this.#injectFault(fault, loggedRequest, apply) : apply());
    loggedRequest.status = response?.status;
    return response;
  }

  #logRequest(request: FakeRequest, operation: Operation): LoggedRequest {
    const { method, path, headers, body } = request;
    const query = Object.fromEntries(request.query);
    const account = this.getAccountName(request);
    const loggedRequest = {
      method,
      path,
      query,
      headers,
      body,
      operation,
      account,
      at: this.context.now(),
      status: undefined,
    };
    if (this.logRequests) this.requests.push(loggedRequest);
    this.context.notifyChange();
    return loggedRequest;
  }

  async #apply(
    request: FakeRequest,
    operation: Operation,
    handle: () => FakeResponse | Promise<FakeResponse>,
  ): Promise<FakeResponse> {
    const quota = this.#quotas.size > 0 ? this.#quotas.get(`${this.getAccountName(request)} ${operation}`) : undefined;
    const rateLimit = quota?.consume(this.context.now());
    if (rateLimit?.granted === false) return this.responseFormat.createRateLimitResponse(rateLimit, this.context.now());
    try {
      const response = await handle();
      if (!rateLimit) return response;
      return { ...response, headers: { ...response.headers, ...this.responseFormat.getRateLimitHeaders(rateLimit) } };
    } catch (error) {
      return error instanceof RequestRejection
        ? error.response
        : { status: 500, body: `The fake server's handler threw: ${error}` };
    } finally {
      this.context.notifyChange();
    }
  }

  /** Resolves with the response, or with undefined if the connection must be closed without one. */
  async #injectFault(fault: Fault, request: LoggedRequest, apply: ApplyRequest): Promise<FakeResponse | undefined> {
    switch (fault.kind) {
      case 'status': {
        const defaultResponse =
          fault.status === 429
            ? this.#createInjectedRateLimit(request.at + 1000)
            : this.responseFormat.createErrorResponse(fault.status);
        return {
          status: fault.status,
          body: fault.body ?? defaultResponse.body,
          headers: fault.headers ?? defaultResponse.headers,
        };
      }
      case 'rate-limit':
        return this.#createInjectedRateLimit(fault.until);
      case 'reset':
        return undefined;
      case 'lose-response':
        await apply();
        return undefined;
      case 'apply-then-fail':
        await apply();
        return this.responseFormat.createErrorResponse(fault.status ?? 500);
      case 'apply-late':
        void (typeof fault.after === 'number' ? sleep(fault.after, null, { ref: false }) : fault.after).then(apply);
        return { status: 504, body: '<html><body><h1>504 Gateway Time-out</h1></body></html>' };
      case 'hold': {
        const appliedResponse = fault.stage === 'after' ? await apply() : undefined;
        return (await fault.gate(request)) ? (appliedResponse ?? apply()) : undefined;
      }
    }
  }

  #createInjectedRateLimit(resetAt: number): FakeResponse {
    return this.responseFormat.createRateLimitResponse(
      { limit: 300, remaining: 0, resetAt, windowMs: 300_000 },
      this.context.now(),
    );
  }
}
