import { HOUR } from '@tgmirror/base';
import type { Status } from '@tgmirror/publication';
import { and, count, desc, eq, gte, lt, max, sql } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { LIMIT, param, prepareLazily } from '../prepared.ts';
import {
  socialPublications as publications,
  socialSources as sources,
  socialStatusCounts as statusCounts,
} from '../schema/social.ts';
import { isWaiting } from './waiting-publications.ts';

/** Read-only queries for the operator and for monitoring. */
export class Reports {
  readonly #sql;

  constructor({ orm, sqlite }: Database) {
    const { status, accountId, changedAt, createdAt } = publications;
    // Without the unary plus, the partial indexes on `status` make SQLite recompile the statement on each call.
    const byStatus = and(eq(status, sql`+${param('status')}`), eq(accountId, param('accountId')));
    const inTimeRange = and(byStatus, gte(changedAt, param('from')), lt(changedAt, param('to')));
    const countsByStatus = and(
      eq(statusCounts.accountId, param('accountId')),
      eq(statusCounts.status, param('status')),
    );
    this.#sql = prepareLazily(sqlite, {
      count: () => orm.select({ count: count() }).from(publications).where(inTimeRange),
      waiting: () =>
        orm
          .select({ count: count() })
          .from(publications)
          .where(and(isWaiting, eq(accountId, param('accountId')))),
      sumCounts: () =>
        orm
          .select({ count: sql<number | null>`sum(${statusCounts.count})` })
          .from(statusCounts)
          .where(and(countsByStatus, gte(statusCounts.hour, param('hour')))),
      lastHour: () =>
        orm
          .select({ hour: max(statusCounts.hour) })
          .from(statusCounts)
          .where(countsByStatus),
      lastChange: () =>
        orm
          .select({ at: max(changedAt) })
          .from(publications)
          .where(inTimeRange),
      latencies: () =>
        orm
          .select({ ms: sql<number>`${changedAt} - ${createdAt}` })
          .from(publications)
          .where(and(inTimeRange, eq(publications.track, 'live'))),
      recentSources: () =>
        orm
          .select()
          .from(sources)
          .where(lt(sources.id, param('before')))
          .orderBy(desc(sources.id))
          .limit(LIMIT),
    });
  }

  listRecentSources(limit: number, before = Number.MAX_SAFE_INTEGER): (typeof sources.$inferSelect)[] {
    return this.#sql.recentSources.all({ limit, before });
  }

  count(accountId: number, status: Status): number {
    if (status === 'waiting') return this.#sql.waiting.get({ accountId })?.count ?? 0;
    return this.countSince(accountId, status, 0);
  }

  /** Counts the publications that entered `status` at `from` or later. Only a partial first hour is counted by row. */
  countSince(accountId: number, status: Exclude<Status, 'waiting'>, from: number): number {
    const hour = Math.ceil(from / HOUR);
    const to = hour * HOUR;
    const partialHourCount = from < to ? (this.#sql.count.get({ accountId, status, from, to })?.count ?? 0) : 0;
    return partialHourCount + (this.#sql.sumCounts.get({ accountId, status, hour })?.count ?? 0);
  }

  getLastPublishedAt(accountId: number): number | undefined {
    const published = { accountId, status: 'published' };
    const from = (this.#sql.lastHour.get(published)?.hour ?? 0) * HOUR;
    return this.#sql.lastChange.get({ ...published, from, to: from + HOUR })?.at ?? undefined;
  }

  /** The milliseconds from planning to publication of each live post that was published in `[from, to)`. */
  listLatencies(accountId: number, from: number, to: number): number[] {
    return this.#sql.latencies.all({ accountId, status: 'published', from, to }).map((row) => row.ms);
  }
}
