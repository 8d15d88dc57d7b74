import { UserError } from '@tgmirror/base';
import { parseChat, parseRef } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';

type WithStore = Pick<OperationContext, 'store'>;

/** Resolves an id, a username or a t.me link to a chat id. A username resolves to its latest known owner. */
export function resolveChat(context: WithStore, text: string): number {
  return resolveChatId(context, parseChat(text));
}

/** Resolves a message reference to its ids. The message need not be stored. */
export function resolveRef(context: WithStore, text: string): { chatId: number; messageId: number } {
  const { chat, messageId } = parseRef(text);
  return { chatId: resolveChatId(context, chat), messageId };
}

/** A sender is a user, or a chat that posts in its own name. */
export function resolveSender(context: WithStore, text: string): number {
  const sender = parseChat(text);
  return (
    (typeof sender === 'string' && context.store.telegram.users.findIdByUsername(sender)) ||
    resolveChatId(context, sender)
  );
}

function resolveChatId({ store }: WithStore, chat: number | string): number {
  const id = typeof chat === 'number' ? chat : store.telegram.chats.findIdByUsername(chat);
  if (id !== undefined) return id;
  throw new UserError(
    'not_found',
    `No chat named @${chat} is stored. Give the numeric id instead; \`tgmirror chats list\` shows the known chats.`,
  );
}
