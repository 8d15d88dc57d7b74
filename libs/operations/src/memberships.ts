import { formatChatName, isChatMember } from '@tgmirror/diagnostics';
import { parseBotId, type Update } from '@tgmirror/telegram';
import type { OperationContext } from './context.ts';

export interface Membership {
  chatId: number;
  name: string;
  isMember: boolean;
}

/** The bot's membership in each routed chat, from the last `my_chat_member` update for that chat. */
export function listMemberships({ config, store, mirroring }: OperationContext): Membership[] {
  const botId = config.telegram.token && parseBotId(config.telegram.token);
  return store.telegram.updates.listLastMemberships().flatMap((payload) => {
    // Ingest stores incomplete updates, so any field may be missing.
    const { chat, new_chat_member: member } = (JSON.parse(payload) as Update).my_chat_member ?? {};
    if (!chat || !botId || member?.user?.id !== botId || !mirroring.routing.isRouted(chat)) return [];
    // A migrated group receives no posts, so only the membership of its supergroup matters.
    if (store.telegram.chats.getCurrentId(chat.id) !== chat.id) return [];
    return { chatId: chat.id, name: formatChatName(chat), isMember: isChatMember(member) };
  });
}
