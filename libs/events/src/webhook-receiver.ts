import { createHmac } from 'node:crypto';
import { SECOND } from '@tgmirror/base';
import { type EventReceiverConfig, getReceiverKey } from '@tgmirror/config';
import { getHeader, isSuccessResponse } from '@tgmirror/http';
import type { EventDeps, Receiver } from './receiver.ts';

const REQUEST_TIMEOUT_MS = 15 * SECOND;

/** Posts events as the Standard Webhooks specification describes. A redirect counts as a failure. */
export function createWebhookReceiver({ http, clock }: EventDeps, config: EventReceiverConfig): Receiver {
  const signingKey = Buffer.from(config.secret.slice('whsec_'.length), 'base64');
  return {
    key: getReceiverKey(config),
    label: new URL(config.url).origin,
    async deliver({ id, event }, signal) {
      const body = JSON.stringify(event);
      const timestamp = String(Math.floor(clock.now() / SECOND));
      const signature = createHmac('sha256', signingKey).update(`${id}.${timestamp}.${body}`).digest('base64');
      const result = await http.withProxy(config.proxy).send({
        method: 'POST',
        url: config.url,
        headers: {
          'content-type': 'application/json',
          'webhook-id': id,
          'webhook-timestamp': timestamp,
          'webhook-signature': `v1,${signature}`,
        },
        bytes: Buffer.from(body),
        timeoutMs: REQUEST_TIMEOUT_MS,
        maxBytes: 1024,
        truncate: true,
        signal,
      });
      if (result.kind !== 'response') return { reason: result.reason };
      if (isSuccessResponse(result)) return undefined;
      return { reason: `HTTP ${result.status}`, retryAfterMs: Number(getHeader(result, 'retry-after')) * SECOND || 0 };
    },
  };
}

export const listWebhookReceivers = (deps: EventDeps): Receiver[] =>
  deps.config.events.map((config) => createWebhookReceiver(deps, config));
