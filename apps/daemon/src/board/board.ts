import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { createBullBoard } from '@bull-board/api';
import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import type { ControllerHandlerReturnType, HTTPStatus } from '@bull-board/api/typings/app';
import { FastifyAdapter } from '@bull-board/fastify';
import { getErrorMessage } from '@tgmirror/base';
import type { JobQueue } from '@tgmirror/queue';
import type { Runtime } from '@tgmirror/runtime';
import type { FastifyInstance } from 'fastify';
import { HTTP_STATUS_BY_CODE } from '../errors.ts';
import { handleNotFound } from '../not-found.ts';
import { CONTENT_SECURITY_POLICY, createServer } from '../server.ts';
import { formatJobTitle, getJobLink } from './job-labels.ts';
import { MirrorAdapter } from './mirror-adapter.ts';

type Queues = ReturnType<JobQueue['getBullQueues']>;

const BOARD_SECURITY_POLICY = `${CONTENT_SECURITY_POLICY}; style-src 'self' 'unsafe-inline'; img-src 'self' data:`;
const EXTERNAL_LINK_TAG = /<link href="https:[^>]*>/g;

const QUEUE_DESCRIPTIONS: Record<string, string> = {
  poll: 'Fetches updates from Telegram into the inbox.',
  ingest: 'Projects the updates in the inbox, and plans their publications.',
  albums: 'Flushes albums whose parts have all arrived.',
};
const MIRROR_QUEUE_DESCRIPTION =
  "Accepts producers' posts and starts account publishers. No button here can duplicate or lose a post.";

/** Creates a server for Bull Board that never listens. The caller authenticates requests and forwards them to it. */
export async function createBoard(runtime: Runtime, queues: Queues, path: string): Promise<FastifyInstance> {
  const serverAdapter = new FastifyAdapter().setBasePath(path);
  createBullBoard({
    queues: queues.map((queue) => createQueueAdapter(runtime, queue)),
    serverAdapter,
    options: {
      uiBasePath: dirname(createRequire(import.meta.url).resolve('@bull-board/ui/package.json')),
      uiConfig: { boardTitle: 'tgmirror', hideDocsLink: true, miscLinks: [{ text: 'Console', url: '/' }] },
    },
  });
  serverAdapter.setErrorHandler(handleBoardError);

  const server = createServer(runtime.log);
  server.setNotFoundHandler(handleNotFound);
  server.addHook('onSend', async (_, reply, payload) => {
    if (typeof payload !== 'string' || !String(reply.getHeader('content-type')).startsWith('text/html')) return payload;
    reply.header('content-security-policy', BOARD_SECURITY_POLICY);
    return payload.replace(EXTERNAL_LINK_TAG, '');
  });
  await server.register(serverAdapter.registerPlugin(), { prefix: path }).ready();
  return server;
}

/** Replaces Bull Board's default handler, which reports a rejection as an internal error and does not redact secrets. */
function handleBoardError(error: Error & { statusCode?: number }): ControllerHandlerReturnType {
  const isRejection = error.statusCode === HTTP_STATUS_BY_CODE.conflict;
  const key = isRejection ? 'ERRORS.FORBIDDEN' : 'ERRORS.INTERNAL_SERVER_ERROR';
  return { status: (error.statusCode ?? 500) as HTTPStatus, body: { error: { key }, message: getErrorMessage(error) } };
}

function createQueueAdapter(runtime: Runtime, queue: Queues[number]): BullMQAdapter {
  const description = QUEUE_DESCRIPTIONS[queue.name];
  if (description) return new BullMQAdapter(queue, { description, externalJobUrl: getJobLink });
  const adapter = new MirrorAdapter(queue, { description: MIRROR_QUEUE_DESCRIPTION, externalJobUrl: getJobLink });
  adapter.setFormatter('name', (job) => formatJobTitle(runtime, queue.name, job));
  return adapter;
}
