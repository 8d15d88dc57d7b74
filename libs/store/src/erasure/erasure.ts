import type { Post } from '@tgmirror/post';
import { and, eq, inArray, isNotNull, isNull, max, or, sql } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { alerts } from '../schema/alerts.ts';
import { eventOutbox } from '../schema/events.ts';
import {
  socialLateWrites as lateWrites,
  socialPublications as publications,
  socialRemoteStates as remoteStates,
  socialRoutes as routes,
} from '../schema/social.ts';
import {
  tgMessageMedia as media,
  tgMessages as messages,
  tgReactions as reactions,
  tgCallbacks,
  tgChats,
  tgUsers,
  tgUpdates as updates,
} from '../schema/telegram.ts';
import { SearchIndex } from '../telegram/search-index.ts';
import { ERASED_UPDATE_KIND } from '../telegram/updates.ts';
import { deleteWithDependents, listTablesWithColumn } from './cascade.ts';
import { hasDownloadedFile, type PayloadTable } from './erasure-scans.ts';
import { withoutDraftContent, withoutSentContents } from './sent-contents.ts';

/** A file under `media/` that a removed row referred to. Other rows may still refer to it. */
export interface ReleasedFile {
  key: string;
  localPath: string;
}

/** The writes of retention and erasure. They are rare, so none is prepared in advance. */
export class Erasure {
  readonly #db: Database;
  readonly #search: SearchIndex;

  constructor(db: Database) {
    this.#db = db;
    this.#search = new SearchIndex(db);
  }

  /** Removes messages with their audit rows and reactions, and the senders who have no other message. */
  removeMessages(rowIds: number[]): { files: ReleasedFile[]; updateCount: number } {
    const { orm } = this.#db;
    const files = this.#listFiles(rowIds);
    const isRemoved = inArray(messages.id, rowIds);
    const keys = sql`(select chat_id, message_id from ${messages} where ${isRemoved} and scope = '')`;
    orm.delete(reactions).where(sql`(chat_id, message_id) in ${keys}`).run();
    // With `(chat_id, message_id) in`, SQLite reads every update of the chat.
    const versions = orm.all<{ id: number }>(
      sql`select id from ${keys} cross join ${updates} indexed by tg_updates_message using (chat_id, message_id)`,
    );
    const updateCount = this.removeUpdates(versions.map(({ id }) => id));
    const removed = orm
      .delete(messages)
      .where(isRemoved)
      .returning({ chatId: messages.chatId, senderId: messages.senderId })
      .all();
    for (const [chatId, rows] of Map.groupBy(removed, ({ chatId }) => chatId)) {
      orm
        .update(tgChats)
        .set({ messageCount: sql`message_count - ${rows.length}` })
        .where(eq(tgChats.id, chatId))
        .run();
    }
    this.#search.apply(rowIds, new Map());
    for (const senderId of new Set(removed.flatMap(({ senderId }) => senderId ?? []))) {
      const [otherMessage] = this.#search.findRowIds({ senderId, limit: 1 }, 0, Number.MAX_SAFE_INTEGER) ?? [];
      if (otherMessage === undefined) orm.delete(tgUsers).where(eq(tgUsers.id, senderId)).run();
    }
    return { files, updateCount };
  }

  /** Keeps the metadata of the messages' downloaded files, with `omission` as the reason for their absence. */
  removeFiles(messageRowIds: number[], omission: string): { files: ReleasedFile[]; blobCount: number } {
    const files = this.#listFiles(messageRowIds);
    const { changes } = this.#db.orm
      .update(media)
      .set({ omission, localPath: null, bytes: null, quotaBytes: 0 })
      .where(and(inArray(media.messageRow, messageRowIds), hasDownloadedFile))
      .run();
    return { files, blobCount: changes - files.length };
  }

  /** The highest id keeps an empty row. SQLite would otherwise reuse it, and cursors into the log would skip updates. */
  removeUpdates(ids: number[]): number {
    const { orm } = this.#db;
    const lastId = orm
      .select({ id: max(updates.id) })
      .from(updates)
      .get()?.id;
    const isRemoved = sql`${updates.id} in (select value from json_each(${JSON.stringify(ids)}))`;
    const kinds = orm.delete(updates).where(isRemoved).returning({ kind: updates.kind }).all();
    if (lastId && ids.includes(lastId)) {
      const emptyRow = { id: lastId, digest: '', kind: ERASED_UPDATE_KIND, source: '', receivedAt: 0, payload: '{}' };
      orm.insert(updates).values(emptyRow).run();
    }
    return kinds.filter(({ kind }) => kind !== ERASED_UPDATE_KIND).length;
  }

  /** Removes the callbacks and reactions from before the time `before`. */
  removeActivity(before: number): void {
    const { orm } = this.#db;
    orm.delete(tgCallbacks).where(sql`received_at < ${before}`).run();
    orm.delete(reactions).where(sql`date * 1000 < ${before}`).run();
  }

  removeRows(table: 'tg_inbox' | 'tg_callbacks', rowIds: number[]): void {
    const query = `DELETE FROM ${table} WHERE rowid IN (SELECT value FROM json_each(?))`;
    this.#db.sqlite.prepare(query).run(JSON.stringify(rowIds));
  }

  replacePayload(table: PayloadTable, rowId: number, payload: string): void {
    this.#db.sqlite.prepare(`UPDATE ${table} SET payload = ? WHERE rowid = ?`).run(payload, rowId);
  }

  /**
   * Replaces the post of each source in `postsBySourceId`, and erases whatever quotes the old one. Keys, versions, hashes
   * and publications remain.
   */
  replaceSourcePosts(postsBySourceId: ReadonlyMap<number, Post>): void {
    if (postsBySourceId.size === 0) return;
    const { orm, sqlite } = this.#db;
    const replacePost = sqlite.prepare('UPDATE social_sources SET post = ? WHERE id = ?');
    for (const [id, post] of postsBySourceId) replacePost.run(JSON.stringify(post), id);

    const isAffected = inArray(publications.sourceId, [...postsBySourceId.keys()]);
    const ids = sql`(select id from ${publications} where ${isAffected})`;
    // A retraction can no longer search for an unconfirmed post by its text.
    const hasUnconfirmedCreate = sql`exists (select 1 from ${remoteStates}
      where publication_id = ${publications}.id and remote_state -> 'unconfirmedCreates' is not null)`;
    orm.update(publications).set({ mayHaveUnrecordedCopy: true }).where(and(isAffected, hasUnconfirmedCreate)).run();
    // Invalidates the loaded tasks, which still have the text.
    const isWaiting = and(isAffected, sql`+status = 'waiting'`);
    orm.update(publications).set({ rowVersion: sql`row_version + 1` }).where(isWaiting).run();

    const remoteState = withoutSentContents;
    orm.update(remoteStates).set({ remoteState }).where(sql`publication_id in ${ids}`).run();
    orm.update(lateWrites).set({ lateWrite: withoutDraftContent }).where(sql`publication_id in ${ids}`).run();
    const isEvent = sql`subscription_id in (select id from event_subscriptions) and subject in ${ids}`;
    orm.update(eventOutbox).set({ remoteState }).where(isEvent).run();
    const subjects = sql`(select cast(id as text) from ${publications} where ${isAffected})`;
    orm.update(alerts).set({ detail: '' }).where(sql`kind = 'post' and subject in ${subjects}`).run();
  }

  /** Removes the rows that name a user or a chat as an actor. */
  removePeer(peerId: number): void {
    const { orm } = this.#db;
    orm.delete(reactions).where(eq(reactions.actorId, peerId)).run();
    orm.delete(tgUsers).where(eq(tgUsers.id, peerId)).run();
  }

  /** Removes what is left of a chat after its messages and updates, from every table with a `chat_id`. */
  removeChat(chatId: number): void {
    const { orm, sqlite } = this.#db;
    const subjects = sql`(select cast(id as text) from ${publications} where chat_id = ${chatId})`;
    orm
      .delete(alerts)
      .where(sql`kind = 'post' and subject in ${subjects} or subject = ${String(chatId)}`)
      .run();
    this.#restartRoutes(chatId);
    for (const table of listTablesWithColumn(sqlite, 'chat_id')) {
      if (table !== 'social_routes') deleteWithDependents(sqlite, table, `chat_id = ${chatId}`);
    }
    const isChat = eq(tgChats.id, chatId);
    orm
      .delete(tgChats)
      .where(and(isChat, isNull(tgChats.migratedToChatId)))
      .run();
    // A group's routes reach its supergroup through this row.
    const payload = sql`json_object('id', id, 'type', type)`;
    orm.update(tgChats).set({ title: null, username: null, messageCount: 0, payload }).where(isChat).run();
  }

  /** Merges the search index, which otherwise keeps the words of deleted messages. */
  compactSearchIndex(): void {
    this.#db.sqlite.exec("INSERT INTO tg_search (tg_search) VALUES ('optimize')");
  }

  /** Removes the chat's ended routes. The active ones accept only later posts, since none of the earlier is recorded. */
  #restartRoutes(chatId: number): void {
    const { orm, clock } = this.#db;
    orm
      .delete(routes)
      .where(and(eq(routes.chatId, chatId), isNotNull(routes.endedAt)))
      .run();
    const groupIds = orm.select({ id: tgChats.id }).from(tgChats).where(eq(tgChats.migratedToChatId, chatId));
    const isRoutedFromChat = or(eq(routes.chatId, chatId), inArray(routes.chatId, groupIds));
    orm.update(routes).set({ startedAt: clock.now(), isRestarted: true }).where(isRoutedFromChat).run();
  }

  #listFiles(messageRowIds: number[]): ReleasedFile[] {
    return this.#db.orm
      .select({ key: media.fileKey, localPath: sql<string>`${media.localPath}` })
      .from(media)
      .where(and(inArray(media.messageRow, messageRowIds), sql`${media.localPath} like 'media/%'`))
      .all();
  }
}
