import { eq, sql } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { param, prepareLazily } from '../prepared.ts';
import { pollSchedules } from '../schema/polling.ts';

export type PollSchedule = typeof pollSchedules.$inferSelect;

const byName = eq(pollSchedules.name, param('name'));

/** The configured poll schedules. */
export class Schedules {
  readonly #orm: Database['orm'];
  readonly #sql;

  constructor({ orm, sqlite }: Database) {
    this.#orm = orm;
    this.#sql = prepareLazily(sqlite, {
      list: () => orm.select().from(pollSchedules).orderBy(pollSchedules.name),
      remove: () => orm.delete(pollSchedules).where(byName).returning(),
      complete: () =>
        orm
          .update(pollSchedules)
          .set({
            lastRunAt: param('at'),
            nextRunAt: sql`${param('at')} + round(${pollSchedules.intervalSeconds} * 1000)`,
          })
          .where(byName),
    });
  }

  list(): PollSchedule[] {
    return this.#sql.list.all();
  }

  /** Returns false if a schedule with this name exists. */
  add(schedule: PollSchedule): boolean {
    return this.#orm.insert(pollSchedules).values(schedule).onConflictDoNothing().run().changes > 0;
  }

  setEnabled(name: string, enabled: boolean): PollSchedule | undefined {
    return this.#orm.update(pollSchedules).set({ enabled }).where(byName).returning().get({ name });
  }

  remove(name: string): PollSchedule | undefined {
    return this.#sql.remove.get({ name });
  }

  postpone(name: string, nextRunAt: number): void {
    this.#orm.update(pollSchedules).set({ nextRunAt }).where(byName).run({ name });
  }

  /** Records a run that completed at `at`. The next run is due one interval later. */
  complete(name: string, at: number): void {
    this.#sql.complete.run({ name, at });
  }
}
