import { integer, real, sqliteTable, text } from 'drizzle-orm/sqlite-core';

export const pollSchedules = sqliteTable('tg_poll_schedules', {
  name: text('name').primaryKey(),
  enabled: integer('enabled', { mode: 'boolean' }).notNull(),
  intervalSeconds: real('interval_seconds').notNull(),
  timeoutSeconds: integer('timeout_seconds').notNull(),
  limit: integer('batch_limit').notNull(),
  /** Null: every kind of update. */
  allowedUpdates: text('allowed_updates', { mode: 'json' }).$type<string[]>(),
  /** Null: every registered hook. */
  hookNames: text('hook_names', { mode: 'json' }).$type<string[]>(),
  source: text('source').notNull(),
  lastRunAt: integer('last_run_at'),
  nextRunAt: integer('next_run_at').notNull(),
});

export const pollRuns = sqliteTable('tg_poll_runs', {
  id: integer('id').primaryKey(),
  botId: integer('bot_id').notNull(),
  /** Null for a manual poll. Not a foreign key, because runs are kept when their schedule is removed. */
  schedule: text('schedule'),
  owner: text('owner').notNull(),
  status: text('status', {
    enum: ['running', 'succeeded', 'failed', 'rate_limited', 'paused', 'cancelled', 'lease_lost'],
  }).notNull(),
  startedAt: integer('started_at').notNull(),
  finishedAt: integer('finished_at'),
  updates: integer('updates').notNull().default(0),
  error: text('error'),
  hooks: text('hooks', { mode: 'json' }).$type<{ name: string; error: string | null }[]>(),
});

/** The current run of a bot's poller. Valid only while the bot's lease is held with this fence. */
export const pollClaims = sqliteTable('tg_poll_schedule_claims', {
  botId: integer('bot_id').primaryKey(),
  schedule: text('schedule'),
  runId: integer('run_id').notNull(),
  fence: integer('fence').notNull(),
  /** Set for a long poll. While one has no response, Telegram has no pending update. */
  listeningSince: integer('listening_since'),
});

export const pollBots = sqliteTable('tg_poll_bots', {
  botId: integer('bot_id').primaryKey(),
  /** The last update id plus 1. It can decrease: Telegram restarts ids after a week without updates. */
  offset: integer('next_offset'),
  drainedAt: integer('drained_at').notNull(),
  lastSuccessAt: integer('last_success_at'),
  lastError: text('last_error'),
  /** Consecutive failed runs. */
  failures: integer('failures').notNull(),
  /** The end of our own backoff, which a manual poll ignores. */
  retryAt: integer('retry_at').notNull(),
  /** The end of Telegram's rate limit, which every poll obeys. */
  limitedUntil: integer('limited_until').notNull(),
  conflicts: integer('conflicts').notNull(),
  lastConflictAt: integer('last_conflict_at').notNull(),
  pause: text('pause', { enum: ['webhook', 'conflict', 'token'] }),
  pauseReason: text('pause_reason'),
  /** A hash of the token and API URL that Telegram rejected. */
  rejectedCredentials: text('rejected_credentials'),
  totalRuns: integer('total_runs').notNull(),
  totalFailures: integer('total_failures').notNull(),
  totalUpdates: integer('total_updates').notNull(),
});

/** Intervals without a successful poll that were longer than Telegram retains updates. */
export const pollGaps = sqliteTable('tg_poll_gaps', {
  id: integer('id').primaryKey(),
  botId: integer('bot_id').notNull(),
  startedAt: integer('started_at').notNull(),
  endedAt: integer('ended_at').notNull(),
});
