import type { Chat, ChatMigration } from '@tgmirror/telegram';
import { desc, eq, lte, sql } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { LIMIT, param, prepareLazily } from '../prepared.ts';
import { tgChats } from '../schema/telegram.ts';
import { getPeerNames } from './peer-names.ts';

export type ChatRecord = typeof tgChats.$inferSelect;

const byId = eq(tgChats.id, param('id'));

export class Chats {
  readonly #sql;
  readonly #readCaches: Database['readCaches'];

  constructor({ orm, sqlite, readCaches }: Database) {
    this.#readCaches = readCaches;
    const fields = {
      type: param('type'),
      title: param('name'),
      username: param('username'),
      date: param('date'),
      payload: param('payload'),
    };
    this.#sql = prepareLazily(sqlite, {
      save: () =>
        orm
          .insert(tgChats)
          .values({ id: param('id'), ...fields })
          .onConflictDoUpdate({ target: tgChats.id, set: fields, setWhere: lte(tgChats.date, param('date')) }),
      count: () =>
        orm
          .update(tgChats)
          .set({
            messageCount: sql`${tgChats.messageCount} + ${param('added')}`,
            lastMessageDate: sql`max(${tgChats.lastMessageDate}, ${param('date')})`,
          })
          .where(byId),
      recordMigration: () =>
        orm
          .update(tgChats)
          .set({ migratedToChatId: param('to') })
          .where(byId),
      migratedTo: () => orm.select({ id: tgChats.migratedToChatId }).from(tgChats).where(byId),
      find: () => orm.select({ payload: tgChats.payload }).from(tgChats).where(byId),
      idByUsername: () =>
        orm
          .select({ id: tgChats.id })
          .from(tgChats)
          .where(eq(tgChats.username, param('username')))
          .orderBy(desc(tgChats.date)),
      list: () =>
        orm
          .select()
          .from(tgChats)
          .orderBy(desc(tgChats.lastMessageDate), tgChats.id)
          .limit(LIMIT)
          .offset(sql.placeholder('offset')),
    });
  }

  /** Stores `chat` as of `date`. Returns false, and changes nothing, if a later snapshot is stored. */
  save(chat: Chat, date: number): boolean {
    const type = chat.type ?? 'unknown';
    const fields = { id: chat.id, type, date, payload: JSON.stringify(chat), ...getPeerNames(chat) };
    return this.#sql.save.run(fields).changes > 0;
  }

  addMessageCount(id: number, added: number, date: number): void {
    this.#sql.count.run({ id, added, date });
  }

  /** A group became a supergroup. Message ids restart there, so the two stay separate chats. */
  recordMigration({ groupId, supergroupId }: ChatMigration): void {
    if (!this.find(groupId)) this.save({ id: groupId, type: 'group' } as Chat, -1);
    this.#sql.recordMigration.run({ id: groupId, to: supergroupId });
    // The supergroup now has the group's routes.
    this.#readCaches.clear();
  }

  /** The id of the supergroup that chat `id` has become, or else `id`. */
  getCurrentId(id: number): number {
    return this.#sql.migratedTo.get({ id })?.id ?? id;
  }

  find(id: number): Chat | undefined {
    const row = this.#sql.find.get({ id });
    return row && JSON.parse(row.payload);
  }

  /** The id of the chat that was last seen with `username` (without `@`). */
  findIdByUsername(username: string): number | undefined {
    return this.#sql.idByUsername.get({ username: username.toLowerCase() })?.id;
  }

  /** The chat with the latest message comes first. */
  list(limit: number, offset = 0): ChatRecord[] {
    return this.#sql.list.all({ limit, offset });
  }
}
