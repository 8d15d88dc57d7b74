import { type Clock, lazy } from '@tgmirror/base';
import type { Update } from '@tgmirror/telegram';
import { and, count, desc, eq, gt, isNotNull, isNull, lt, ne, or } from 'drizzle-orm';
import type { Database } from '../database.ts';
import type { MirrorRequest } from '../mirror-request.ts';
import { createColumnParams, LIMIT, param, prepareLazily } from '../prepared.ts';
import { tgInbox } from '../schema/telegram.ts';
import { getUpdateChatId, getUpdateContent } from './update-content.ts';

/** Where updates came from, and whether they are to be mirrored. */
export interface UpdateOrigin {
  botId?: number;
  source: string;
  mirror?: MirrorRequest;
}

export type InboxRow = typeof tgInbox.$inferSelect;

const waiting = isNull(tgInbox.error);
const parked = isNotNull(tgInbox.error);
const byId = eq(tgInbox.id, param('id'));
const byChat = eq(tgInbox.chatId, param('chatId'));

// A loose index scan, so its cost is independent of the number of waiting rows in each chat.
const WAITING_CHATS = `
  WITH RECURSIVE chats(id) AS (
    SELECT min(chat_id) FROM tg_inbox WHERE error IS NULL
    UNION ALL
    SELECT (SELECT min(chat_id) FROM tg_inbox WHERE error IS NULL AND chat_id > chats.id) FROM chats WHERE id NOT NULL
  )
  SELECT id FROM chats WHERE id NOT NULL
  ORDER BY (SELECT min(tg_inbox.id) FROM tg_inbox WHERE error IS NULL AND chat_id = chats.id)`;

/** Updates that are committed, and not yet projected. */
export class Inbox {
  readonly #clock: Clock;
  readonly #sql;
  readonly #waitingChats;

  constructor({ orm, sqlite, clock }: Database) {
    const selectIds = () => orm.select({ id: tgInbox.id }).from(tgInbox);
    const selectRows = () => orm.select().from(tgInbox);
    this.#clock = clock;
    this.#waitingChats = lazy(() => sqlite.prepare<[], number>(WAITING_CHATS).pluck());
    this.#sql = prepareLazily(sqlite, {
      add: () => orm.insert(tgInbox).values(createColumnParams(tgInbox)),
      take: () => orm.delete(tgInbox).where(and(byId, waiting)),
      park: () =>
        orm
          .update(tgInbox)
          .set({ error: param('error') })
          .where(byId),
      removeParkedDuplicates: () =>
        orm.delete(tgInbox).where(and(parked, ne(tgInbox.id, param('id')), eq(tgInbox.payload, param('payload')))),
      unpark: () =>
        orm
          .update(tgInbox)
          .set({ error: null })
          .where(and(parked, or(isNull(param('id')), byId)))
          .returning({ id: tgInbox.id }),
      anyWaiting: () => selectIds().where(waiting),
      waitingAtOffset: () => selectIds().where(waiting).limit(1).offset(LIMIT),
      find: () => selectRows().where(byId),
      albumPart: () => selectIds().where(and(byChat, waiting, eq(tgInbox.mediaGroupId, param('mediaGroupId')))),
      waitingByChat: () =>
        selectRows()
          .where(and(byChat, waiting, gt(tgInbox.id, param('after'))))
          .orderBy(tgInbox.id)
          .limit(LIMIT),
      parked: () =>
        selectRows()
          .where(and(parked, lt(tgInbox.id, param('before')), or(isNull(param('chatId')), byChat)))
          .orderBy(desc(tgInbox.id))
          .limit(LIMIT),
      countWaiting: () => orm.select({ n: count() }).from(tgInbox).where(waiting),
      countParked: () => orm.select({ n: count() }).from(tgInbox).where(parked),
    });
  }

  /** Returns the ids of the new rows. `updates` need not be validated. */
  add(updates: readonly Update[], { botId, source, mirror }: UpdateOrigin): number[] {
    const commonFields = { id: null, botId, source, mirror: JSON.stringify(mirror), receivedAt: this.#clock.now() };
    return updates.map((update) => {
      const { body } = getUpdateContent(update);
      const groupKeys = {
        chatId: getUpdateChatId(body) ?? 0,
        mediaGroupId: body.media_group_id ? `${body.media_group_id}` : null,
      };
      const row = { ...commonFields, ...groupKeys, error: null, payload: JSON.stringify(update) };
      return Number(this.#sql.add.run(row).lastInsertRowid);
    });
  }

  /** Deletes a waiting row, to project it. Returns false if another process has projected or parked it. */
  take(id: number): boolean {
    return this.#sql.take.run({ id }).changes > 0;
  }

  /** Parks row `id` with `error`, and deletes parked rows that have the same payload. */
  park(id: number, error: string): void {
    this.#sql.park.run({ id, error });
    this.#sql.removeParkedDuplicates.run({ id, payload: this.find(id)?.payload });
  }

  /** Clears the error of the parked row `id` (default: all parked rows), and returns the affected ids. */
  unpark(id?: number): number[] {
    return this.#sql.unpark.all({ id }).map((row) => row.id);
  }

  find(id: number): InboxRow | undefined {
    return this.#sql.find.get({ id });
  }

  hasWaiting(): boolean {
    return this.#sql.anyWaiting.get() !== undefined;
  }

  /** Reads at most `count` index entries, however many rows wait. */
  hasAtLeastWaiting(count: number): boolean {
    return this.#sql.waitingAtOffset.get({ limit: count - 1 }) !== undefined;
  }

  hasAlbumPart(chatId: number, mediaGroupId: string): boolean {
    return this.#sql.albumPart.get({ chatId, mediaGroupId }) !== undefined;
  }

  getCounts(): { waiting: number; parked: number } {
    return { waiting: this.#sql.countWaiting.get()?.n ?? 0, parked: this.#sql.countParked.get()?.n ?? 0 };
  }

  /** The ids of the chats that have waiting rows, longest waiting first. */
  listWaitingChatIds(): number[] {
    return this.#waitingChats().all();
  }

  /** A chat's next waiting rows, in order of arrival. */
  listWaiting(chatId: number, after: number, limit: number): InboxRow[] {
    return this.#sql.waitingByChat.all({ chatId, after, limit });
  }

  /** Newest first. */
  listParked(filter: { chatId?: number; before?: number; limit: number }): InboxRow[] {
    const { chatId, before = Number.MAX_SAFE_INTEGER, limit } = filter;
    return this.#sql.parked.all({ chatId, before, limit });
  }
}
