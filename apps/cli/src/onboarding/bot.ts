import { botToken, type Config } from '@tgmirror/config';
import { BOT_TOKEN_ADVICE, type BotInfo, checkBotToken, getUrlHost } from '@tgmirror/diagnostics';
import type { BaseRuntime } from '@tgmirror/runtime';
import { TelegramClient, unwrapTelegramOutcome } from '@tgmirror/telegram';
import { type Prompter, repeatUntilDefined } from '../terminal/prompter.ts';

/** A bot whose token Telegram has accepted. */
export interface VerifiedBot {
  token: string;
  me: BotInfo;
  client: TelegramClient;
  intake: Config['telegram']['intake'];
}

export async function promptForBot(prompter: Prompter, { config, http, clock }: BaseRuntime): Promise<VerifiedBot> {
  prompter.print('', '1. The bot', BOT_TOKEN_ADVICE);
  const bot = await repeatUntilDefined(async () => {
    const token = await prompter.promptSecret('Bot token');
    if (!botToken.safeParse(token).success) {
      return prompter.printError('That is not a bot token. Paste the whole token: digits, a colon, then letters.');
    }
    const client = new TelegramClient({ token, apiUrl: config.telegram.api_url, http, clock });
    const me = prompter.printCheck(await checkBotToken(client));
    return me && { token, me, client };
  });

  if (!(await confirmExternalIntake(prompter, bot.client))) return { ...bot, intake: 'poll' };
  prompter.print('  tgmirror will never poll this bot or change its webhook. Your program submits the updates.');
  return { ...bot, intake: 'external' };
}

async function confirmExternalIntake(prompter: Prompter, client: TelegramClient): Promise<boolean> {
  const { url } = unwrapTelegramOutcome(await client.call('getWebhookInfo', {}));
  if (url) prompter.print(`  The bot has a webhook at ${getUrlHost(url)}.`);
  if (await prompter.confirm('Does another program already run this bot?', Boolean(url))) return true;
  if (!url) return false;
  if (!(await prompter.confirm('Remove that webhook now, so that tgmirror can poll?', false))) return true;
  unwrapTelegramOutcome(await client.call('deleteWebhook', {}));
  return false;
}
