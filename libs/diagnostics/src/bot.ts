import type { Config } from '@tgmirror/config';
import {
  type BotApiResult,
  describeTelegramFailure,
  isInvalidTokenFailure,
  type TelegramClient,
  type TelegramFailure,
} from '@tgmirror/telegram';
import { BOT_TOKEN_ADVICE } from './credentials.ts';
import {
  type CheckResult,
  createOkFinding,
  createProblemFinding,
  createWarningFinding,
  type Finding,
} from './finding.ts';

export type BotInfo = BotApiResult<'getMe'>;

/** The finding for a request that Telegram did not respond to. */
export const createNoResponseFinding = (check: string, failure: TelegramFailure): Finding =>
  createProblemFinding(
    check,
    `${describeTelegramFailure(failure)}.`,
    "Check this host's network connection and telegram.api_url, and retry.",
  );

export async function checkBotToken(telegram: TelegramClient): Promise<CheckResult<BotInfo>> {
  const check = 'bot token';
  const me = await telegram.call('getMe', {});
  if (me.kind === 'ok')
    return { finding: createOkFinding(check, `The bot is @${me.result.username}.`), value: me.result };
  if (!isInvalidTokenFailure(me)) return { finding: createNoResponseFinding(check, me) };
  return { finding: createProblemFinding(check, 'Telegram does not accept the bot token.', BOT_TOKEN_ADVICE) };
}

/** Another program's webhook URL may contain its secret, so findings show only the host. */
export const getUrlHost = (url: string): string => (URL.canParse(url) ? new URL(url).host : 'another URL');

/**
 * Checks that the bot's webhook setting matches `telegram.intake`. Never calls `getUpdates`, which would interrupt a
 * running poller.
 */
export async function checkWebhook(telegram: TelegramClient, config: Config['telegram']): Promise<Finding> {
  const check = 'webhook';
  if (config.intake === 'external')
    return createOkFinding(check, 'Another program runs the bot, and submits its updates.');
  const info = await telegram.call('getWebhookInfo', {});
  if (info.kind !== 'ok') return createNoResponseFinding(check, info);
  const { url, pending_update_count: pending, last_error_message: error } = info.result;

  if (config.intake === 'poll') {
    if (!url) return createOkFinding(check, 'No webhook is set, so tgmirror can poll.');
    return createProblemFinding(
      check,
      `The bot has a webhook at ${getUrlHost(url)}, so Telegram rejects polls.`,
      'If another program uses the bot, give tgmirror a bot of its own, or set telegram.intake to external. ' +
        `Otherwise remove the webhook: open ${config.api_url}/bot<token>/deleteWebhook`,
    );
  }
  const registerAdvice = 'Set telegram.webhook_url to the public URL of /telegram/webhook, and start `tgmirror run`.';
  if (!url && config.webhook_url)
    return createWarningFinding(check, 'The webhook is not registered yet.', 'Start `tgmirror run`.');
  if (!url) return createProblemFinding(check, 'No webhook is set, so no update arrives.', registerAdvice);
  if (config.webhook_url && url !== config.webhook_url) {
    return createProblemFinding(
      check,
      `The webhook URL, at ${getUrlHost(url)}, differs from telegram.webhook_url.`,
      registerAdvice,
    );
  }
  if (!error || pending === 0) return createOkFinding(check, `Telegram delivers to ${getUrlHost(url)}.`);
  return createProblemFinding(
    check,
    `Telegram cannot deliver ${pending} updates to ${getUrlHost(url)}: ${error}`,
    'Check that the daemon runs, that the webhook URL reaches it, and that telegram.webhook_secret is the registered one.',
  );
}
