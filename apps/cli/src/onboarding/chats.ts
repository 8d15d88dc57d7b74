import { type ChatSelector, parseChatSelector } from '@tgmirror/config';
import { checkAlertsChat, checkSourceChat } from '@tgmirror/diagnostics';
import type { Chat } from '@tgmirror/telegram';
import { type Prompter, repeatUntilDefined } from '../terminal/prompter.ts';
import type { VerifiedBot } from './bot.ts';
import type { ChatDiscovery } from './chat-discovery.ts';

/** `discovery` is undefined for a bot that another program runs, since polling would interrupt that program. */
export interface ChatPromptContext {
  prompter: Prompter;
  bot: VerifiedBot;
  discovery?: ChatDiscovery;
}

export function promptForChannel({ prompter, bot, discovery }: ChatPromptContext): Promise<Chat> {
  prompter.print(
    '',
    '2. The channel',
    `Add @${bot.me.username} to your channel as an administrator. The bot needs no permissions.`,
    discovery
      ? 'For a private channel, leave the answer empty.'
      : 'For a private channel, enter its id, or paste the link of one of its posts.',
  );
  return repeatUntilDefined(async () => {
    const answer = await prompter.promptText('Channel (@name, link or id)');
    if (!answer && discovery)
      prompter.print('  Waiting for a post in the channel. A post that you write now is mirrored.');
    const from =
      answer || !discovery
        ? parseChatAnswer(prompter, answer)
        : await discovery.findChat(({ type }) => type === 'channel');
    return from === undefined ? undefined : prompter.printCheck(await checkSourceChat(bot.client, bot.me, from));
  });
}

/** Resolves to the chat's id, or null if the user declines alerts. */
export function promptForAlertsChat(
  { prompter, bot, discovery }: ChatPromptContext,
  channel: Chat,
): Promise<number | null> {
  prompter.print(
    '',
    '4. Alerts',
    'The bot can notify you when a post needs attention, in a private chat or in a group.',
  );
  return repeatUntilDefined(async () => {
    if (!(await prompter.confirm('Send alerts to a Telegram chat?', true))) return null;
    const answer = await prompter.promptText(
      `Alerts chat (@name, link or id${discovery ? '; empty to find it by a message' : ''})`,
    );
    if (!answer && discovery) prompter.print(`  Waiting. Send /start@${bot.me.username} to the bot, or in the group.`);
    const chat =
      answer || !discovery
        ? parseChatAnswer(prompter, answer)
        : await discovery.findChat(({ type }) => type !== 'channel');
    return chat === undefined
      ? undefined
      : prompter.printCheck(await checkAlertsChat(bot.client, bot.me, chat, [channel]))?.id;
  });
}

function parseChatAnswer(prompter: Prompter, answer: string): ChatSelector | undefined {
  const hint =
    'Enter an @name, an id such as -1001234567890, or the link of a message. An invite link does not identify a chat.';
  return parseChatSelector(answer) ?? prompter.printError(hint);
}
