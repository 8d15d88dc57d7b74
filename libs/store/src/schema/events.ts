import type { Cause, RemoteState, Status } from '@tgmirror/publication';
import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** A receiver of events: an `events` URL, or a listener of the library. */
export const eventSubscriptions = sqliteTable('event_subscriptions', {
  id: integer('id').primaryKey({ autoIncrement: true }),
  /** Never the URL, which can contain a secret. */
  key: text('key').notNull().unique(),
  /** The event types, as a JSON array. */
  types: text('types').notNull(),
  /** Null for a configured URL. A listener renews it while it runs. */
  expiresAt: integer('expires_at'),
  /** Consecutive rounds in which no delivery succeeded. */
  failureCount: integer('failure_count').notNull().default(0),
  failingSince: integer('failing_since'),
  retryAt: integer('retry_at').notNull().default(0),
  lastError: text('last_error'),
  droppedCount: integer('dropped_count').notNull().default(0),
});

/**
 * The events that a subscription has not received. Triggers on `social_publications` and `social_accounts` insert
 * them: a migration that rebuilds those tables must recreate the triggers.
 */
export const eventOutbox = sqliteTable(
  'event_outbox',
  {
    id: integer('id').primaryKey({ autoIncrement: true }),
    subscriptionId: integer('subscription_id')
      .notNull()
      .references(() => eventSubscriptions.id, { onDelete: 'cascade' }),
    /** Random, so that it is unique even after a restore. */
    messageKey: text('message_key').notNull(),
    type: text('type').notNull(),
    /** Events of one subject are delivered in order: a publication's id, or an account's id negated. */
    subject: integer('subject').notNull(),
    createdAt: integer('created_at').notNull(),
    dueAt: integer('due_at').notNull().default(0),
    failureCount: integer('failure_count').notNull().default(0),
    accountId: integer('account_id').notNull(),
    reason: text('reason'),
    /** The remaining columns are a snapshot of the publication, and null for an account's event. */
    chatId: integer('chat_id'),
    messageId: integer('message_id'),
    previousStatus: text('previous_status').$type<Status>(),
    cause: text('cause').$type<Cause>(),
    revision: integer('revision'),
    remoteState: text('remote_state', { mode: 'json' }).$type<RemoteState>(),
  },
  (t) => [
    index('event_outbox_order').on(t.subscriptionId),
    index('event_outbox_subject').on(t.subscriptionId, t.subject),
  ],
);
