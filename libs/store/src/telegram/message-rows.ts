import { lazy } from '@tgmirror/base';
import type { Message } from '@tgmirror/telegram';
import { and, eq, gte, lt, max } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { createColumnParams, param, prepareLazily } from '../prepared.ts';
import { tgMessages as messages } from '../schema/telegram.ts';
import { extractEntityText, extractMessageText, getMessageEntities, getSenderId } from './message-content.ts';
import { getFirstRowId, getPreferredRowId } from './row-ids.ts';

export type StoredMessage = Pick<typeof messages.$inferSelect, 'id' | 'version' | 'deletedAt' | 'payload'>;

interface DerivedColumns {
  scope: string;
  version: string;
  payload: string;
  deletedAt: number | null | undefined;
}

// Positional parameters, because these run for every message.
const INSERT_MESSAGE = `
  INSERT INTO tg_messages
    (id, chat_id, message_id, scope, version, date, edit_date, sender_id, media_group_id, deleted_at, text, payload)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING`;
const INSERT_ENTITY = `
  INSERT INTO tg_message_entities (message_row, position, type, offset, length, text, url) VALUES (?, ?, ?, ?, ?, ?, ?)`;

/** Writes the rows of messages and their entities, for the projector. */
export class MessageRows {
  readonly #sql;
  readonly #insertMessage;
  readonly #insertEntity;

  constructor({ orm, sqlite }: Database) {
    const { id, version, deletedAt, payload } = messages;
    const { chatId, scope, messageId } = createColumnParams(messages);
    this.#insertMessage = lazy(() => sqlite.prepare(INSERT_MESSAGE));
    this.#insertEntity = lazy(() => sqlite.prepare(INSERT_ENTITY));
    this.#sql = prepareLazily(sqlite, {
      find: () =>
        orm
          .select({ id, version, deletedAt, payload })
          .from(messages)
          .where(and(eq(messages.chatId, chatId), eq(messages.scope, scope), eq(messages.messageId, messageId))),
      lastMessageId: () =>
        orm
          .select({ id: max(messages.messageId) })
          .from(messages)
          .where(and(eq(messages.chatId, chatId), eq(messages.scope, ''))),
      lastRow: () =>
        orm
          .select({ id: max(id) })
          .from(messages)
          .where(and(gte(id, param('from')), lt(id, param('to')))),
      remove: () => orm.delete(messages).where(eq(id, param('id'))),
    });
  }

  find(message: Message, scope: string): StoredMessage | undefined {
    return this.#sql.find.get({ chatId: message.chat.id, scope, messageId: message.message_id });
  }

  /** The highest id of the chat's ordinary messages, or `-Infinity` if it has none. */
  getLastMessageId(chatId: number): number {
    return this.#sql.lastMessageId.get({ chatId })?.id ?? -Infinity;
  }

  /** Also deletes its entities and media. */
  remove(id: number): void {
    this.#sql.remove.run({ id });
  }

  /** Returns the row's id. */
  insert(message: Message, { scope, version, payload, deletedAt }: DerivedColumns): number {
    const { chat, message_id: messageId, date, edit_date: editDate } = message;
    const [senderId, text] = [getSenderId(message), extractMessageText(message)];
    const albumId = scope ? undefined : message.media_group_id;
    const values = [chat.id, messageId, scope, version, date, editDate, senderId, albumId, deletedAt, text, payload];
    let id = getPreferredRowId(date, messageId);
    while (this.#insertMessage().run(id, ...values).changes === 0) id = this.#findFreeRowId(date);
    for (const [position, entity] of getMessageEntities(message).entries()) {
      const { type, offset, length } = entity;
      const url = 'url' in entity ? entity.url : undefined;
      this.#insertEntity().run(id, position, type, offset, length, extractEntityText(message, entity), url);
    }
    return id;
  }

  #findFreeRowId(date: number): number {
    const rowIdRange = { from: getFirstRowId(date), to: getFirstRowId(date + 1) };
    const next = (this.#sql.lastRow.get(rowIdRange)?.id ?? rowIdRange.from) + 1;
    if (next >= rowIdRange.to)
      throw new Error(`No row id is free for the date ${date}: over a million messages have that date.`);
    return next;
  }
}
