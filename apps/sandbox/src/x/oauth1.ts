import { createHmac } from 'node:crypto';
import type { FakeRequest } from '../core/http-messages.ts';
import type { OAuth1Keys } from './account.ts';

const MAX_SKEW_MS = 300_000;

const percentEncode = (text: string): string =>
  encodeURIComponent(text).replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);

/** The access token that a request claims to be signed with. */
export const getOAuth1Token = (request: FakeRequest): string =>
  /oauth_token="([^"]*)"/.exec(request.headers.authorization ?? '')?.[1] ?? '';

/** Whether `request` has an unexpired OAuth 1.0a signature made with `keys`. */
export function hasValidSignature(request: FakeRequest, keys: OAuth1Keys, now: number): boolean {
  const pairs = [...(request.headers.authorization ?? '').matchAll(/(oauth_\w+)="([^"]*)"/g)];
  const oauth = new Map(pairs.map(([, name = '', value = '']) => [name, decodeURIComponent(value)]));
  const signature = oauth.get('oauth_signature');
  oauth.delete('oauth_signature');
  if (oauth.get('oauth_consumer_key') !== keys.api_key || oauth.get('oauth_signature_method') !== 'HMAC-SHA1')
    return false;
  const skew = Math.abs(Number(oauth.get('oauth_timestamp')) * 1000 - now);
  if (!oauth.get('oauth_nonce') || !(skew <= MAX_SKEW_MS)) return false;

  const parameters = [...oauth, ...request.query]
    .map(([name, value]) => [percentEncode(name), percentEncode(value)] as const)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map((pair) => pair.join('='))
    .join('&');
  const key = `${percentEncode(keys.api_secret)}&${percentEncode(keys.access_secret)}`;
  // A client with a hard-coded X URL, redirected to this server, signs for that URL.
  return [`http://${request.headers.host}`, 'https://api.x.com'].some((origin) => {
    const base = `${request.method}&${percentEncode(origin + request.path)}&${percentEncode(parameters)}`;
    return createHmac('sha1', key).update(base).digest('base64') === signature;
  });
}
