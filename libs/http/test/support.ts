import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { getCACertificates, setDefaultCACertificates } from 'node:tls';
import { onTestFinished } from 'vitest';

/** Listens on loopback until the test ends, and returns the port. */
export async function listenOnLoopback(server: Server): Promise<number> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => sockets.add(socket.on('error', () => undefined)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return (server.address() as AddressInfo).port;
}

/** Creates a self-signed certificate for `hostname`, which this process trusts until the test ends. */
export function createTrustedCertificate(hostname: string) {
  const directory = mkdtempSync(join(tmpdir(), 'tgm-tls-'));
  const options = '-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -keyout key.pem -out cert.pem';
  const names = ['-subj', `/CN=${hostname}`, '-addext', `subjectAltName=DNS:${hostname}`];
  execFileSync('openssl', ['req', ...options.split(' '), ...names], { cwd: directory, stdio: 'ignore' });
  const [key, cert = ''] = ['key.pem', 'cert.pem'].map((name) => readFileSync(join(directory, name), 'utf8'));
  rmSync(directory, { recursive: true });
  const previousCertificates = getCACertificates();
  setDefaultCACertificates([...previousCertificates, cert]);
  onTestFinished(() => setDefaultCACertificates(previousCertificates));
  return { key, cert };
}

export interface ProxyOptions {
  protocol?: 'http' | 'https' | 'socks5';
  /** The required `username:password`, not percent-encoded. */
  credentials?: string;
}

/**
 * A CONNECT (RFC 9110) or SOCKS5 (RFC 1928, RFC 1929) proxy. It records each requested `host:port` in `targets`,
 * and connects to that port on 127.0.0.1 whatever the host is.
 */
export async function startProxy({ protocol = 'http', credentials }: ProxyOptions = {}) {
  const targets: string[] = [];

  function relayConnection(
    client: Duplex,
    target: string,
    successReply: string | Buffer,
    failureReply: string | Buffer,
  ) {
    targets.push(target);
    const upstream = connect(Number(target.split(':').at(-1)), '127.0.0.1', () => {
      client.write(successReply);
      client.pipe(upstream).pipe(client);
    });
    upstream.on('error', ({ syscall }: NodeJS.ErrnoException) => client.end(syscall === 'connect' ? failureReply : ''));
    client.on('close', () => upstream.destroy()).on('error', () => undefined);
  }

  async function serveSocks(client: Socket) {
    const readMessage = async (): Promise<Buffer> => (await once(client, 'data'))[0];
    const method = credentials ? 2 : 0;
    if (!(await readMessage()).subarray(2).includes(method)) return client.end(Buffer.from([5, 0xff]));
    client.write(Buffer.from([5, method]));
    if (credentials) {
      const login = await readMessage();
      const usernameEnd = 2 + login.readUInt8(1);
      const isValid = `${login.subarray(2, usernameEnd)}:${login.subarray(usernameEnd + 1)}` === credentials;
      if (!isValid) return client.end(Buffer.from([1, 1]));
      client.write(Buffer.from([1, 0]));
    }
    const request = await readMessage();
    const host = request[3] === 3 ? request.subarray(5, -2).toString() : request.subarray(4, -2).join('.');
    const createReply = (code: number) => Buffer.from([5, code, 0, 1, 0, 0, 0, 0, 0, 0]);
    return relayConnection(
      client,
      `${host}:${request.readUInt16BE(request.length - 2)}`,
      createReply(0),
      createReply(5),
    );
  }

  function createConnectServer() {
    const server = protocol === 'https' ? createHttpsServer(createTrustedCertificate('localhost')) : createHttpServer();
    const expectedHeader = credentials && `Basic ${Buffer.from(credentials).toString('base64')}`;
    return server.on('connect', ({ url = '', headers }, client) => {
      if (headers['proxy-authorization'] !== expectedHeader) client.end('HTTP/1.1 407 Unauthorized\r\n\r\n');
      else relayConnection(client, url, 'HTTP/1.1 200 OK\r\n\r\n', 'HTTP/1.1 502 Bad Gateway\r\n\r\n');
    });
  }

  const server =
    protocol === 'socks5' ? createServer((client) => serveSocks(client).catch(() => undefined)) : createConnectServer();
  const host = `${protocol === 'https' ? 'localhost' : '127.0.0.1'}:${await listenOnLoopback(server)}`;
  const userInfo = credentials ? `${credentials.split(':').map(encodeURIComponent).join(':')}@` : '';
  return { url: `${protocol}://${userInfo}${host}`, origin: `${protocol}://${host}`, targets, server };
}
