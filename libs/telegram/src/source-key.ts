import type { Message } from '@grammyjs/types';

/** Returns the key of the source of one post: `CHAT/MESSAGE`, or `CHAT/album/ID` for every message of an album. */
export function getSourceKey(
  message: Pick<Message, 'message_id' | 'media_group_id'> & { chat: { id: number } },
): string {
  return message.media_group_id
    ? `${message.chat.id}/album/${message.media_group_id}`
    : formatRef(message.chat.id, message.message_id);
}

/** The album id in a source key. Undefined for a single message. */
export const getMediaGroupId = (sourceKey: string): string | undefined => /^-?\d+\/album\/(.*)/s.exec(sourceKey)?.[1];

/** Formats the REF argument that commands accept and print. */
export const formatRef = (chatId: number, messageId: number): string => `${chatId}/${messageId}`;
