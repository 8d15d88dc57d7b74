import { once } from 'node:events';
import { type IncomingMessage, request, type ServerResponse } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { writeResponse } from '../core/http-messages.ts';
import { Listener } from '../core/listener.ts';
import { serveAsset } from './static-files.ts';
import { LINK_PATH } from './view.ts';

const SCRIPT_NAME = 'console-links.js';
const SCRIPT_TAG = `<script type="module" src="/${SCRIPT_NAME}"></script>`;

/**
 * Serves the daemon at `daemonUrl` with one more script in each page, which points links to real sites, such as a
 * post's t.me link, at the demo page at `pageUrl`. The console therefore needs no demo mode.
 */
export async function startConsoleProxy(daemonUrl: string, pageUrl: string): Promise<Pick<Listener, 'url' | 'close'>> {
  async function routeRequest(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = incoming.url ?? '/';
    if (path === `/${SCRIPT_NAME}`) return writeResponse(response, await serveAsset(SCRIPT_NAME));
    if (!path.startsWith(`${LINK_PATH}?`)) return forwardRequest(incoming, response, daemonUrl);
    writeResponse(response, { status: 302, headers: { location: pageUrl + path } });
  }
  const listener = new Listener((incoming, response) =>
    routeRequest(incoming, response).catch(() => response.destroy()),
  );
  await listener.open();
  return listener;
}

/** Keeps the Host header, which the daemon compares with the request's origin. */
async function forwardRequest(incoming: IncomingMessage, response: ServerResponse, daemonUrl: string): Promise<void> {
  const { method, url: path, headers } = incoming;
  const outgoing = request(daemonUrl, { method, path, headers, agent: false });
  const [[upstream]] = await Promise.all([
    once(outgoing, 'response') as Promise<[IncomingMessage]>,
    pipeline(incoming, outgoing),
  ]);
  const status = upstream.statusCode ?? 502;
  if (!upstream.headers['content-type']?.startsWith('text/html')) {
    return pipeline(upstream, response.writeHead(status, upstream.headers));
  }
  const { 'content-length': _, ...htmlHeaders } = upstream.headers;
  response.writeHead(status, htmlHeaders).end((await readText(upstream)).replace('</head>', `${SCRIPT_TAG}</head>`));
}
