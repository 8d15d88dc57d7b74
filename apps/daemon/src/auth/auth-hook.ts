import type { onRequestAsyncHookHandler } from 'fastify';
import { HttpError } from '../errors.ts';
import { type Credentials, requireSameOrigin } from './credentials.ts';
import { sendLoginPage } from './login.ts';

const MISSING_CREDENTIALS_MESSAGE =
  'Send the header "Authorization: Bearer TOKEN", or log in. `tgmirror token` prints the token.';
const INVALID_TOKEN_MESSAGE = 'The bearer token is invalid. `tgmirror token` prints the current token.';
/** Excludes Bull Board and the remote workers' routes, which show job data and logins. */
const READABLE_ROUTE = /^\/(v1\/|metrics$|openapi\.json$)/;

/** Returns a hook that rejects an unauthorized request before its body is read. */
export function createAuthHook(credentials: Credentials): onRequestAsyncHookHandler {
  return async (request, reply) => {
    const { method, headers, routeOptions } = request;
    const isSafeMethod = method === 'GET' || method === 'HEAD';
    switch (credentials.authenticate(request)) {
      case 'token':
        return;
      case 'session':
        return isSafeMethod ? undefined : requireSameOrigin(request);
      case 'read-token':
        if (isSafeMethod && READABLE_ROUTE.test(routeOptions.url ?? '')) return;
        throw new HttpError(
          'forbidden',
          'http.read_token grants access to GET /v1/…, /openapi.json and /metrics only.',
        );
      case 'metrics-token':
        if (routeOptions.url === '/metrics') return;
        throw new HttpError('forbidden', 'http.metrics_token grants access to /metrics only.');
      default:
        if (isSafeMethod && headers.accept?.includes('text/html')) {
          return sendLoginPage(reply.code(401).header('www-authenticate', 'Bearer'));
        }
        throw new HttpError(
          'unauthorized',
          /^Bearer /i.test(headers.authorization ?? '') ? INVALID_TOKEN_MESSAGE : MISSING_CREDENTIALS_MESSAGE,
        );
    }
  };
}
