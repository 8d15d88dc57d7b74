import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { brotliCompressSync, constants, deflateRawSync, deflateSync, gzipSync, zstdCompressSync } from 'node:zlib';
import { startProxy } from '@tgmirror/http/testing';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { LinkCardFetcher, type LinkCardFetcherOptions } from '../src/index.ts';
import { createSolidImage } from './images.ts';

const LOOPBACK = '127.0.0.1';

type Route = (response: ServerResponse, port: number) => void;

const createPageRoute =
  (body: string | Buffer, type = 'text/html'): Route =>
  (response) =>
    response.writeHead(200, { 'content-type': type }).end(body);
const createRedirectRoute =
  (getLocation: (port: number) => string): Route =>
  (response, port) =>
    response.writeHead(302, { location: getLocation(port) }).end();
const titledPageRoute = createPageRoute('<title>Tides</title>');

/** Every host name resolves to this test's server, so no other host is contacted. */
async function startSite(
  routes: Record<string, Route>,
  options: LinkCardFetcherOptions = { isAllowedAddress: () => true },
) {
  const requestedPaths: string[] = [];
  const server = createServer(({ url = '' }, response) => {
    requestedPaths.push(url);
    if (routes[url]) routes[url](response, port);
    else response.writeHead(404).end('<title>Not found</title>');
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  const { port } = server.address() as AddressInfo;
  const cards = new LinkCardFetcher({ resolve: async () => [LOOPBACK], ...options });
  onTestFinished(async () => {
    await cards.close();
    server.close();
  });
  return {
    requestedPaths,
    cards,
    port,
    fetch: (path: string, host = 'site.test') => cards.fetch(`http://${host}:${port}${path}`),
  };
}

describe('a card', () => {
  it('is created from Open Graph tags, after redirects', async () => {
    const image = await createSolidImage(40, 30).png().toBuffer();
    const { fetch, port } = await startSite({
      '/': createRedirectRoute(() => '/news/tides'),
      '/news/tides': createPageRoute(`<title>No</title><META content="Ebb &amp;\n flow" property="og:title">
        <meta name=description content='Twice a day'><meta property="og:image" content="chart.png">`),
      '/news/chart.png': createPageRoute(image, 'image/png'),
    });
    expect(await fetch('/')).toEqual({
      url: `http://site.test:${port}/`,
      title: 'Ebb & flow',
      description: 'Twice a day',
      image: { kind: 'image', bytes: image, mimeType: 'image/png', width: 40, height: 30 },
    });
  });

  it('reads the charset from the header or the page', async () => {
    const title = Buffer.from('<title>\xcc\xee\xf0\xe5</title>', 'latin1');
    const { fetch } = await startSite({
      '/header': createPageRoute(title, 'text/html; charset=windows-1251'),
      '/meta': createPageRoute(Buffer.concat([Buffer.from('<meta charset="windows-1251">'), title])),
      '/neither': createPageRoute('<title>Море</title>'),
    });
    for (const path of ['/header', '/meta', '/neither']) expect((await fetch(path))?.title).toBe('Море');
  });

  it.each(['/missing.png', '/', 'http://['])('omits the unusable image at %s', async (address) => {
    const { fetch } = await startSite({
      '/': createPageRoute(`<title>Tides</title><meta property="og:image" content="${address}">`),
    });
    expect(await fetch('/')).toEqual({ url: expect.any(String), title: 'Tides', description: '' });
  });

  it('is not created for a missing, untitled or non-HTML page, or a redirect loop', async () => {
    const routes = {
      '/untitled': createPageRoute('<p>Hello'),
      '/json': createPageRoute('<title>Tides</title>', 'application/json'),
      '/deep': createPageRoute('<div>'.repeat(400_000)),
      '/loop': createRedirectRoute(() => '/loop'),
      '/file': createRedirectRoute(() => 'data:text/html,<title>Tides</title>'),
    };
    const { fetch, cards } = await startSite(routes);
    for (const path of ['/missing', ...Object.keys(routes)]) expect(await fetch(path)).toBeUndefined();
    expect(await cards.fetch('not a URL')).toBeUndefined();
  });

  it('is not created if the response exceeds timeoutMs', async () => {
    const { fetch } = await startSite(
      { '/': (response) => response.write('<title>') },
      { isAllowedAddress: () => true, timeoutMs: 50 },
    );
    expect(await fetch('/')).toBeUndefined();
  });
});

describe.each([
  ['identity', (bytes) => bytes],
  ['UTF-8', (bytes) => bytes],
  ['gzip', gzipSync],
  ['X-Gzip', gzipSync],
  ['deflate', deflateSync],
  ['deflate', deflateRawSync],
  ['br', (bytes) => brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } })],
  ['zstd', zstdCompressSync],
  ['deflate, gzip', (bytes) => gzipSync(deflateSync(bytes))],
] as [string, (bytes: Buffer) => Buffer][])('Content-Encoding %s', (encoding, encode) => {
  const TITLE = '<title>Tides</title>';
  const createRoute = (...parts: (string | Buffer)[]): Route => {
    const body = encode(Buffer.concat(parts.map((part) => Buffer.from(part))));
    return (response) => response.writeHead(200, { 'content-encoding': encoding }).end(body);
  };

  it('is decoded for the page and its image', async () => {
    const image = await createSolidImage(40, 30).png().toBuffer();
    const { fetch } = await startSite({
      '/': createRoute(TITLE, '<meta property="og:image" content="/image">'),
      '/image': createRoute(image),
    });
    expect(await fetch('/')).toMatchObject({ title: 'Tides', image: { bytes: image } });
  });

  it('uses the start of a page that exceeds the size limit on the wire', async () => {
    const { fetch } = await startSite({ '/': createRoute(TITLE, '<!--', randomBytes(4 * 2 ** 20).toString('base64')) });
    expect((await fetch('/'))?.title).toBe('Tides');
  });

  it('applies the size limits to the decoded bytes', async () => {
    const padding = Buffer.alloc(9 * 2 ** 20, ' ');
    const { fetch } = await startSite({
      '/': createRoute(
        TITLE,
        '<meta property="og:image" content="/image">',
        padding,
        '<meta name=description content=x>',
      ),
      '/image': createRoute(await createSolidImage(40, 30).png().toBuffer(), padding),
    });
    expect(await fetch('/')).toEqual({ url: expect.any(String), title: 'Tides', description: '' });
  });
});

it.each([
  ['gzip', Buffer.from('<title>Tides</title>')],
  ['gzip, gzip, gzip', gzipSync(gzipSync(gzipSync('<title>Tides</title>')))],
])('creates no card from a corrupt or excessive encoding: %s', async (encoding, body) => {
  const { fetch } = await startSite({
    '/': (response) => response.writeHead(200, { 'content-encoding': encoding }).end(body),
  });
  expect(await fetch('/')).toBeUndefined();
});

describe.each(['http', 'socks5'] as const)('through a proxy (%s)', (protocol) => {
  it('tunnels to the checked IP address, and keeps the Host header', async () => {
    const proxy = await startProxy({ protocol });
    const route: Route = (response) => response.end(`<title>${response.req.headers.host}</title>`);
    const resolve = async () => ['::1', LOOPBACK];
    const { fetch, port } = await startSite(
      { '/': route },
      { proxy: proxy.url, resolve, isAllowedAddress: () => true },
    );
    expect((await fetch('/'))?.title).toBe(`site.test:${port}`);
    expect(proxy.targets).toEqual([`${LOOPBACK}:${port}`]);
  });

  it.each(['site.test', LOOPBACK, '2130706433'])('does not send the private host %s to the proxy', async (host) => {
    const proxy = await startProxy({ protocol });
    const { fetch } = await startSite({ '/': titledPageRoute }, { env: { HTTP_PROXY: proxy.url } });
    expect(await fetch('/', host)).toBeUndefined();
    expect(proxy.targets).toEqual([]);
  });

  it('does not let the proxy resolve a host that failed to resolve locally', async () => {
    const proxy = await startProxy({ protocol });
    const resolve = () => Promise.reject(new Error('no such host'));
    const { fetch } = await startSite(
      { '/': titledPageRoute },
      { proxy: proxy.url, resolve, isAllowedAddress: () => true },
    );
    expect(await fetch('/')).toBeUndefined();
    expect(proxy.targets).toEqual([]);
  });

  it('checks the target of a redirect', async () => {
    const proxy = await startProxy({ protocol });
    const { fetch, requestedPaths } = await startSite(
      { '/': createRedirectRoute((port) => `http://other.test:${port}/inner`), '/inner': titledPageRoute },
      { proxy: proxy.url, isAllowedAddress: vi.fn(() => false).mockReturnValueOnce(true) },
    );
    expect(await fetch('/')).toBeUndefined();
    expect(requestedPaths).toEqual(['/']);
    expect(proxy.targets).toHaveLength(1);
  });
});

describe('the SSRF guard', () => {
  it.each(['site.test', LOOPBACK, '2130706433', `[::ffff:${LOOPBACK}]`])(
    'blocks %s, which is loopback',
    async (host) => {
      const { fetch, requestedPaths } = await startSite({ '/': titledPageRoute }, {});
      expect(await fetch('/', host)).toBeUndefined();
      expect(requestedPaths).toEqual([]);
    },
  );

  const allowFirstAddressOnly = (): LinkCardFetcherOptions => ({
    isAllowedAddress: vi.fn(() => false).mockReturnValueOnce(true),
  });

  it.each(['other.test', LOOPBACK])('checks a redirect to %s again', async (host) => {
    const { fetch, requestedPaths } = await startSite(
      { '/': createRedirectRoute((port) => `http://${host}:${port}/inner`), '/inner': titledPageRoute },
      allowFirstAddressOnly(),
    );
    expect(await fetch('/')).toBeUndefined();
    expect(requestedPaths).toEqual(['/']);
  });

  it("checks the image's host", async () => {
    const route: Route = (response, port) =>
      createPageRoute(`<title>Tides</title><meta property="og:image" content="http://other.test:${port}/inner">`)(
        response,
        port,
      );
    const { fetch, requestedPaths } = await startSite({ '/': route }, allowFirstAddressOnly());
    expect((await fetch('/'))?.title).toBe('Tides');
    expect(requestedPaths).toEqual(['/']);
  });

  it('rejects a host if any of its addresses is not allowed', async () => {
    const { fetch, requestedPaths } = await startSite(
      { '/': titledPageRoute },
      { ...allowFirstAddressOnly(), resolve: async () => [LOOPBACK, LOOPBACK] },
    );
    expect(await fetch('/')).toBeUndefined();
    expect(requestedPaths).toEqual([]);
  });

  it('connects to the checked address without a second DNS lookup', async () => {
    const resolve = vi.fn(async () => [LOOPBACK]);
    const { fetch } = await startSite(
      { '/': titledPageRoute },
      { resolve, isAllowedAddress: (address) => address === LOOPBACK },
    );
    expect((await fetch('/'))?.title).toBe('Tides');
    expect(resolve.mock.calls).toEqual([['site.test']]);
  });

  it('returns no card if the DNS lookup fails', async () => {
    const { fetch } = await startSite({}, { resolve: () => Promise.reject(new Error('no such host')) });
    expect(await fetch('/')).toBeUndefined();
  });
});
