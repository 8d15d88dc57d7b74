import type Sqlite from 'better-sqlite3';
import { createSearchEntry } from './telegram/search-entry.ts';

/**
 * Defines the SQL functions that migrations call. `search_entry(payload, files)` is a table with the `words` and
 * `facets` of a message. `files` is a JSON array of `MessageFile`.
 */
export function registerMigrationFunctions(sqlite: Sqlite.Database): void {
  sqlite.table('search_entry', {
    columns: ['words', 'facets'],
    parameters: ['payload', 'files'],
    *rows(payload, files) {
      yield createSearchEntry(JSON.parse(String(payload)), JSON.parse(String(files)));
    },
  });
}
