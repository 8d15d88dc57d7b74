import { and, between, eq, gt, lt, sql } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { param, prepareLazily } from '../prepared.ts';
import { socialPublications as publications } from '../schema/social.ts';
import { tgMessageMedia as media, tgMessages as messages, tgUpdates as updates } from '../schema/telegram.ts';
import { getFirstRowId } from '../telegram/row-ids.ts';

/** The tables whose rows have an integer `rowid` and a JSON `payload`. */
export const PAYLOAD_TABLES = ['tg_messages', 'tg_updates', 'tg_inbox', 'tg_callbacks'] as const;
export type PayloadTable = (typeof PAYLOAD_TABLES)[number];

/** A bounded part of a scan. Pass `next` as `after` to continue; it is undefined at the end. */
export interface ScanPage {
  rowIds: number[];
  next: number | undefined;
}

/** Excludes the files of an export, which tgmirror never deletes. */
export const hasDownloadedFile = sql`(${media.bytes} is not null or ${media.localPath} like 'media/%')`;

const PAGE_SIZE = 500;
/** A scan with no usable index reads this many rows for each page. */
const WINDOW_SIZE = 5000;

function toPage(rows: { id: number }[]): ScanPage {
  const rowIds = rows.map(({ id }) => id);
  return { rowIds, next: rowIds.length < PAGE_SIZE ? undefined : rowIds.at(-1) };
}

/** Finds what retention and erasure remove. Each call reads a bounded number of rows. */
export class ErasureScans {
  readonly #db: Database;
  readonly #sql;

  constructor(db: Database) {
    this.#db = db;
    this.#sql = prepareLazily(db.sqlite, {
      unfinishedPublication: () =>
        db.orm
          .select({ id: publications.id })
          .from(publications)
          .where(and(eq(publications.sourceId, param('sourceId')), sql`+status in ('waiting', 'held')`)),
    });
  }

  /** The messages last changed before the Unix time `date`. */
  scanOldMessages(date: number, after: number): ScanPage {
    const isOld = and(lt(messages.id, getFirstRowId(date)), sql`coalesce(${messages.editDate}, 0) < ${date}`);
    const query = this.#db.orm
      .select({ id: messages.id })
      .from(messages)
      .where(and(isOld, gt(messages.id, after)));
    return toPage(query.orderBy(messages.id).limit(PAGE_SIZE).all());
  }

  /** The messages before the Unix time `date` that have a downloaded file. */
  scanOldMedia(date: number, after: number): ScanPage {
    const isOld = between(media.messageRow, after + 1, getFirstRowId(date) - 1);
    const query = this.#db.orm
      .selectDistinct({ id: media.messageRow })
      .from(media)
      .where(and(isOld, hasDownloadedFile));
    return toPage(query.orderBy(media.messageRow).limit(PAGE_SIZE).all());
  }

  /** Ids rise with the time of receipt, so the scan ends at the first page with a newer update. */
  scanOldUpdates(receivedBefore: number, after: number): ScanPage {
    const query = this.#db.orm.select({ id: updates.id, receivedAt: updates.receivedAt }).from(updates);
    const rows = query.where(gt(updates.id, after)).orderBy(updates.id).limit(PAGE_SIZE).all();
    return toPage(rows.filter(({ receivedAt }) => receivedAt < receivedBefore));
  }

  /** The rows whose payload contains `peerId` as a value. */
  scanPayloads(table: PayloadTable, peerId: number, after: number): ScanPage {
    const query = `SELECT rowid, payload GLOB ? FROM ${table} WHERE rowid > ? ORDER BY rowid`;
    const rows = this.#db.sqlite.prepare<unknown[], [number, number]>(query).raw().iterate(`*:${peerId}[^0-9]*`, after);
    const rowIds: number[] = [];
    let scannedCount = 0;
    for (const [rowId, isMatch] of rows) {
      if (isMatch) rowIds.push(rowId);
      if (++scannedCount === WINDOW_SIZE || rowIds.length === PAGE_SIZE) return { rowIds, next: rowId };
    }
    return { rowIds, next: undefined };
  }

  listPayloads(table: PayloadTable, rowIds: number[]): { rowId: number; payload: string }[] {
    const query = `SELECT rowid AS rowId, payload FROM ${table} WHERE rowid IN (SELECT value FROM json_each(?))`;
    return this.#db.sqlite.prepare<[string], { rowId: number; payload: string }>(query).all(JSON.stringify(rowIds));
  }

  /** The number of a chat's publications for each account and status. */
  countPublications(chatId: number): { accountId: number; status: string; count: number }[] {
    const { accountId, status } = publications;
    const query = this.#db.orm.select({ accountId, status, count: sql<number>`count(*)` }).from(publications);
    return query.where(eq(publications.chatId, chatId)).groupBy(accountId, status).all();
  }

  listChatRowIds(table: 'tg_messages' | 'tg_updates', chatId: number): number[] {
    return this.#db.sqlite.prepare<[number], number>(`SELECT id FROM ${table} WHERE chat_id = ?`).pluck().all(chatId);
  }

  /** Whether a publication of the source is waiting or held. */
  isSourceUnfinished(sourceId: number): boolean {
    return this.#sql.unfinishedPublication.get({ sourceId }) !== undefined;
  }
}
