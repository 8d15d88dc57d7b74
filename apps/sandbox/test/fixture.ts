import { createHmac } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { type Sandbox, startSandbox, type XAccount } from '../src/index.ts';

/** Starts a sandbox for one test, on a clock that advances only when the test sets `clock.time`. */
export async function startTestSandbox(): Promise<{ sandbox: Sandbox; clock: { time: number } }> {
  const clock = { time: Date.UTC(2027, 0, 1) };
  const sandbox = await startSandbox({ clock: { now: () => clock.time } });
  onTestFinished(() => sandbox.close());
  return { sandbox, clock };
}

export interface TestResponse {
  status: number;
  headers: Headers;
  body: ReturnType<typeof JSON.parse>;
}

/** Sends a FormData or Buffer `body` unchanged, and any other as JSON. */
export async function sendRequest(
  method: string,
  url: string,
  body?: object,
  headers: object = {},
): Promise<TestResponse> {
  const isRaw = body === undefined || body instanceof FormData || Buffer.isBuffer(body);
  const response = await fetch(url, {
    method,
    headers: { ...(!isRaw && { 'content-type': 'application/json' }), ...headers },
    body: isRaw ? body : JSON.stringify(body),
  });
  const isJson = response.headers.get('content-type')?.includes('json');
  return {
    status: response.status,
    headers: response.headers,
    body: await (isJson ? response.json() : response.text()),
  };
}

export function createForm(fields: Record<string, string | Buffer | Buffer[]>): FormData {
  const form = new FormData();
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values].flat()) form.append(name, typeof value === 'string' ? value : new Blob([value]));
  }
  return form;
}

export const createBearerHeader = (token: string): object => ({ authorization: `Bearer ${token}` });

/** An OAuth 1.0a header, for URLs whose parameters need no more than `encodeURIComponent`. */
export function createOAuth1Header(method: string, requestUrl: string, keys: XAccount['config'], time: number): object {
  const url = new URL(requestUrl);
  const oauth = Object.entries({
    oauth_consumer_key: keys.api_key,
    oauth_nonce: 'nonce',
    oauth_signature_method: 'HMAC-SHA1',
    oauth_timestamp: String(Math.floor(time / 1000)),
    oauth_token: keys.access_token,
  });
  const pairs = [...oauth, ...url.searchParams].map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
  const base = [method, url.origin + url.pathname, pairs.sort().join('&')].map(encodeURIComponent).join('&');
  const signature = createHmac('sha1', `${keys.api_secret}&${keys.access_secret}`).update(base).digest('base64');
  const fields = [...oauth, ['oauth_signature', encodeURIComponent(signature)]];
  return { authorization: `OAuth ${fields.map(([name, value]) => `${name}="${value}"`).join(', ')}` };
}
