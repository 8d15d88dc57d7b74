import { sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** One row, created with the database, whose random id identifies it. */
export const storeIdentity = sqliteTable('store_identity', { id: text('id').notNull() });
