import { createHmac } from 'node:crypto';
import { SECOND } from '@tgmirror/base';
import type { OAuth1Keys } from './account-schema.ts';

export type Query = Record<string, string>;

/** The request fields that a signature covers. JSON and multipart bodies are excluded. */
export interface SignableRequest {
  method: string;
  /** Normalised, and without the query. */
  url: string;
  query?: Query;
}

/** The OAuth 1.0a `Authorization` header of one request (RFC 5849, HMAC-SHA1). */
export function signRequest(request: SignableRequest, keys: OAuth1Keys, nonce: string, now: number): string {
  const oauth = {
    oauth_consumer_key: keys.api_key,
    oauth_nonce: nonce,
    oauth_signature_method: 'HMAC-SHA1',
    oauth_timestamp: String(Math.floor(now / SECOND)),
    oauth_token: keys.access_token,
    oauth_version: '1.0',
  };
  const parameters = formatQueryString({ ...request.query, ...oauth });
  const base = `${request.method}&${percentEncode(request.url)}&${percentEncode(parameters)}`;
  const signature = createHmac('sha1', `${percentEncode(keys.api_secret)}&${percentEncode(keys.access_secret)}`)
    .update(base)
    .digest('base64');
  const fields = Object.entries({ ...oauth, oauth_signature: signature });
  return `OAuth ${fields.map(([name, value]) => `${name}="${percentEncode(value)}"`).join(', ')}`;
}

/** Sorted and encoded as the signature requires. The URL uses the same form, so the two cannot differ. */
export function formatQueryString(query: Query): string {
  return Object.entries(query)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]) => `${percentEncode(name)}=${percentEncode(value)}`)
    .join('&');
}

const percentEncode = (text: string): string =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
