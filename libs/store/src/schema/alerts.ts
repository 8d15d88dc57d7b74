import { isNotNull } from 'drizzle-orm';
import { index, integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** The current state of each alert, and the last state that was sent. An alert is pending while the two differ. */
export const alerts = sqliteTable(
  'alerts',
  {
    kind: text('kind').notNull(),
    /** A publication, an account or a chat. Empty if `kind` identifies the alert by itself. */
    subject: text('subject').notNull(),
    /** A code for the problem. Null once it is resolved. */
    state: text('state'),
    notifiedState: text('notified_state'),
    /** The key by which messages are grouped and throttled, such as `post-failed:x`. Null if no message is sent. */
    code: text('code'),
    /** Null when `code` is null. */
    headline: text('headline'),
    detail: text('detail').notNull(),
    /** Null once the operator has been notified of `state`. */
    dueAt: integer('due_at'),
  },
  (t) => [primaryKey({ columns: [t.kind, t.subject] }), index('alerts_due').on(t.dueAt).where(isNotNull(t.dueAt))],
);

/** Cursors and timestamps that all processes share. */
export const alertMarkers = sqliteTable('alert_markers', {
  name: text('name').primaryKey(),
  value: integer('value').notNull(),
});
