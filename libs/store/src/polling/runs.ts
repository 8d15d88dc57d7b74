import { and, desc, eq, gt, lte, sql } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { param, prepareLazily } from '../prepared.ts';
import { pollRuns } from '../schema/polling.ts';

export type PollRun = typeof pollRuns.$inferSelect;
export type HookResult = NonNullable<PollRun['hooks']>[number];
export type PollRunResult = Pick<PollRun, 'status' | 'updates' | 'error'>;

const MAX_RETAINED_RUNS = 10_000;

/** The results of the latest polls. */
export class Runs {
  readonly #db: Database;
  readonly #sql;

  constructor(db: Database) {
    const { orm } = db;
    const byId = eq(pollRuns.id, param('id'));
    this.#db = db;
    this.#sql = prepareLazily(db.sqlite, {
      open: () =>
        orm
          .insert(pollRuns)
          .values({
            botId: param('botId'),
            schedule: param('schedule'),
            owner: param('owner'),
            status: 'running',
            startedAt: param('now'),
          })
          .returning(),
      prune: () => orm.delete(pollRuns).where(lte(pollRuns.id, param('id'))),
      close: () =>
        orm
          .update(pollRuns)
          .set({ status: param('status'), updates: param('updates'), error: param('error'), finishedAt: param('now') })
          .where(and(byId, eq(pollRuns.status, 'running'))),
      updatesSince: () =>
        orm
          .select({ count: sql<number>`total(${pollRuns.updates})` })
          .from(pollRuns)
          .where(gt(pollRuns.startedAt, param('since'))),
      hooks: () =>
        orm
          .update(pollRuns)
          .set({ hooks: param('hooks') })
          .where(byId),
    });
  }

  open(run: Pick<PollRun, 'botId' | 'schedule' | 'owner'>): PollRun {
    const opened = this.#sql.open.get({ ...run, now: this.#db.clock.now() });
    this.#sql.prune.run({ id: opened.id - MAX_RETAINED_RUNS });
    return opened;
  }

  /** Has no effect on a run that is already closed. */
  close(id: number, result: PollRunResult): void {
    this.#sql.close.run({ id, ...result, now: this.#db.clock.now() });
  }

  recordHooks(id: number, hooks: HookResult[]): void {
    this.#sql.hooks.run({ id, hooks: JSON.stringify(hooks) });
  }

  /** The number of updates that the runs which started after `since` have received. */
  countUpdatesSince(since: number): number {
    return this.#sql.updatesSince.get({ since })?.count ?? 0;
  }

  /** Newest first. */
  list({ schedule, limit }: { schedule?: string; limit: number }): PollRun[] {
    return this.#db.orm
      .select()
      .from(pollRuns)
      .where(schedule === undefined ? undefined : eq(pollRuns.schedule, schedule))
      .orderBy(desc(pollRuns.id))
      .limit(limit)
      .all();
  }
}
