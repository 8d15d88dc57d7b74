// crosspost hard-codes https, and its X client hard-codes the host. This module redirects both to the fake servers.
import http from 'node:http';
import https from 'node:https';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** @param {string} xUrl */
export function redirectToLoopback(xUrl) {
  const require = createRequire(import.meta.url);
  require(join(dirname(require.resolve('twitter-api-v2')), 'globals.js')).API_V2_PREFIX = `${xUrl}/2/`;
  https.request = http.request;

  const { fetch } = globalThis;
  globalThis.fetch = (url, options) => {
    // crosspost joins Mastodon's media ids with commas, and the server then reads only the first id.
    const form = options?.body;
    if (form instanceof FormData && form.has('media_ids[]')) {
      const ids = String(form.get('media_ids[]')).split(',');
      form.delete('media_ids[]');
      for (const id of ids) form.append('media_ids[]', id);
    }
    return fetch(String(url).replace(/^https:\/\/127\.0\.0\.1:/, 'http://127.0.0.1:'), options);
  };
}
