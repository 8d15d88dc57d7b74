import type { Chat, Message } from '@tgmirror/telegram';
import type { ExportHeader, ExportMessage } from './export-schema.ts';

const CHANNEL_ID_OFFSET = 10 ** 12;

/** An export's ids are all positive, while a Bot API id encodes the chat type. */
export function convertExportChat({ id, type, name }: ExportHeader): Chat {
  const title = name ?? '';
  if (type.endsWith('_channel')) return { id: -(CHANNEL_ID_OFFSET + id), type: 'channel', title };
  if (type.endsWith('_supergroup')) return { id: -(CHANNEL_ID_OFFSET + id), type: 'supergroup', title };
  if (type === 'private_group') return { id: -id, type: 'group', title };
  return { id, type: 'private', first_name: title || (type === 'saved_messages' ? 'Saved Messages' : '') };
}

/** Parses `user123`, `chat123` and `channel123`. The plain number of an old export is treated as a user id. */
export function parsePeerId(peer: string | number | null | undefined): number | undefined {
  const [, kind, digits] = /^(user|chat|channel|)(\d{1,15})$/.exec(String(peer)) ?? [];
  if (digits === undefined) return undefined;
  return kind === 'channel' ? -(CHANNEL_ID_OFFSET + Number(digits)) : Number(digits) * (kind === 'chat' ? -1 : 1);
}

export function convertSender(source: ExportMessage, chat: Chat): Pick<Message, 'from' | 'sender_chat'> {
  const id = parsePeerId(source.from_id ?? source.actor_id);
  const name = source.from ?? source.actor ?? '';
  if (chat.type === 'channel' || (id === chat.id && id < 0)) return { sender_chat: chat };
  if (id === undefined) return {};
  if (id > 0) return { from: { id, is_bot: false, first_name: name } };
  return { sender_chat: { id, type: 'channel', title: name } };
}

/** An export has the sender of a forwarded message, but not its date or message id. */
export function convertForwardOrigin(source: ExportMessage, date: number): Message['forward_origin'] {
  if (source.forwarded_from === undefined) return undefined;
  const id = parsePeerId(source.forwarded_from_id);
  const name = source.forwarded_from ?? '';
  if (id === undefined) return { type: 'hidden_user', date, sender_user_name: name };
  if (id > 0) return { type: 'user', date, sender_user: { id, is_bot: false, first_name: name } };
  return { type: 'chat', date, sender_chat: { id, type: 'channel', title: name } };
}
