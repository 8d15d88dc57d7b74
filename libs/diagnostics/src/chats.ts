import { toPrintableLine } from '@tgmirror/base';
import type { ChatSelector } from '@tgmirror/config';
import {
  type BotApiResult,
  type Chat,
  describeTelegramFailure,
  type TelegramClient,
  type TelegramFailure,
} from '@tgmirror/telegram';
import { type BotInfo, createNoResponseFinding } from './bot.ts';
import { type CheckResult, createOkFinding, createProblemFinding, createWarningFinding } from './finding.ts';

type ChatMember = BotApiResult<'getChatMember'>;
type ChatInfo = BotApiResult<'getChat'>;

export const formatChatSelector = (chat: ChatSelector): string =>
  typeof chat === 'number' ? String(chat) : `@${chat}`;

/** The chat's title in quotes, followed by its username if it has one. */
export function formatChatName(chat: Chat): string {
  const name = toPrintableLine(chat.title ?? chat.first_name ?? String(chat.id));
  return chat.username ? `“${name}” (@${toPrintableLine(chat.username)})` : `“${name}”`;
}

export const isChatMember = (member: ChatMember): boolean =>
  member.status === 'restricted' ? member.is_member : member.status !== 'left' && member.status !== 'kicked';

/** Checks that the bot receives the posts of the chat `from`. */
export async function checkSourceChat(
  telegram: TelegramClient,
  bot: BotInfo,
  from: ChatSelector,
): Promise<CheckResult<Chat>> {
  const check = `channel ${formatChatSelector(from)}`;
  const fix = `Check the name, and add @${bot.username} to the channel as an administrator. It needs no rights.`;
  const result = await fetchChatMembership(telegram, from);
  if ('kind' in result) return toChatFailureResult(check, result, fix);
  const { chat, member } = result;
  // getChat still succeeds for a migrated group. A query of its members responds with migrate_to_chat_id.
  const memberCount =
    chat.type === 'group' ? await telegram.call('getChatMemberCount', { chat_id: chat.id }) : undefined;
  if (memberCount?.kind === 'refused' && memberCount.migratedTo) return toChatFailureResult(check, memberCount, fix);
  if (member && !isChatMember(member))
    return { finding: createProblemFinding(check, `The bot is not in ${formatChatName(chat)}.`, fix) };
  if (member && member.status !== 'administrator' && !bot.can_read_all_group_messages) {
    const detail = `The bot is not an administrator of ${formatChatName(chat)}, so it does not receive its posts.`;
    return { finding: createProblemFinding(check, detail, `Make @${bot.username} an administrator there.`) };
  }
  const finding = chat.has_protected_content
    ? createWarningFinding(
        check,
        `${formatChatName(chat)} restricts saving content, so its posts are skipped unless the route allows them.`,
        'To mirror them, set protected_content: true on the route.',
      )
    : createOkFinding(check, `The bot sees the posts of ${formatChatName(chat)}.`);
  return { finding, value: chat };
}

/** Checks that the bot can post in the alerts chat, and that the chat is not one of `sources`. */
export async function checkAlertsChat(
  telegram: TelegramClient,
  bot: BotInfo,
  selector: ChatSelector,
  sources: Chat[],
): Promise<CheckResult<Chat>> {
  const check = 'alerts chat';
  const fix =
    `Add @${bot.username} to that chat and let it post. For alerts to yourself, send the bot /start and use your ` +
    "chat's id: a person's @username does not work.";
  const result = await fetchChatMembership(telegram, selector);
  if ('kind' in result) return toChatFailureResult(check, result, fix);
  const { chat, member } = result;
  if (sources.some(({ id }) => id === chat.id)) {
    const detail = `${formatChatName(chat)} is mirrored, so its readers would see the alerts, and /status would be published.`;
    return {
      finding: createProblemFinding(check, detail, 'Choose a separate chat, such as your private chat with the bot.'),
    };
  }
  if (member && !canPost(chat, member)) {
    return { finding: createProblemFinding(check, `The bot is not allowed to post in ${formatChatName(chat)}.`, fix) };
  }
  return { finding: createOkFinding(check, `Alerts go to ${formatChatName(chat)}.`), value: chat };
}

function canPost(chat: ChatInfo, member: ChatMember): boolean {
  if (member.status === 'administrator') return chat.type !== 'channel' || member.can_post_messages === true;
  if (!isChatMember(member) || chat.type === 'channel') return false;
  return (member.status === 'restricted' ? member : chat.permissions)?.can_send_messages !== false;
}

/** Fetches the chat and, unless it is private, the bot's membership. */
async function fetchChatMembership(
  telegram: TelegramClient,
  selector: ChatSelector,
): Promise<{ chat: ChatInfo; member?: ChatMember } | TelegramFailure> {
  const chat = await telegram.call('getChat', { chat_id: formatChatSelector(selector) });
  if (chat.kind !== 'ok') return chat;
  if (chat.result.type === 'private') return { chat: chat.result };
  const member = await telegram.call('getChatMember', { chat_id: chat.result.id, user_id: telegram.botId });
  return member.kind === 'ok' ? { chat: chat.result, member: member.result } : member;
}

function toChatFailureResult(check: string, failure: TelegramFailure, fix: string): CheckResult<Chat> {
  if (failure.kind !== 'refused') return { finding: createNoResponseFinding(check, failure) };
  const migrationAdvice =
    failure.migratedTo && `The group has become a supergroup. Use its new id, ${failure.migratedTo}.`;
  return {
    finding: createProblemFinding(
      check,
      `The bot is not in that chat. ${describeTelegramFailure(failure)}.`,
      migrationAdvice || fix,
    ),
  };
}
