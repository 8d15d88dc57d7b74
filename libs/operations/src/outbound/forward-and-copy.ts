import { SECOND, UserError } from '@tgmirror/base';
import { type Chat, formatMessageLink, formatRef, type Message, unwrapTelegramOutcome } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import type { ParsedInput } from '../contracts/index.ts';
import type { SendResult } from '../contracts/outbound.ts';
import { sendFollowingMigration } from '../migrated-chats.ts';
import { recordSentMessages, warnNotRecorded } from './sent-messages.ts';
import { type ChatIdentifier, resolveDestination, resolveMessageTarget } from './target.ts';

const UNCOPYABLE_FIELDS = ['paid_media', 'giveaway', 'giveaway_winners', 'invoice'] as const;

/** The fields that a copy shares with its original. Sender, album and reply fields are not copied. */
// biome-ignore format: grouped by meaning
const CONTENT_FIELDS: readonly (keyof Message)[] = [
  'text', 'entities', 'link_preview_options', 'rich_message',
  'caption', 'caption_entities', 'show_caption_above_media', 'has_media_spoiler',
  'photo', 'live_photo', 'video', 'animation', 'video_note', 'sticker', 'voice', 'audio', 'document',
  'poll', 'checklist', 'contact', 'dice', 'location', 'venue',
];

export async function forwardMessage(context: OperationContext, input: ParsedInput<'forward'>): Promise<SendResult> {
  const { ref, params, stored } = resolveTransfer(context, input);
  if (stored?.has_protected_content) throw new UserError('refused', `${ref} is protected from forwarding.`);
  const message = await sendFollowingMigration(context, params.chat_id, async (chat_id) =>
    unwrapTelegramOutcome(await context.getTelegramClient().call('forwardMessage', { ...params, chat_id })),
  );
  return recordSentMessages(context, [message]);
}

export async function copyMessage(context: OperationContext, input: ParsedInput<'copy'>): Promise<SendResult> {
  const { ref, params, stored } = resolveTransfer(context, input);
  if (UNCOPYABLE_FIELDS.some((kind) => stored?.[kind])) {
    throw new UserError('refused', `${ref} is paid media, a giveaway or an invoice, and those cannot be copied.`);
  }
  // `copyMessage` returns only an id, so the chat's fields are fetched first.
  const { chat, message_id } = await sendFollowingMigration(context, params.chat_id, async (chat_id) => ({
    chat: await fetchChatFields(context, chat_id),
    ...unwrapTelegramOutcome(await context.getTelegramClient().call('copyMessage', { ...params, chat_id })),
  }));
  if (stored) {
    const content = Object.fromEntries(
      CONTENT_FIELDS.filter((field) => field in stored).map((field) => [field, stored[field]]),
    );
    return recordSentMessages(context, [
      { ...content, ...chat, message_id, date: Math.floor(context.clock.now() / SECOND) },
    ]);
  }
  const copyRef = formatRef(chat.chat.id, message_id);
  const warning = warnNotRecorded(
    context,
    copyRef,
    'the original is not stored, and Telegram does not return the copied content',
  );
  return { ref: copyRef, message_ids: [message_id], link: formatMessageLink(chat.chat, message_id) ?? null, warning };
}

function resolveTransfer(context: OperationContext, { ref, to, silent }: ParsedInput<'forward'>) {
  const { params: from, ...original } = resolveMessageTarget(context, ref);
  const params = { from_chat_id: from.chat_id, message_id: from.message_id, chat_id: resolveDestination(context, to) };
  return { ...original, params: { ...params, disable_notification: silent || undefined } };
}

/** The fields that every new message in the chat has. */
async function fetchChatFields(
  context: OperationContext,
  chatId: ChatIdentifier,
): Promise<Pick<Message, 'chat' | 'has_protected_content'>> {
  const info = unwrapTelegramOutcome(await context.getTelegramClient().call('getChat', { chat_id: chatId }));
  const { id, type, title, username, first_name, last_name, is_forum, has_protected_content } = info;
  return { chat: { id, type, title, username, first_name, last_name, is_forum } as Chat, has_protected_content };
}
