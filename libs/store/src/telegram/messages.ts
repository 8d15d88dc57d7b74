import type { Clock } from '@tgmirror/base';
import type { Message } from '@tgmirror/telegram';
import { and, between, desc, eq, gte, isNull, lt, sql } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { LIMIT, param, prepareLazily } from '../prepared.ts';
import { tgMessages as messages } from '../schema/telegram.ts';
import { getFirstRowId } from './row-ids.ts';
import type { MessageFilter, SearchIndex } from './search-index.ts';

export type MessageRecord = typeof messages.$inferSelect;

/** All bounds are included. `since` and `until` are Unix seconds, like a message's `date`. */
export interface MessageRange {
  fromId?: number;
  toId?: number;
  since?: number;
  until?: number;
  limit: number;
}

const UNBOUNDED = Number.MAX_SAFE_INTEGER;
const byChat = eq(messages.chatId, param('chatId'));
const isOrdinary = and(byChat, eq(messages.scope, ''));
const byKey = and(isOrdinary, eq(messages.messageId, param('messageId')));
const inTimeRange = and(gte(messages.id, param('from')), lt(messages.id, param('to')));
export const isVisible = isNull(messages.deletedAt);

/** Takes the parameters of `toRangeParameters`. */
export const inMessageRange = and(isOrdinary, between(messages.messageId, param('fromId'), param('toId')), inTimeRange);

const parsePayload = (row: { payload: string }): Message => JSON.parse(row.payload);

function toRowIdRange({ since = 0, until }: { since?: number; until?: number }): { from: number; to: number } {
  return {
    from: Math.min(getFirstRowId(since), UNBOUNDED),
    to: until === undefined ? UNBOUNDED : getFirstRowId(until + 1),
  };
}

export function toRangeParameters(chatId: number, range: Omit<MessageRange, 'limit'>): Record<string, number> {
  const { fromId = -UNBOUNDED, toId = UNBOUNDED } = range;
  return { chatId, fromId, toId, ...toRowIdRange(range) };
}

/** The newest version of each message. Only `list` and `findRecord` return business, guest and ephemeral ones. */
export class Messages {
  readonly #search: SearchIndex;
  readonly #clock: Clock;
  readonly #sql;

  constructor({ orm, sqlite, clock }: Database, search: SearchIndex) {
    const selectPayloads = () => orm.select({ payload: messages.payload }).from(messages);
    const selectRecords = () => orm.select().from(messages);
    this.#search = search;
    this.#clock = clock;
    this.#sql = prepareLazily(sqlite, {
      find: () => selectPayloads().where(byKey),
      single: () => selectPayloads().where(and(byKey, isVisible)),
      version: () => orm.select({ version: messages.version }).from(messages).where(byKey),
      album: () =>
        selectPayloads()
          .where(and(byChat, eq(messages.mediaGroupId, param('mediaGroupId')), isVisible))
          .orderBy(messages.messageId),
      range: () => selectPayloads().where(and(inMessageRange, isVisible)).orderBy(messages.messageId).limit(LIMIT),
      record: () => selectRecords().where(byKey),
      scoped: () =>
        selectRecords().where(and(byChat, sql`${messages.scope} > ''`, eq(messages.messageId, param('messageId')))),
      byRow: () => selectRecords().where(eq(messages.id, param('id'))),
      latest: () => selectRecords().where(inTimeRange).orderBy(desc(messages.id)).limit(LIMIT),
      markDeleted: () =>
        orm
          .update(messages)
          .set({ deletedAt: param('now') })
          .where(byKey),
    });
  }

  find(chatId: number, messageId: number): Message | undefined {
    const row = this.#sql.find.get({ chatId, messageId });
    return row && parsePayload(row);
  }

  /** The messages of one post: a single message, or album parts by message id. Excludes those that the bot deleted. */
  listBySource(chatId: number, source: { messageId: number } | { mediaGroupId: string }): Message[] {
    const query = 'mediaGroupId' in source ? this.#sql.album : this.#sql.single;
    return query.all({ chatId, ...source }).map(parsePayload);
  }

  /** Oldest first. Excludes messages that the bot deleted. */
  listRange(chatId: number, range: MessageRange): Message[] {
    return this.#sql.range.all({ ...toRangeParameters(chatId, range), limit: range.limit }).map(parsePayload);
  }

  /** Order the results with `compareVersions`. */
  findVersion(chatId: number, messageId: number): string | undefined {
    return this.#sql.version.get({ chatId, messageId })?.version;
  }

  /** The ordinary message with these ids, or else any other. */
  findRecord(chatId: number, messageId: number): MessageRecord | undefined {
    return this.#sql.record.get({ chatId, messageId }) ?? this.#sql.scoped.get({ chatId, messageId });
  }

  /** Newest first. */
  list(filter: MessageFilter): MessageRecord[] {
    const { from, to: end } = toRowIdRange(filter);
    const to = Math.min(end, filter.before ?? UNBOUNDED);
    const rows = this.#search.findRowIds(filter, from, to);
    if (!rows) return this.#sql.latest.all({ from, to, limit: filter.limit });
    return rows.flatMap((id) => this.#sql.byRow.get({ id }) ?? []);
  }

  /** Marks a message that the bot deleted, and keeps its row. Telegram reports no other deletions. */
  markDeleted(chatId: number, messageId: number): void {
    this.#sql.markDeleted.run({ chatId, messageId, now: this.#clock.now() });
  }
}
