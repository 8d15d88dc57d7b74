import { SECOND } from '@tgmirror/base';
import { and, asc, desc, eq, gt, gte, isNotNull, lt, lte, sql } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { disableIndex } from '../indexes.ts';
import { LIMIT, param, params, prepareLazily } from '../prepared.ts';
import { deletionProbes as probes } from '../schema/deletions.ts';
import { socialSources as sources } from '../schema/social.ts';

export type Probe = typeof probes.$inferSelect;

const isScheduled = isNotNull(probes.dueAt);
const byChat = eq(probes.chatId, param('chatId'));
const bySource = eq(probes.sourceId, param('sourceId'));
/** A literal, because SQLite uses a partial index only if the query text matches its condition. */
const isOpen = sql`${probes.state} in ('missing', 'suspected')`;
const isUnenrolled = gt(sources.id, sql`(select coalesce(max(${probes.sourceId}), 0) from ${probes})`);

/** The schedule and the evidence of the deletion probe, for each source. */
export class Probes {
  readonly #sql;

  constructor({ orm, sqlite }: Database) {
    const fields = params('state', 'dueAt', 'probedAt', 'foundAt', 'missingSince', 'doubt', 'decidedAt', 'alertAt');
    const selectRows = () => orm.select().from(probes);
    const isWatchedInChat = and(isScheduled, eq(disableIndex(probes.chatId), param('chatId')), sql`state = 'watched'`);
    const isRecent = sql`json_extract(${sources.post}, '$.date') * ${SECOND} >= ${param('postedSince')}`;
    this.#sql = prepareLazily(sqlite, {
      get: () => selectRows().where(bySource),
      bySources: () =>
        selectRows().where(sql`${probes.sourceId} in (select value from json_each(${param('sourceIds')}))`),
      save: () =>
        orm
          .insert(probes)
          .values({ ...params('sourceId', 'chatId'), ...fields })
          .onConflictDoUpdate({ target: probes.sourceId, set: fields }),
      enrol: () =>
        orm.insert(probes).select(
          sql`select ${sources.id}, ${sources.chatId}, 'watched', iif(${isRecent}, ${param('now')}, null),
            null, null, null, null, null, null from ${sources} where ${isUnenrolled} order by ${sources.id} limit ${LIMIT}`,
        ),
      anyUnenrolled: () => orm.select({ id: sources.id }).from(sources).where(isUnenrolled),
      anyDue: () => selectRows().where(lte(probes.dueAt, param('now'))),
      due: () =>
        selectRows()
          .where(and(isScheduled, lte(disableIndex(probes.dueAt), param('now'))))
          .orderBy(desc(probes.sourceId))
          .limit(LIMIT),
      open: () => selectRows().where(and(isOpen, eq(probes.state, param('state')))),
      missingSince: () => selectRows().where(and(byChat, gte(probes.missingSince, param('since')))),
      before: () =>
        selectRows()
          .where(and(isWatchedInChat, lt(probes.sourceId, param('sourceId'))))
          .orderBy(desc(probes.sourceId))
          .limit(LIMIT),
      after: () =>
        selectRows()
          .where(and(isWatchedInChat, gt(probes.sourceId, param('sourceId'))))
          .orderBy(asc(probes.sourceId))
          .limit(LIMIT),
      unreported: () => selectRows().where(isNotNull(probes.alertAt)).orderBy(probes.alertAt),
      advanceChat: () =>
        orm
          .update(probes)
          .set({ dueAt: param('now') })
          .where(and(isWatchedInChat, gt(probes.dueAt, param('now')), lt(probes.probedAt, param('probedBefore')))),
    });
  }

  get(sourceId: number): Probe | undefined {
    return this.#sql.get.get({ sourceId });
  }

  listBySources(sourceIds: number[]): Probe[] {
    return this.#sql.bySources.all({ sourceIds: JSON.stringify(sourceIds) });
  }

  /** Applies `changes` to the stored row, if there is one. */
  update(sourceId: number, changes: Partial<Probe>): void {
    const probe = this.get(sourceId);
    if (probe) this.#sql.save.run({ ...probe, ...changes });
  }

  hasUnenrolled(): boolean {
    return this.#sql.anyUnenrolled.get() !== undefined;
  }

  /** Adds a row for up to `limit` new sources. Each is due at `now` if the post's date is `postedSince` or later. */
  enrol(now: number, postedSince: number, limit: number): void {
    this.#sql.enrol.run({ now, postedSince, limit });
  }

  hasDue(now: number): boolean {
    return this.#sql.anyDue.get({ now }) !== undefined;
  }

  /** Newest source first. */
  listDue(now: number, limit: number): Probe[] {
    return this.#sql.due.all({ now, limit });
  }

  listByState(state: 'missing' | 'suspected'): Probe[] {
    return this.#sql.open.all({ state });
  }

  /** The chat's posts that were first missed at `since` or later, and have not been found again. */
  listMissingSince(chatId: number, since: number): Probe[] {
    return this.#sql.missingSince.all({ chatId, since });
  }

  /** Up to `limit` scheduled, `watched` rows of the same chat on each side of `probe`. */
  listNeighbours({ sourceId, chatId }: Probe, limit: number): Probe[] {
    return [this.#sql.before, this.#sql.after].flatMap((query) => query.all({ sourceId, chatId, limit }));
  }

  /** The decisions that the operator has not been notified of, oldest first. */
  listUnreported(): Probe[] {
    return this.#sql.unreported.all();
  }

  /** Makes the chat's `watched` rows due at `now`, if they were last probed before `probedBefore`. */
  advanceChat(chatId: number, now: number, probedBefore: number): void {
    this.#sql.advanceChat.run({ chatId, now, probedBefore });
  }
}
