import type { OperationContext } from '../context.ts';
import type { ParsedInput } from '../contracts/index.ts';
import type { ChatRow } from '../contracts/messages.ts';

export function listChats({ store }: OperationContext, { limit, cursor = 0 }: ParsedInput<'chats.list'>): ChatRow[] {
  return store.telegram.chats.list(limit, cursor).map((chat, index) => ({
    chat_id: chat.id,
    type: chat.type,
    title: chat.title,
    username: chat.username,
    message_count: chat.messageCount,
    last_message_date: chat.lastMessageDate || null,
    migrated_to_chat_id: chat.migratedToChatId,
    cursor: cursor + index + 1,
  }));
}
