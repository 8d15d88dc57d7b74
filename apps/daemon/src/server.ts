import { type Logger, MINUTE, parseBoundedJson } from '@tgmirror/base';
import { type FastifyInstance, fastify } from 'fastify';
import { createErrorHandler } from './errors.ts';
import { BODY_LIMIT } from './limits.ts';

export const CONTENT_SECURITY_POLICY =
  "default-src 'self'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'";

const SECURITY_HEADERS = {
  'cache-control': 'no-store',
  'content-security-policy': CONTENT_SECURITY_POLICY,
  'cross-origin-resource-policy': 'same-origin',
  // With `no-referrer`, browsers would also omit the origin from same-origin form posts.
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
};

/** Creates a server with the shared limits, security headers and error format, and no routes. */
export function createServer(log: Logger): FastifyInstance {
  const handleError = createErrorHandler(log);
  const server = fastify({
    bodyLimit: BODY_LIMIT.json,
    requestTimeout: 5 * MINUTE,
    frameworkErrors: handleError,
    return503OnClosing: false,
    // Forwarded headers only supply the public host and protocol. They never grant access.
    trustProxy: true,
    // Bull Board puts job ids in paths.
    routerOptions: { maxParamLength: 1000 },
  });
  server.setErrorHandler(handleError);
  server.removeAllContentTypeParsers();
  server.addContentTypeParser('application/json', { parseAs: 'buffer' }, async (_: unknown, body: Buffer) =>
    body.length === 0 ? undefined : parseBoundedJson(body, 'The body'),
  );
  server.addHook('onRequest', async (_, reply) => void reply.headers(SECURITY_HEADERS));
  return server;
}
