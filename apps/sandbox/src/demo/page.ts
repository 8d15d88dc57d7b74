import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type FakeRequest,
  type FakeResponse,
  RequestRejection,
  readRequest,
  writeResponse,
} from '../core/http-messages.ts';
import { Listener } from '../core/listener.ts';
import { Router } from '../core/router.ts';
import type { Sandbox } from '../sandbox.ts';
import { createErrorResponse, deletePost, editDraft, postDraft } from './composer.ts';
import type { DemoChannel } from './demo-channel.ts';
import { type DemoMirror, DemoState, type DemoTimeline } from './demo-state.ts';
import { serveAsset, servePage } from './static-files.ts';
import { findCopy, getCopyPath, getPostText, LINK_PATH } from './view.ts';

const MAX_BODY_MB = 100;
const REFRESH_INTERVAL_MS = 200;
const CONTENT_SECURITY_POLICY = "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'";
const ASSET_NAMES = ['demo.css', 'feed.css', 'main.js'];

/** The options of `startDemoPage`. */
export interface DemoPageOptions {
  sandbox: Sandbox;
  channel: DemoChannel;
  timelines: readonly DemoTimeline[];
  /** Default: any free port. */
  port?: number | undefined;
}

/** A running demo page. */
export interface DemoPage {
  url: string;
  /** Returns the URL at which the page serves the copy whose URL on the real network would be `url`. */
  getCopyUrl(provider: string, url: string): string;
  /** Makes the page show the publications of `mirror`, and link to its console. */
  connect(mirror: DemoMirror): void;
  close(): Promise<void>;
}

type Handler = (request: FakeRequest, id: string) => FakeResponse | Promise<FakeResponse>;

/** Serves a page on 127.0.0.1 for posting to `channel` and viewing `timelines`, and a page for each copy. */
export async function startDemoPage({ sandbox, channel, timelines, port }: DemoPageOptions): Promise<DemoPage> {
  const demoState = new DemoState(sandbox.telegram, channel, timelines);
  const router = createRouter(demoState, channel);

  const listener = new Listener(async (incoming, response) => {
    response
      .setHeader('content-security-policy', CONTENT_SECURITY_POLICY)
      .setHeader('x-content-type-options', 'nosniff');
    try {
      validateRequest(incoming);
      if (incoming.url === '/events') return await streamState(response, demoState);
      const request = await readRequest(incoming).catch(() => {
        throw createErrorResponse(400, 'The request body is malformed or incomplete.');
      });
      const route = router.find(request);
      if (!route) throw createErrorResponse(404, `No route matches ${request.method} ${request.path}.`);
      writeResponse(response, await route.value(request, route.id));
    } catch (error) {
      if (response.headersSent) return void response.end();
      const rejection = error instanceof RequestRejection ? error : createErrorResponse(500, String(error));
      writeResponse(response, rejection.response);
    }
  }, port);
  await listener.open();
  return {
    url: listener.url,
    getCopyUrl: (provider, url) => listener.url + getCopyPath(provider, url),
    connect(mirror) {
      demoState.mirror = mirror;
    },
    close: () => listener.close(),
  };
}

function createRouter(demoState: DemoState, channel: DemoChannel): Router<Handler> {
  const router = new Router<Handler>();
  for (const name of ASSET_NAMES) router.add(`GET /${name}`, () => serveAsset(name));
  router.add('GET /', () => servePage());
  router.add('GET /copies/:provider/:key', async ({ path }) =>
    servePage(
      findCopy(await demoState.getView(), path)
        ?.entry.posts.map(getPostText)
        .join('\n'),
    ),
  );
  router.add(`GET ${LINK_PATH}`, ({ query }) => {
    const location = findLocalPath(channel, query.get('url') ?? '');
    return location ? { status: 302, headers: { location } } : servePage();
  });
  router.add('GET /images/:id', (_request, id) => demoState.getFile(id));
  router.add('POST /posts', ({ body }) => postDraft(channel.chat, body));
  router.add('PUT /posts/:id', ({ body }, id) => editDraft(channel.chat, id, body));
  router.add('DELETE /posts/:id', (_request, id) => deletePost(channel, id));
  return router;
}

/** The demo's own path for a link to the channel, to one of its posts, or to a copy. */
function findLocalPath(channel: DemoChannel, url: string): string | undefined {
  const { hostname, pathname = '' } = URL.parse(url) ?? {};
  if (hostname === '127.0.0.1' && pathname.startsWith('/copies/')) return pathname;
  const [, username, messageId] = pathname.split('/');
  if (hostname !== 't.me' || username?.toLowerCase() !== channel.chat.username) return undefined;
  const [firstMessage] = channel.findPost(Number(messageId)) ?? [];
  return firstMessage ? `/?post=${firstMessage.message_id}` : '/';
}

/** Rejects cross-origin and oversized requests. The page has no login, and its state contains `consoleUrl`. */
function validateRequest({ headers }: IncomingMessage): void {
  const { host = '', origin = `http://${host}` } = headers;
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host) || origin !== `http://${host}`) {
    throw createErrorResponse(403, 'The Host or Origin header is not allowed. Open the URL that the demo printed.');
  }
  if (headers['transfer-encoding']) throw createErrorResponse(411, 'The request must have a Content-Length header.');
  if (Number(headers['content-length']) > MAX_BODY_MB * 2 ** 20) {
    throw createErrorResponse(413, `Attach at most ${MAX_BODY_MB} MB of images.`);
  }
}

/** Sends each new state as a server-sent event. It polls, since a publication's reason changes without any request. */
async function streamState(response: ServerResponse, demoState: DemoState): Promise<void> {
  response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store' });
  for (let lastSent = ''; !response.destroyed; await sleep(REFRESH_INTERVAL_MS, undefined, { ref: false })) {
    const current = JSON.stringify(await demoState.getView());
    if (current !== lastSent) response.write(`data: ${current}\n\n`);
    lastSent = current;
  }
}
