import { type Logger, MIB } from '@tgmirror/base';
import type { FastifyPluginAsync, FastifyReply } from 'fastify';
import { sendConsolePage } from '../console-files.ts';
import { type Credentials, requireSameOrigin } from './credentials.ts';

/** Any origin would do: it only resolves a path. */
const PLACEHOLDER_ORIGIN = 'http://tgmirror.invalid';

export const sendLoginPage = (reply: FastifyReply): Promise<FastifyReply> => sendConsolePage(reply, 'login');

/** Returns `next` as a path on this server, or `/` if it leads anywhere else. */
function toLocalPath(next: string | null): string {
  const url = URL.parse(next ?? '/', PLACEHOLDER_ORIGIN);
  return url?.origin === PLACEHOLDER_ORIGIN && !url.pathname.startsWith('//') ? url.pathname + url.search : '/';
}

/** Unauthenticated routes that exchange the token for a session cookie, and clear that cookie. */
export function createLoginRoutes(credentials: Credentials, log: Logger): FastifyPluginAsync {
  return async (server) => {
    server.removeAllContentTypeParsers();
    server.addContentTypeParser<string>('*', { parseAs: 'string' }, (_, body, done) => done(null, body));
    const formOptions = { bodyLimit: MIB / 8 };

    server.get('/login', (_, reply) => sendLoginPage(reply));

    server.post<{ Body?: string }>('/login', formOptions, (request, reply) => {
      const form = new URLSearchParams(request.body);
      const next = toLocalPath(form.get('next'));
      if (credentials.isToken(form.get('token')?.trim() ?? '')) {
        credentials.logIn(request, reply);
        return reply.redirect(next, 303);
      }
      log.warn({ from: request.socket.remoteAddress }, 'login rejected: invalid token');
      return reply.redirect(next === '/' ? '/login?failed' : `/login?failed&${new URLSearchParams({ next })}`, 303);
    });

    server.post('/logout', formOptions, (request, reply) => {
      requireSameOrigin(request);
      credentials.logOut(request, reply);
      return reply.redirect('/login', 303);
    });
  };
}
