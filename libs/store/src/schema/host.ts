import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** One row: a recent simultaneous reading of the host's two clocks, against which a step of the wall clock shows. */
export const clockReference = sqliteTable('clock_reference', {
  id: integer('id').primaryKey(),
  /** `monotonic_ms` is comparable only within this boot. */
  bootId: text('boot_id').notNull(),
  wallMs: integer('wall_ms').notNull(),
  monotonicMs: integer('monotonic_ms').notNull(),
});

/** The queues that were paused when a process last reached Redis. */
export const pausedQueues = sqliteTable('paused_queues', { name: text('name').primaryKey() });

/** One row. Each running process reads its configuration file again when `generation` rises. */
export const reloadRequests = sqliteTable('reload_requests', {
  id: integer('id').primaryKey(),
  generation: integer('generation').notNull(),
});

/** What each running service, local or remote, last reported of its configuration. */
export const processConfigurations = sqliteTable('process_configurations', {
  name: text('name').primaryKey(),
  report: text('report', { mode: 'json' }).notNull(),
  expiresAt: integer('expires_at').notNull(),
});
