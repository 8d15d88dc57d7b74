import type { OperationContext } from '@tgmirror/operations';
import { isWebhookSecret, receiveWebhook, registerWebhook } from '@tgmirror/polling';

/** Webhook intake, for the daemon. */
export interface WebhookService {
  /** Compares a request's secret header with `telegram.webhook_secret`, in constant time. */
  isValidSecret(secret: string | undefined): boolean;
  /** Resolves after the update is committed to the inbox. */
  receive(delivery: { secret?: string; update: unknown }): Promise<unknown>;
  /** Calls `setWebhook`. Resolves to false, without a request, unless webhook intake and its URL are configured. */
  register(): Promise<boolean>;
}

export function createWebhookService(context: OperationContext): WebhookService {
  return {
    isValidSecret: (secret) => isWebhookSecret(context, secret),
    receive: (delivery) => receiveWebhook(context, delivery),
    register: () => registerWebhook(context),
  };
}
