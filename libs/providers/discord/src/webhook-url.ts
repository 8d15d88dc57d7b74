const WEBHOOK_PATH = /^(?<prefix>.*)\/webhooks\/(?<id>\d+)\/(?<token>[\w.-]+)\/?$/;
const LOOPBACK_HOST = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;
const API_PREFIX = /\/api(?:\/v\d+)?$/;

export interface Webhook {
  id: string;
  token: string;
  /** The webhook's URL in API version 10, without a query. It contains `token`. */
  endpoint: string;
  /** The thread or forum post that receives the messages. Default: the webhook's channel. */
  threadId: string | undefined;
}

/** Returns undefined unless `text` is a webhook's URL. The path is a secret, so only loopback may use `http:`. */
export function parseWebhookUrl(text: string): Webhook | undefined {
  const url = URL.parse(text);
  const { prefix = '', id, token } = WEBHOOK_PATH.exec(url?.pathname ?? '')?.groups ?? {};
  if (!url || !id || !token) return undefined;
  const isSecure = url.protocol === 'https:' || (url.protocol === 'http:' && LOOPBACK_HOST.test(url.hostname));
  const threadId = url.searchParams.get('thread_id') ?? undefined;
  if (!isSecure || (threadId !== undefined && !/^\d+$/.test(threadId))) return undefined;
  // The URL that Discord's app copies has no version, which selects a deprecated one.
  const endpoint = `${url.origin}${prefix.replace(API_PREFIX, '/api/v10')}/webhooks/${id}/${token}`;
  return { id, token, endpoint, threadId };
}
