import { UserError } from '@tgmirror/base';
import type { ProviderRegistry } from '@tgmirror/config';
import { parseActionName } from '@tgmirror/operations';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { getRequestPath, HttpError } from './errors.ts';

const ACTIONS_PREFIX = '/v1/actions/';

/** Responds with 405 if the path has a route for another method, otherwise with 404. */
export function handleNotFound(request: FastifyRequest, reply: FastifyReply): never {
  const url = getRequestPath(request);
  const allowedMethods = (['GET', 'POST'] as const).filter((method) => request.server.hasRoute({ method, url }));
  if (allowedMethods.length > 0) {
    reply.header('allow', allowedMethods.join(', '));
    throw new HttpError('method_not_allowed', `${url} accepts ${allowedMethods.join(' or ')}, not ${request.method}.`);
  }
  throw new UserError('not_found', `No route matches ${url}. /openapi.json describes the API.`);
}

/** Like `handleNotFound`, but lists the actions of `providers` if the path is that of an unknown action. */
export function createApiNotFoundHandler(providers: ProviderRegistry): typeof handleNotFound {
  return (request, reply) => {
    const url = getRequestPath(request);
    if (url.startsWith(ACTIONS_PREFIX)) parseActionName(providers, url.slice(ACTIONS_PREFIX.length));
    return handleNotFound(request, reply);
  };
}
