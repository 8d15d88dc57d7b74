import type { Http, HttpRequest, HttpResponse, HttpResult } from '@tgmirror/http';

/** Returns the result that the provider receives. It calls `send` if the server should receive the request. */
export type Fault = (request: HttpRequest, send: () => Promise<HttpResult>) => Promise<HttpResult>;

export const isWriteRequest = ({ method }: HttpRequest): boolean => method !== 'GET';

export function createResponse(status: number, body: string, headers: HttpResponse['headers'] = {}): HttpResponse {
  return { kind: 'response', status, headers, body: Buffer.from(body) };
}

export const LOST_RESPONSE: HttpResult = { kind: 'unknown', reason: 'the connection was reset' };

/** The server applies each write, and the provider receives `result`. */
export function replaceWriteResult(result: HttpResult): Fault {
  return async (request, send) => {
    const actualResult = await send();
    return isWriteRequest(request) ? result : actualResult;
  };
}

/** An HTTP client that records its requests, and applies a fault to them. */
export class FaultyHttp implements Http {
  /** The requests that were not cancelled by their send guard. */
  readonly #requests: HttpRequest[] = [];
  #fault: Fault | undefined;
  readonly #http: Http;

  constructor(http: Http) {
    this.#http = http;
  }

  send(request: HttpRequest): Promise<HttpResult> {
    if (request.sendGuard?.() !== false) this.#requests.push(request);
    const send = (): Promise<HttpResult> => this.#http.send(request);
    return this.#fault ? this.#fault(request, send) : send();
  }

  /** Runs `action` with `fault`, and returns its result and its requests. */
  async record<T>(action: () => Promise<T>, fault?: Fault): Promise<{ result: T; requests: HttpRequest[] }> {
    const start = this.#requests.length;
    this.#fault = fault;
    try {
      return { result: await action(), requests: this.#requests.slice(start) };
    } finally {
      this.#fault = undefined;
    }
  }
}
