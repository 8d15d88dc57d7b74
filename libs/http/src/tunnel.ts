import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { isIPv4, isIPv6, type LookupFunction, type Socket } from 'node:net';
import { promisify } from 'node:util';
import { getErrorMessage, type ProxyServer, SECOND } from '@tgmirror/base';
import { SocksClient } from 'socks';
import { buildConnector } from 'undici';

const HANDSHAKE_TIMEOUT_MS = 20 * SECOND;

interface Endpoint {
  host: string;
  port: number;
}

export interface TunnelOptions {
  proxy: ProxyServer;
  /** If set, it resolves each target host and the proxy receives the IP address. Otherwise the proxy resolves it. */
  lookup?: LookupFunction;
  /** Aborts the handshakes in progress. */
  signal: AbortSignal;
}

/**
 * Returns an undici connector that reaches each target through `proxy`, by CONNECT or SOCKS5.
 * Plain HTTP is tunnelled too. A proxy failure therefore always precedes the request's first byte and is `not-sent`,
 * and a proxy's 403 or 502 is never mistaken for the target's response.
 */
export function createTunnelConnector({ proxy, lookup, signal }: TunnelOptions): buildConnector.connector {
  const connect = promisify<buildConnector.Options, Socket | null>(buildConnector({ allowH2: false }));

  async function openTunnel(target: Endpoint): Promise<Socket> {
    const { hostname, port } = proxy;
    const protocol = proxy.protocol === 'https:' ? 'https:' : 'http:';
    const host = formatAuthority({ host: hostname, port });
    const socket = (await connect({ protocol, hostname, host, port: String(port) }).catch(
      prefixError('cannot connect to the proxy'),
    )) as Socket;
    const abort = (): void => void socket.destroy(new Error('the client was closed'));
    const timer = setTimeout(
      () => socket.destroy(new Error(`no handshake response within ${HANDSHAKE_TIMEOUT_MS / SECOND} s`)),
      HANDSHAKE_TIMEOUT_MS,
    );
    signal.addEventListener('abort', abort);
    try {
      signal.throwIfAborted();
      await (proxy.protocol === 'socks5:' ? negotiateSocks : negotiateConnect)(socket, proxy, target);
      return socket;
    } catch (error) {
      socket.destroy();
      return prefixError(`the proxy did not open a tunnel to ${formatAuthority(target)}`)(error);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
    }
  }

  async function connectToTarget(options: buildConnector.Options): Promise<Socket> {
    const isHttps = options.protocol === 'https:';
    const host = lookup ? await resolveHost(lookup, options.hostname) : options.hostname;
    const httpSocket = await openTunnel({ host, port: Number(options.port || (isHttps ? 443 : 80)) });
    return isHttps ? ((await connect({ ...options, httpSocket })) as Socket) : httpSocket;
  }

  return (options, callback) =>
    void connectToTarget(options).then(
      (socket) => callback(null, socket),
      (error: Error) => callback(error, null),
    );
}

async function negotiateConnect(socket: Socket, { credentials }: ProxyServer, target: Endpoint): Promise<void> {
  const authority = formatAuthority(target);
  const token = credentials && Buffer.from(`${credentials.username}:${credentials.password}`).toString('base64');
  const headers = {
    host: authority,
    connection: 'keep-alive',
    ...(token && { 'proxy-authorization': `Basic ${token}` }),
  };
  const connectRequest = request({ method: 'CONNECT', path: authority, headers, createConnection: () => socket }).end();
  const [{ statusCode = 0 }] = (await once(connectRequest, 'connect')) as [IncomingMessage];
  if (statusCode === 407) throw new Error('HTTP 407; check the user name and password in the proxy URL');
  if (statusCode < 200 || statusCode > 299) throw new Error(`HTTP ${statusCode}`);
}

async function negotiateSocks(socket: Socket, proxy: ProxyServer, destination: Endpoint): Promise<void> {
  const { hostname: host, port, credentials } = proxy;
  await SocksClient.createConnection({
    command: 'connect',
    proxy: { type: 5, host, port, userId: credentials?.username, password: credentials?.password },
    destination,
    existing_socket: socket,
  });
}

/** Prefers IPv4, because the proxy's host may have no IPv6 route. */
function resolveHost(lookup: LookupFunction, hostname: string): Promise<string> {
  if (isIPv4(hostname) || isIPv6(hostname)) return Promise.resolve(hostname);
  return new Promise((resolve, reject) =>
    lookup(hostname, { all: true }, (error, result) => {
      const addresses = typeof result === 'string' ? [result] : result.map(({ address }) => address);
      const address = addresses.find(isIPv4) ?? addresses[0];
      if (error || !address) reject(error ?? new Error(`${hostname} has no IP address`));
      else resolve(address);
    }),
  );
}

const formatAuthority = ({ host, port }: Endpoint): string => `${isIPv6(host) ? `[${host}]` : host}:${port}`;

/** The new error has no `cause`, because a SOCKS error carries the credentials, and no `code` that undici would retry. */
const prefixError =
  (prefix: string) =>
  (error: unknown): never => {
    throw new Error(`${prefix}: ${getErrorMessage(error)}`);
  };
