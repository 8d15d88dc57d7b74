import type Sqlite from 'better-sqlite3';

/** Inserts a publication without a source or an account, so foreign keys must be off. */
export const INSERT_PUBLICATION = `
  INSERT OR IGNORE INTO social_publications (id, source_id, account_id, status, changed_at, chat_id, message_id,
    intent, track, revision, content_hash, due_at, failure_count, created_at)
  VALUES (@id, @id, @account, @status, @at, @chat, 0, 'publish', 'live', 1, '', 0, 0, 0)`;

export function createPublicationInserter(sqlite: Sqlite.Database) {
  sqlite.pragma('foreign_keys = OFF');
  const statement = sqlite.prepare(INSERT_PUBLICATION);
  return (row: { id: number; account: number; chat: number; status: string }) => statement.run({ at: 0, ...row });
}
