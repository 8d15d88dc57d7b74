import { lazy } from '@tgmirror/base';
import type { JobQueue } from '@tgmirror/queue';
import type { Runtime } from '@tgmirror/runtime';
import type { FastifyPluginAsync, FastifyReply, FastifyRequest } from 'fastify';

const BOARD_PATH = '/admin/queues';

const NO_REDIS_MESSAGE = `There are no queues to show, because this tgmirror runs without Redis.

Its jobs run inside the process, and posts are still mirrored: the page at / shows the status of each.
For Bull Board and for more workers, install redis-server or valkey-server, or set redis_url; then restart.
`;

/** Loads Bull Board on the first request. A listening server accepts no new routes, so the board has its own server. */
export function createBoardRoutes(runtime: Runtime, jobQueue: JobQueue): FastifyPluginAsync {
  const loadBoard = lazy(async () =>
    (await import('./board.ts')).createBoard(runtime, jobQueue.getBullQueues(), BOARD_PATH),
  );

  async function forwardToBoard(request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    if (jobQueue.getBullQueues().length === 0) return reply.send(NO_REDIS_MESSAGE);
    const { routing } = await loadBoard();
    reply.hijack();
    routing(request.raw, reply.raw);
    return reply;
  }

  return async (server) => {
    // Forwarding in `onRequest` leaves the body unread, so that the board's server can parse it.
    for (const url of [BOARD_PATH, `${BOARD_PATH}/*`]) server.all(url, { onRequest: forwardToBoard }, forwardToBoard);
  };
}
