import { classifyResponse, createRateLimitFailure } from 'tgmirror/provider';

/**
 * Returns a function that sends one request, and classifies its result.
 * @param {import('./definition.js').Account} account
 * @param {import('tgmirror/provider').ProviderDeps} deps
 */
export function createClient({ url, token }, { http, clock }) {
  /**
   * @param {import('tgmirror/provider').HttpResponse} response
   * @returns {import('tgmirror/provider').Failure}
   */
  function classifyRejection(response) {
    const reason = `Noticeboard responded with HTTP ${response.status}`;
    if (response.status === 401) return { kind: 'operator', reason: 'Noticeboard rejected the token' };
    if (response.status === 429) return createRateLimitFailure(response, reason, 0, clock.now());
    return response.status === 404 ? { kind: 'refused', cause: 'gone', reason } : { kind: 'refused', reason };
  }

  /**
   * @template T
   * @param {'read' | 'write' | 'upload'} intent
   * @param {import('tgmirror/provider').BodySchema<T>} schema
   * @param {import('tgmirror/provider').HttpRequest} request Its `url` is relative to the server's.
   */
  return async function sendRequest(intent, schema, request) {
    const headers = { authorization: `Bearer ${token}` };
    const result = await http.send({ ...request, url: new URL(request.url, url).href, headers });
    return classifyResponse(result, { network: 'Noticeboard', intent, schema, onRejection: classifyRejection });
  };
}
