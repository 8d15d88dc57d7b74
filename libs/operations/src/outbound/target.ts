import { formatRef, type Message, parseChat, parseRef } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';

/** A Bot API `chat_id`: the numeric id, or `@username` if the chat is not in the projection. */
export type ChatIdentifier = number | string;

/** The message that an operation applies to. */
export interface MessageTarget {
  ref: string;
  params: { chat_id: ChatIdentifier; message_id: number };
  stored: Message | undefined;
}

function resolveChatIdentifier({ store }: OperationContext, text: string | number): ChatIdentifier {
  const chat = parseChat(text);
  return typeof chat === 'number' ? chat : (store.telegram.chats.findIdByUsername(chat) ?? `@${chat}`);
}

/** The chat that a new message for `text` is sent to: a group that is known to have migrated means its supergroup. */
export function resolveDestination(context: OperationContext, text: string | number): ChatIdentifier {
  const chatId = resolveChatIdentifier(context, text);
  return typeof chatId === 'number' ? context.store.telegram.chats.getCurrentId(chatId) : chatId;
}

export function resolveMessageTarget(context: OperationContext, text: string): MessageTarget {
  const { chat, messageId } = parseRef(text);
  const chatId = resolveChatIdentifier(context, chat);
  const params = { chat_id: chatId, message_id: messageId };
  if (typeof chatId === 'string') return { ref: `${chatId}/${messageId}`, params, stored: undefined };
  return {
    ref: formatRef(chatId, messageId),
    params,
    stored: context.store.telegram.messages.find(chatId, messageId),
  };
}
