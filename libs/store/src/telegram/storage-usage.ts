import { sql } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { param, prepareLazily } from '../prepared.ts';
import { tgStorageUsage as usage } from '../schema/telegram.ts';

export type StorageUsageRecord = typeof usage.$inferSelect;

/** The size of the media directory, and of what the chats that no route names have stored. */
export class StorageUsage {
  readonly #sql;

  constructor({ orm, sqlite }: Database) {
    this.#sql = prepareLazily(sqlite, {
      get: () => orm.select().from(usage),
      recordDrop: () =>
        orm.update(usage).set({ droppedCount: sql`${usage.droppedCount} + 1`, lastDroppedAt: param('now') }),
    });
  }

  get(): StorageUsageRecord {
    const row = this.#sql.get.get();
    if (!row) throw new Error('The table tg_storage_usage has no row.');
    return row;
  }

  recordDrop(now: number): void {
    this.#sql.recordDrop.run({ now });
  }
}
