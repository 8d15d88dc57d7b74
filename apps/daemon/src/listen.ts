import type { AddressInfo } from 'node:net';
import { getErrorCode, getErrorMessage, getLocalUrl, SECOND, UserError } from '@tgmirror/base';
import type { Config } from '@tgmirror/config';
import type { FastifyInstance } from 'fastify';

/** How long `closeServer` waits for in-flight requests. */
const SHUTDOWN_TIMEOUT_MS = 5 * SECOND;
const IDLE_CHECK_INTERVAL_MS = 20;

const LISTEN_ERROR_HINTS: Record<string, string> = {
  EADDRINUSE: 'the port is in use. Stop the process that uses it (perhaps another tgmirror), or set another http.port',
  EACCES: 'permission denied for the port. Set http.port above 1023',
  EADDRNOTAVAIL: 'no network interface has this IP address. Set http.host to a local one, such as 127.0.0.1',
};

/** Listens on `host` and `port`, and resolves to the server's URL as seen from this machine. */
export async function startListening(server: FastifyInstance, { host, port }: Config['http']): Promise<string> {
  await server.ready();
  await server.listen({ host, port }).catch((error) => {
    const hint =
      LISTEN_ERROR_HINTS[getErrorCode(error) ?? ''] ?? `${getErrorMessage(error)}. Check http.host and http.port`;
    throw new UserError('config', `Cannot listen on ${host}:${port}: ${hint}.`);
  });
  return getLocalUrl(host, (server.server.address() as AddressInfo).port);
}

/** Stops listening, and closes each connection once its response is sent or `SHUTDOWN_TIMEOUT_MS` has passed. */
export async function closeServer(server: FastifyInstance): Promise<void> {
  using _idleCheck = setInterval(() => server.server.closeIdleConnections(), IDLE_CHECK_INTERVAL_MS);
  using _timeout = setTimeout(() => server.server.closeAllConnections(), SHUTDOWN_TIMEOUT_MS);
  await server.close();
}
