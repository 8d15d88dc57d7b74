import { once } from 'node:events';
import { createServer, request as forwardRequest, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';

/** A request as the proxy received it. `path` includes the query. */
export interface ProxiedRequest {
  method: string;
  path: string;
}

type RequestMatcher = (request: ProxiedRequest) => boolean;

export interface LossyProxy {
  url: string;
  /** Every request so far, in order of arrival. */
  requests: ProxiedRequest[];
  /**
   * Forwards the next matching request, waits for the complete response, and closes the client's connection instead of
   * sending it. Resolves with the status of the dropped response.
   */
  dropNextResponse(matches: RequestMatcher): Promise<number>;
  close(): Promise<void>;
}

/**
 * An HTTP reverse proxy on 127.0.0.1 for the server at `targetUrl`, which can lose a response after the server has
 * applied the request. The Host header is forwarded unchanged.
 */
export async function startLossyProxy(targetUrl: string, port = 0): Promise<LossyProxy> {
  const { hostname, port: targetPort } = new URL(targetUrl);
  const requests: ProxiedRequest[] = [];
  const dropRules: { matches: RequestMatcher; resolve(status: number): void }[] = [];

  const server = createServer((incoming, outgoing) => {
    const request = { method: incoming.method ?? '', path: incoming.url ?? '' };
    requests.push(request);
    const ruleIndex = dropRules.findIndex((rule) => rule.matches(request));
    const [dropRule] = ruleIndex < 0 ? [] : dropRules.splice(ruleIndex, 1);

    const handleResponse = (response: IncomingMessage): void => {
      const status = response.statusCode ?? 502;
      if (!dropRule) return void response.pipe(outgoing.writeHead(status, response.headers));
      response.resume().on('end', () => {
        outgoing.destroy();
        dropRule.resolve(status);
      });
    };
    const options = { ...request, hostname, port: targetPort, headers: incoming.headers, agent: false };
    incoming.pipe(forwardRequest(options, handleResponse).on('error', () => outgoing.destroy()));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    dropNextResponse: (matches) => new Promise((resolve) => dropRules.push({ matches, resolve })),
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}
