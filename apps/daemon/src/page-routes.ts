import { parseOrThrow } from '@tgmirror/base';
import { type ConsoleQueryName, consoleContracts, integerField } from '@tgmirror/operations';
import type { Runtime } from '@tgmirror/runtime';
import type { FastifyPluginAsync } from 'fastify';
import * as z from 'zod';
import { sendConsolePage } from './console-files.ts';

/** The console selects its screen by the path. */
const SCREEN_PATHS = ['/', '/posts', '/posts/:chat/:message', '/rules', '/accounts'];

const thumbnailSchema = z.object({ chat: integerField, message: integerField, file: z.string().optional() });

/** Serves the console and its read-only data; its buttons call `/v1`. Register behind authentication. */
export function createPageRoutes(runtime: Runtime): FastifyPluginAsync {
  return async (server) => {
    for (const path of SCREEN_PATHS) server.get(path, (_request, reply) => sendConsolePage(reply, 'index'));

    for (const [name, { route }] of Object.entries(consoleContracts)) {
      const method = route.startsWith('GET') ? 'GET' : 'POST';
      server.route({
        method,
        url: route.replace(/^\w+ /, '/page'),
        handler: ({ query, body }) =>
          runtime.console.runQuery(name as ConsoleQueryName, method === 'GET' ? query : body),
      });
    }

    // Cached as immutable: the URL identifies the file, so an edit that replaces the image changes the URL.
    server.get('/page/thumbnails/:chat/:message', async (request, reply) => {
      const selector = parseOrThrow(thumbnailSchema, Object.assign({}, request.query, request.params));
      const jpeg = await runtime.console.getThumbnail(selector);
      if (!jpeg) return reply.code(204).send();
      return reply.header('cache-control', 'private, max-age=604800, immutable').type('image/jpeg').send(jpeg);
    });
  };
}
