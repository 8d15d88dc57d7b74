import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** A row is kept after its release, so that the fence never decreases. */
export const leases = sqliteTable('leases', {
  name: text('name').primaryKey(),
  owner: text('owner'),
  fence: integer('fence').notNull(),
  expiresAt: integer('expires_at').notNull(),
});
