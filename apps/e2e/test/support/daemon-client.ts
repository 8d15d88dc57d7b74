interface RequestOptions {
  method?: string;
  headers?: Record<string, string>;
  body?: string | Buffer;
}

export type DaemonClient = ReturnType<typeof createDaemonClient>;

/** Returns a client of the daemon at `url`. `request` and `post` send `token` as a bearer token. */
export function createDaemonClient(url: string, token: string) {
  async function requestWithoutToken(path: string, options: RequestOptions = {}) {
    const response = await fetch(url + path, { redirect: 'manual', ...options });
    const { status, headers } = response;
    const bytes = Buffer.from(await response.arrayBuffer());
    const text = bytes.toString();
    const isJson = text !== '' && headers.get('content-type')?.startsWith('application/json');
    return { status, headers, bytes, text, body: isJson ? JSON.parse(text) : undefined };
  }
  const request = (path: string, options: RequestOptions = {}) =>
    requestWithoutToken(path, { ...options, headers: { authorization: `Bearer ${token}`, ...options.headers } });
  /** Sends a string or a buffer unchanged, and any other `value` as JSON. */
  const post = (path: string, value: unknown, method = 'POST') => {
    const body = typeof value === 'string' || Buffer.isBuffer(value) ? value : JSON.stringify(value);
    return request(path, { method, body, headers: { 'content-type': 'application/json' } });
  };
  return { url, token, requestWithoutToken, request, post };
}
