import { formatRef, type Message } from '@tgmirror/telegram';
import type { Mirror } from './mirror.ts';

export type MessageKey = { chat: { id: number }; message_id: number };

let lastUpdateId = 0;

export const getMessageRef = ({ chat, message_id }: MessageKey) => formatRef(chat.id, message_id);

/** Wraps a snapshot of `message` in a channel update with a new `update_id`. */
export const toUpdate = (message: { edit_date?: number }): object => ({
  update_id: ++lastUpdateId,
  [message.edit_date ? 'edited_channel_post' : 'channel_post']: structuredClone(message),
});

export const toJsonLines = (values: object[], lineEnding = '\n'): string =>
  values.map((value) => JSON.stringify(value) + lineEnding).join('');

/** Returns the input of `tgmirror ingest` for `messages`. */
export const toUpdateLines = (messages: object[]): string => toJsonLines(messages.map(toUpdate));

/** Ingests `messages` and plans their publications. Nothing is sent until a publisher runs. */
export async function ingestMessages({ call }: Pick<Mirror, 'call'>, ...messages: Message[]): Promise<void> {
  await call('ingest', { updates: messages.map(toUpdate), mirror: true });
}
