import { isNotNull, sql } from 'drizzle-orm';
import { index, integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import { socialSources } from './social.ts';

/** docs/deletions.md defines each code. */
export const DELETION_DOUBTS = ['never-found', 'no-control', 'mass-deletion', 'timer-changed', 'route-asks'] as const;
export const PROBE_PROBLEMS = ['no-access', 'rejected', 'finds-nothing'] as const;
export const PROBE_FAILURES = ['rate-limited', 'unreachable'] as const;

/** What the probe knows about each source. Rows are added in the order of `source_id`, after planning. */
export const deletionProbes = sqliteTable(
  'deletion_probes',
  {
    sourceId: integer('source_id')
      .primaryKey()
      .references(() => socialSources.id, { onDelete: 'cascade' }),
    chatId: integer('chat_id').notNull(),
    /** `missing`: awaits a second probe. `suspected`: awaits the operator. `deleted` and `kept` are final. */
    state: text('state', { enum: ['watched', 'missing', 'suspected', 'deleted', 'kept'] }).notNull(),
    /** Null once no further probe is scheduled. */
    dueAt: integer('due_at'),
    probedAt: integer('probed_at'),
    /** When a probe last found the post. */
    foundAt: integer('found_at'),
    missingSince: integer('missing_since'),
    /** Why a `suspected` deletion needs the operator. */
    doubt: text('doubt', { enum: DELETION_DOUBTS }),
    decidedAt: integer('decided_at'),
    /** Not null until the operator has been notified of the decision. */
    alertAt: integer('alert_at'),
  },
  (t) => [
    index('deletion_probes_due').on(t.dueAt).where(isNotNull(t.dueAt)),
    index('deletion_probes_scheduled').on(t.sourceId, t.dueAt, t.chatId).where(isNotNull(t.dueAt)),
    index('deletion_probes_missing').on(t.chatId, t.missingSince).where(isNotNull(t.missingSince)),
    index('deletion_probes_open').on(t.state).where(sql`${t.state} in ('missing', 'suspected')`),
    index('deletion_probes_alert').on(t.alertAt).where(isNotNull(t.alertAt)),
  ],
);

/** Whether the probe works in each chat. */
export const deletionChats = sqliteTable('deletion_chats', {
  chatId: integer('chat_id').primaryKey(),
  /** When a probe last found any post of the chat. */
  foundAt: integer('found_at'),
  problem: text('problem', { enum: PROBE_PROBLEMS }),
  /** Telegram's description of `problem`. */
  detail: text('detail'),
});

/** One row: the rate limiter and the backoff that all processes share. */
export const deletionProber = sqliteTable('deletion_prober', {
  id: integer('id').primaryKey(),
  /** The time until which the requests made so far have used up the rate. */
  pacedUntil: integer('paced_until').notNull(),
  backoffUntil: integer('backoff_until').notNull(),
  failure: text('failure', { enum: PROBE_FAILURES }),
  failingSince: integer('failing_since'),
});

/** The messages on which the bot has set a reaction, which a probe would remove. */
export const deletionBotReactions = sqliteTable(
  'deletion_bot_reactions',
  { chatId: integer('chat_id').notNull(), messageId: integer('message_id').notNull() },
  (t) => [primaryKey({ columns: [t.chatId, t.messageId] })],
);
