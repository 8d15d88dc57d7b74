import { and, asc, eq, lte, sql } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { LIMIT, param, params, prepareLazily } from '../prepared.ts';
import { socialPublications as publications } from '../schema/social.ts';

/** A literal, because SQLite uses a partial index only if the query text matches its condition. */
const isUnverified = sql`${publications.status} <> 'waiting' and ${publications.dueAt} > 0`;

/** The publications whose new posts are to be verified at `dueAt`. */
export class UnverifiedPublications {
  readonly #sql;

  constructor({ orm, sqlite }: Database) {
    const { id, accountId, dueAt } = publications;
    this.#sql = prepareLazily(sqlite, {
      due: () =>
        orm
          .select({ id })
          .from(publications)
          .where(and(isUnverified, eq(accountId, param('accountId')), lte(dueAt, param('dueBy'))))
          .orderBy(asc(dueAt))
          .limit(LIMIT),
      postpone: () =>
        orm
          .update(publications)
          .set(params('dueAt'))
          .where(eq(id, param('id'))),
    });
  }

  /** Earliest first. */
  listDueIds(accountId: number, dueBy: number, limit: number): number[] {
    return this.#sql.due.all({ accountId, dueBy, limit }).map(({ id }) => id);
  }

  postpone(id: number, dueAt: number): void {
    this.#sql.postpone.run({ id, dueAt });
  }
}
