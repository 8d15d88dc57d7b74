import { parseOrThrow, UserError } from '@tgmirror/base';
import { operations } from '@tgmirror/operations';
import type { Runtime } from '@tgmirror/runtime';
import type { FastifyInstance, FastifyPluginAsync, FastifyRequest } from 'fastify';
import { runConfinedImport } from './confined-import.ts';
import { type Endpoint, listEndpoints } from './endpoints.ts';

/** The body of `POST /v1/updates` is the updates themselves, so its other input is in the query string. */
export const updatesQuerySchema = operations.ingest.input.omit({ updates: true });

/** Registers a `/v1` route for each operation and action. */
export function createApiRoutes(runtime: Runtime): FastifyPluginAsync {
  return async (server) => {
    for (const endpoint of listEndpoints(runtime.config.providers)) {
      const { name, operation, ...route } = endpoint;
      if (name === 'ingest') server.register(async (scope) => registerUpdatesRoute(scope, runtime, endpoint));
      else if (name === 'import')
        server.route({ ...route, handler: (request) => runConfinedImport(runtime, getRequestInput(request)) });
      else server.route({ ...route, handler: (request) => runtime.call(name, getRequestInput(request)) });
    }
  };
}

function getRequestInput({ method, query, body }: FastifyRequest): unknown {
  if (method !== 'POST') return query;
  // Ignoring a parameter such as ?dry_run=true would perform a write that the caller did not intend.
  const [queryKey] = Object.keys(query ?? {});
  if (queryKey)
    throw new UserError('invalid', `${queryKey}: this route takes its input as a JSON body, not in the query string.`);
  return body ?? {};
}

function registerUpdatesRoute(scope: FastifyInstance, runtime: Runtime, { url, bodyLimit }: Endpoint): void {
  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body, done) => done(null, body));
  scope.post<{ Body?: Buffer }>(url, { bodyLimit }, ({ query, body }) => {
    const { mirror } = parseOrThrow(updatesQuerySchema, query);
    if (!body?.length) throw new UserError('invalid', 'The body is empty. With curl, use --data-binary @FILE.');
    return runtime.ingestStream([body], { mirror, source: 'http' });
  });
}
