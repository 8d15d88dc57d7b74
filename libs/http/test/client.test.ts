import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { type AddressInfo, createServer as createSocketServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, assert, expect, onTestFinished, test } from 'vitest';
import { getHeader, HttpClient, type HttpRequest, isSuccessResponse, parseResponseJson } from '../src/index.ts';

const http = new HttpClient();
afterAll(() => http.close());

async function startServer(
  listener: RequestListener,
): Promise<{ request: HttpRequest; getRequestCount(): number; close(): void }> {
  let requestCount = 0;
  const server = createServer(listener).on('request', () => requestCount++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = (): void => server.close().closeAllConnections();
  onTestFinished(close);
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/path?q=1`;
  return { request: { method: 'POST', url }, getRequestCount: () => requestCount, close };
}

const echoRequest: RequestListener = async (request, response) => {
  response.end(JSON.stringify({ url: request.url, type: request.headers['content-type'], body: await text(request) }));
};

test('sends JSON and reads the response', async () => {
  const response = await http.send({ ...(await startServer(echoRequest)).request, json: { text: 'привет' } });
  assert(response.kind === 'response' && isSuccessResponse(response));
  expect(parseResponseJson(response)).toEqual({
    url: '/path?q=1',
    type: 'application/json',
    body: '{"text":"привет"}',
  });
});

test('sends a form with a file', async () => {
  const file = { bytes: Buffer.from('pixels'), name: 'a.png', mimeType: 'image/png' };
  const response = await http.send({
    ...(await startServer(echoRequest)).request,
    form: { alt: 'A cat', absent: undefined, file },
  });
  assert(response.kind === 'response');
  expect(parseResponseJson(response)).toMatchObject({
    type: expect.stringMatching(/^multipart\/form-data; boundary=/),
    body: expect.stringMatching(
      /name="alt"\s+A cat\s+\S+\s+[^\n]*filename="a.png"\s+Content-Type: image\/png\s+pixels/,
    ),
  });
});

test('offers only HTTP/1.1 in a TLS handshake', async () => {
  const clientHello = Promise.withResolvers<Buffer>();
  await using server = createSocketServer((socket) =>
    socket.once('data', (bytes: Buffer) => {
      clientHello.resolve(bytes);
      socket.destroy();
    }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  expect(await http.send({ method: 'POST', url })).toMatchObject({ kind: 'not-sent' });
  // The ALPN list has 9 bytes: one length byte and the 8-byte protocol name.
  expect((await clientHello.promise).toString('latin1')).toContain('\x00\x09\x08http/1.1');
});

test('returns a redirect without following it', async () => {
  const server = await startServer((_, response) => response.writeHead(302, { location: '/next' }).end('<html>'));
  const response = await http.send(server.request);
  assert(response.kind === 'response');
  expect(isSuccessResponse(response)).toBe(false);
  expect(getHeader(response, 'location')).toBe('/next');
  expect(parseResponseJson(response)).toBeUndefined();
  expect(server.getRequestCount()).toBe(1);
});

test('a refused connection is not-sent', async () => {
  const server = await startServer(echoRequest);
  server.close();
  expect(await http.send(server.request)).toMatchObject({
    kind: 'not-sent',
    reason: expect.stringContaining('ECONNREFUSED'),
  });
});

test.for([{ sendGuard: () => false }, { signal: AbortSignal.abort() }])(
  'a request that is cancelled before its first byte is not-sent',
  async (option) => {
    const server = await startServer(echoRequest);
    expect(await http.send({ ...server.request, ...option })).toMatchObject({ kind: 'not-sent' });
    await http.send(server.request);
    expect(server.getRequestCount()).toBe(1);
  },
);

test.for<[string, RequestListener, Partial<HttpRequest>]>([
  ['a dropped connection', (request) => request.socket.destroy(), {}],
  ['a partial response', (request, response) => response.write('{', () => request.socket.destroy()), {}],
  ['a timeout', () => undefined, { timeoutMs: 500 }],
  ['an oversized response', (_, response) => response.end('x'.repeat(11)), { maxBytes: 10 }],
])('%s is unknown, and is not retried', async ([, listener, options]) => {
  const server = await startServer(listener);
  expect(await http.send({ ...server.request, ...options })).toMatchObject({ kind: 'unknown' });
  expect(server.getRequestCount()).toBe(1);
});

test('cancelling a request that has been sent is unknown', async () => {
  const abortController = new AbortController();
  const server = await startServer(() => abortController.abort());
  expect(await http.send({ ...server.request, signal: abortController.signal })).toEqual({
    kind: 'unknown',
    reason: 'the request was cancelled',
  });
});

test('truncate returns the first maxBytes of a body that never ends', async () => {
  const server = await startServer((_, response) => response.write('0123456789'));
  const response = await http.send({ ...server.request, maxBytes: 4, truncate: true });
  expect(response).toMatchObject({ status: 200, body: Buffer.from('0123') });
});
