import type { CallbackQuery } from '@grammyjs/types';
import type { Database } from '../database.ts';
import { createColumnParams, prepareLazily } from '../prepared.ts';
import { tgCallbacks } from '../schema/telegram.ts';

/** Callback queries from inline buttons. */
export class Callbacks {
  readonly #sql;

  constructor({ orm, sqlite }: Database) {
    this.#sql = prepareLazily(sqlite, {
      add: () => orm.insert(tgCallbacks).values(createColumnParams(tgCallbacks)).onConflictDoNothing(),
    });
  }

  add(query: CallbackQuery, receivedAt: number): void {
    const { id, from, message, data } = query;
    const messageKey = { chatId: message?.chat.id, messageId: message?.message_id };
    this.#sql.add.run({ id, userId: from.id, ...messageKey, data, receivedAt, payload: JSON.stringify(query) });
  }
}
