import { lazy } from '@tgmirror/base';
import type { Update } from '@tgmirror/telegram';
import { and, desc, eq, inArray, lt, max, ne, sql } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { disableIndex } from '../indexes.ts';
import { param, prepareLazily } from '../prepared.ts';
import { tgUpdates } from '../schema/telegram.ts';
import type { SearchEntry } from './search-entry.ts';

export type UpdateRecord = typeof tgUpdates.$inferSelect;

/** The kind of the empty row that replaces the newest update if that is erased. */
export const ERASED_UPDATE_KIND = 'erased';

/** An update as it was received. */
export interface ReceivedUpdate {
  update: Update;
  /** The update as JSON. */
  payload: string;
  /** The JSON of its message, if it was computed in advance. */
  messagePayload?: string;
  /** Equal for equal updates, whether they were polled, pushed or read from a file. */
  digest: string;
  botId: number | undefined;
  source: string;
  receivedAt: number;
  /** The search entry of its message, if it was computed in advance. */
  searchEntry?: SearchEntry;
}

/** The columns of the audit log that are derived from an update. */
interface DerivedColumns {
  kind: string;
  chatId: number | undefined;
  messageId: number | undefined;
  quotaBytes: number;
}

// With the default, OR ABORT, the table's trigger makes SQLite copy each changed page to a statement journal.
const APPEND = `
  INSERT OR FAIL INTO tg_updates
    (bot_id, update_id, digest, kind, chat_id, message_id, source, received_at, payload, quota_bytes)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`;

/** The audit log. */
export class Updates {
  readonly #orm;
  readonly #sql;
  readonly #append;

  constructor({ orm, sqlite }: Database) {
    this.#orm = orm;
    this.#append = lazy(() => sqlite.prepare(APPEND));
    this.#sql = prepareLazily(sqlite, {
      duplicate: () =>
        orm
          .select({ id: tgUpdates.id })
          .from(tgUpdates)
          .where(and(sql`${tgUpdates.updateId} is ${param('updateId')}`, eq(tgUpdates.digest, param('digest')))),
      byMessage: () =>
        orm
          .select()
          .from(tgUpdates)
          .where(and(eq(tgUpdates.chatId, param('chatId')), eq(tgUpdates.messageId, param('messageId'))))
          .orderBy(tgUpdates.id),
      lastMemberships: () => {
        const { id, kind, chatId, payload } = tgUpdates;
        // Without `disableIndex`, SQLite would scan all updates by the chat index.
        const last = orm
          .select({ id: max(id) })
          .from(tgUpdates)
          .where(eq(kind, 'my_chat_member'))
          .groupBy(disableIndex(chatId));
        return orm
          .select({ payload })
          .from(tgUpdates)
          .where(and(inArray(id, last), lt(disableIndex(chatId), 0)));
      },
    });
  }

  has({ update, digest }: ReceivedUpdate): boolean {
    return this.#sql.duplicate.get({ updateId: update.update_id, digest }) !== undefined;
  }

  /** Returns false, and stores nothing, if `received` is a duplicate. */
  append(received: ReceivedUpdate, { kind, chatId, messageId, quotaBytes }: DerivedColumns): boolean {
    const { update, digest, botId, source, receivedAt, payload } = received;
    const updateId = update.update_id;
    // The unique index treats null ids as distinct.
    if (updateId === undefined && this.has(received)) return false;
    const values = [botId, updateId, digest, kind, chatId, messageId, source, receivedAt, payload, quotaBytes];
    return this.#append().run(...values).changes > 0;
  }

  /** Every version of an ordinary message that was received, in order of arrival. */
  listByMessage(chatId: number, messageId: number): UpdateRecord[] {
    return this.#sql.byMessage.all({ chatId, messageId });
  }

  /** The last `my_chat_member` update of each group and channel, as JSON. */
  listLastMemberships(): string[] {
    return this.#sql.lastMemberships.all().map((row) => row.payload);
  }

  /** Newest first. */
  list(filter: { chatId?: number; kind?: string; before?: number; limit: number }): UpdateRecord[] {
    const { chatId, kind, before = Number.MAX_SAFE_INTEGER, limit } = filter;
    const conditions = [
      lt(tgUpdates.id, before),
      ne(disableIndex(tgUpdates.kind), ERASED_UPDATE_KIND),
      chatId === undefined ? undefined : eq(tgUpdates.chatId, chatId),
      kind === undefined ? undefined : eq(tgUpdates.kind, kind),
    ];
    return this.#orm
      .select()
      .from(tgUpdates)
      .where(and(...conditions))
      .orderBy(desc(tgUpdates.id))
      .limit(limit)
      .all();
  }
}
