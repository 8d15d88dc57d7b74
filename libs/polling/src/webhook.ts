import { isSameSecret, UserError } from '@tgmirror/base';
import { REPEATABLE } from '@tgmirror/store';
import { UPDATE_KINDS, unwrapTelegramOutcome } from '@tgmirror/telegram';
import { describeFullInbox, isInboxFull } from './back-pressure.ts';
import type { PollingDeps } from './deps.ts';
import { hasUpdateId } from './fetch-batch.ts';

/** Whether `secret` equals `telegram.webhook_secret`. The comparison takes constant time. */
export function isWebhookSecret({ config }: PollingDeps, secret: string | undefined): boolean {
  const { intake, webhook_secret: expected } = config.telegram;
  return intake === 'webhook' && isSameSecret(secret, expected);
}

/**
 * Adds the update to the inbox, and resolves to its row id after the commit. Any object with an `update_id` is
 * accepted, because Telegram redelivers a rejected update and blocks its chat meanwhile. A full inbox relies on that.
 */
export async function receiveWebhook(
  deps: PollingDeps,
  delivery: { secret?: string; update: unknown },
): Promise<number[]> {
  const { store, config, clock } = deps;
  const { secret, update } = delivery;
  if (config.telegram.intake !== 'webhook') {
    throw new UserError('not_found', 'The webhook is disabled, because telegram.intake is not "webhook".');
  }
  if (!isWebhookSecret(deps, secret)) throw new UserError('refused', 'The secret header is missing or wrong.');
  if (!hasUpdateId(update)) throw new UserError('invalid', 'The body is not a Telegram update: it has no update_id.');

  const { botId } = deps.getTelegramClient();
  return store.write(({ polling, telegram }) => {
    if (isInboxFull(deps)) throw new UserError('unavailable', describeFullInbox(deps));
    const bot = polling.bots.getState(botId);
    polling.bots.save({ ...bot, lastSuccessAt: clock.now(), totalUpdates: bot.totalUpdates + 1 });
    return telegram.inbox.add([update], { botId, source: 'webhook', mirror: { via: 'feed' } });
  }, REPEATABLE);
}

/**
 * Sets the bot's webhook to `telegram.webhook_url`. Returns false, without a request, unless that and webhook intake
 * are configured.
 */
export async function registerWebhook(deps: PollingDeps): Promise<boolean> {
  const { intake, webhook_url: url, webhook_secret: secret } = deps.config.telegram;
  if (intake !== 'webhook' || !url) return false;
  if (!secret) throw new UserError('config', 'Set telegram.webhook_secret: without it no delivery is accepted.');
  unwrapTelegramOutcome(
    await deps.getTelegramClient().call('setWebhook', { url, secret_token: secret, allowed_updates: UPDATE_KINDS }),
  );
  return true;
}
