import type { RestoreGap } from '@tgmirror/publication';
import { and, gte, inArray, max } from 'drizzle-orm';
import type { Database } from '../database.ts';
import {
  socialRestoreGaps as gaps,
  socialPublications as publications,
  socialRoutes as routes,
} from '../schema/social.ts';

/** What a restore reads from a backup, and records in it. No query here is on a hot path. */
export class Restores {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  listGaps(): RestoreGap[] {
    return this.#db.orm.select().from(gaps).all();
  }

  addGap(gap: RestoreGap): void {
    this.#db.orm.insert(gaps).values(gap).run();
  }

  /** When a publication last changed its status or a route last started. A backup was made at that time or later. */
  getLastActivityTime(): number {
    const { orm } = this.#db;
    const lastChange = orm.select({ time: max(publications.changedAt) }).from(publications);
    const lastStart = orm.select({ time: max(routes.startedAt) }).from(routes);
    return Math.max(lastChange.get()?.time ?? 0, lastStart.get()?.time ?? 0);
  }

  /** The publications that became `published` or `outdated` at `since` or later. */
  listPublishedIds(since: number): number[] {
    return this.#db.orm
      .select({ id: publications.id })
      .from(publications)
      .where(and(inArray(publications.status, ['published', 'outdated']), gte(publications.changedAt, since)))
      .all()
      .map((row) => row.id);
  }
}
