import type { Update } from '@tgmirror/telegram';

export const CHAT = -1001000000001;
/** A chat that no route names. */
export const UNROUTED_CHAT = -1001000000002;
export const DATE = 1_700_000_000;

export const createChannel = (id = CHAT): object => ({ id, type: 'channel', title: 'News' });

/** A channel post, or its edit if `fields` has an `edit_date`. */
export function createPost(messageId: number, fields: object = {}, updateId = messageId): Update {
  const message = { message_id: messageId, chat: createChannel(), date: DATE, ...fields };
  return { update_id: updateId, ['edit_date' in fields ? 'edited_channel_post' : 'channel_post']: message };
}

export const createPhoto = (key: string, size?: number): object => ({
  photo: [{ file_id: `id-${key}`, file_unique_id: key, width: 10, height: 10, file_size: size }],
});
