import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { createServer as createSocketServer } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { TLSSocket } from 'node:tls';
import { redactSecrets } from '@tgmirror/base';
import { assert, describe, expect, onTestFinished, test, vi } from 'vitest';
import { HttpClient, type HttpClientOptions, parseResponseJson } from '../src/index.ts';
import { createTrustedCertificate, listenOnLoopback, startProxy } from './support.ts';

const CREDENTIALS = 'alice:p@ss/wörd%41';

function createClient(options: HttpClientOptions) {
  const http = new HttpClient(options);
  onTestFinished(() => http.close());
  return http;
}

const describeRequest: RequestListener = async (request, response) => {
  const { headers, socket } = request;
  const byteCount = (await buffer(request)).length;
  response.end(JSON.stringify({ headers, byteCount, servername: (socket as TLSSocket).servername }));
};

async function startTarget(listener = describeRequest) {
  const handleRequest = vi.fn(listener);
  const server = createServer(handleRequest);
  const port = await listenOnLoopback(server);
  return { request: { method: 'POST', url: `http://127.0.0.1:${port}/` } as const, handleRequest, server };
}

describe.each(['http', 'https', 'socks5'] as const)('a proxy (%s)', (protocol) => {
  test('resolves the host, carries TLS end to end, and reuses its tunnel', async () => {
    const proxy = await startProxy({ protocol, credentials: CREDENTIALS });
    const port = await listenOnLoopback(createHttpsServer(createTrustedCertificate('api.test'), describeRequest));
    const http = createClient({ proxy: proxy.url });
    for (const byteCount of [1, 3_000_000, 1]) {
      const response = await http.send({
        method: 'POST',
        url: `https://api.test:${port}`,
        bytes: Buffer.alloc(byteCount),
      });
      assert(response.kind === 'response');
      expect(parseResponseJson(response)).toMatchObject({ byteCount, servername: 'api.test' });
      expect(response.body.toString()).not.toContain('proxy-');
      await new Promise(setImmediate);
    }
    expect(proxy.targets).toEqual([`api.test:${port}`]);
  });

  test("verifies the target's certificate against its name, also when a lookup pins the IP address", async () => {
    const proxy = await startProxy({ protocol });
    const port = await listenOnLoopback(createHttpsServer(createTrustedCertificate('api.test'), describeRequest));
    const http = createClient({
      proxy: proxy.url,
      lookup: (_host, _options, callback) => callback(null, [{ address: '127.0.0.1', family: 4 }]),
    });
    expect(await http.send({ method: 'GET', url: `https://api.test:${port}` })).toMatchObject({ status: 200 });
    expect(await http.send({ method: 'GET', url: `https://other.test:${port}` })).toMatchObject({
      kind: 'not-sent',
      reason: expect.stringContaining('does not match'),
    });
    expect(new Set(proxy.targets)).toEqual(new Set([`127.0.0.1:${port}`]));
  });

  test('carries a large plain HTTP response', async () => {
    const target = await startTarget((_, response) => response.end(Buffer.alloc(3_000_000)));
    const response = await createClient({ proxy: (await startProxy({ protocol })).url }).send(target.request);
    assert(response.kind === 'response');
    expect(response.body.length).toBe(3_000_000);
  });

  test('that rejects the credentials is not-sent, and is named without them', async () => {
    const [proxy, target] = [await startProxy({ protocol, credentials: CREDENTIALS }), await startTarget()];
    const result = await createClient({ proxy: proxy.origin.replace('//', '//alice:abc@') }).send(target.request);
    assert(result.kind === 'not-sent');
    expect(result.reason).toContain(`via proxy ${proxy.origin}: `);
    expect(result.reason).toMatch(/407|Authentication failed/);
    expect(result.reason).not.toMatch(/alice|abc/);
    expect(target.handleRequest).not.toHaveBeenCalled();
  });

  test.for(['proxy', 'target'] as const)('is not-sent if the %s is not listening', async (name) => {
    const servers = { proxy: await startProxy({ protocol }), target: await startTarget() };
    servers[name].server.close();
    expect(await createClient({ proxy: servers.proxy.url }).send(servers.target.request)).toEqual({
      kind: 'not-sent',
      reason: expect.stringContaining(
        `via proxy ${servers.proxy.origin}: ${name === 'proxy' ? 'cannot connect' : 'the proxy did not open a tunnel'}`,
      ),
    });
    expect(servers.target.handleRequest).not.toHaveBeenCalled();
  });

  test('that closes the connection during the handshake is not-sent, without a retry', async () => {
    const handleConnection = vi.fn((socket) => socket.once('data', () => socket.end()));
    const proxy = `${protocol}://127.0.0.1:${await listenOnLoopback(createSocketServer(handleConnection))}`;
    expect(await createClient({ proxy }).send((await startTarget()).request)).toMatchObject({ kind: 'not-sent' });
    expect(handleConnection).toHaveBeenCalledOnce();
  });

  test('is unknown if the connection is lost after the request', async () => {
    const [proxy, target] = [await startProxy({ protocol }), await startTarget(({ socket }) => socket.destroy())];
    expect(await createClient({ proxy: proxy.url }).send(target.request)).toEqual({
      kind: 'unknown',
      reason: expect.stringContaining(proxy.origin),
    });
    expect(target.handleRequest).toHaveBeenCalledOnce();
  });

  test('sends nothing if the sendGuard is denied once the tunnel is open', async () => {
    const [proxy, target] = [await startProxy({ protocol }), await startTarget()];
    const http = createClient({ proxy: proxy.url });
    const sendGuard = () => proxy.targets.length === 0;
    expect(await http.send({ ...target.request, sendGuard })).toMatchObject({ kind: 'not-sent' });
    await http.send(target.request);
    expect(target.handleRequest).toHaveBeenCalledOnce();
  });
});

test.for(['http', 'socks5'])(
  'a %s handshake that times out is not-sent, and ends with the client',
  async (protocol) => {
    const server = createSocketServer((socket) => socket.resume());
    const proxy = `${protocol}://127.0.0.1:${await listenOnLoopback(server)}`;
    const socketClosed = once(server, 'connection').then(([socket]) => once(socket, 'close'));
    const http = createClient({ proxy });
    expect(await http.send({ ...(await startTarget()).request, timeoutMs: 300 })).toEqual({
      kind: 'not-sent',
      reason: `via proxy ${proxy}: no response within 0.3 s`,
    });
    const closedAt = Date.now();
    await Promise.all([http.close(), socketClosed]);
    expect(Date.now() - closedAt).toBeLessThan(5000);
  },
);

test('a request that timed out is not sent when its tunnel opens later', async () => {
  const target = await startTarget();
  const server = createServer();
  const connectEvent = once(server, 'connect');
  const http = createClient({ proxy: `http://127.0.0.1:${await listenOnLoopback(server)}` });
  expect(await http.send({ ...target.request, timeoutMs: 200 })).toMatchObject({ kind: 'not-sent' });
  const [, socket] = await connectEvent;
  socket.write('HTTP/1.1 200 OK\r\n\r\n');
  expect(await buffer(socket)).toHaveLength(0);
});

test("withProxy overrides the client's proxy", async () => {
  const [first, second, target] = [await startProxy(), await startProxy(), await startTarget()];
  const http = createClient({ env: { HTTP_PROXY: first.url } });
  const getTunnelCounts = async (proxy: string | undefined) => {
    expect(await http.withProxy(proxy).send(target.request)).toMatchObject({ status: 200 });
    return [first.targets.length, second.targets.length];
  };
  expect(await getTunnelCounts('direct')).toEqual([0, 0]);
  expect(await getTunnelCounts(second.url)).toEqual([0, 1]);
  expect(await getTunnelCounts(undefined)).toEqual([1, 1]);
});

test('an invalid variable fails the request instead of connecting directly', async () => {
  const target = await startTarget();
  const result = await createClient({ env: { ALL_PROXY: 'socks4://alice:abc@127.0.0.1:1' } }).send(target.request);
  expect(result).toEqual({ kind: 'not-sent', reason: expect.stringMatching(/^ALL_PROXY is not a valid proxy URL/) });
  expect(JSON.stringify(result)).not.toContain('abc');
  expect(target.handleRequest).not.toHaveBeenCalled();
});

test("a variable's password is redacted, both encoded and decoded", () => {
  createClient({ env: { https_proxy: 'bob:open%20sesame@127.0.0.1:1' } });
  expect(redactSecrets('open%20sesame, open sesame')).toBe('[secret], [secret]');
});
