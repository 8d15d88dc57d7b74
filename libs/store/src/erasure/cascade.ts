import type Sqlite from 'better-sqlite3';

interface ForeignKey {
  child: string;
  column: string;
  parentColumn: string;
}

const SELECT_TABLES = "SELECT name FROM pragma_table_list WHERE type = 'table' AND schema = 'main'";

/** Read from the schema, so that a new table is covered without a change here. */
export function listTablesWithColumn(sqlite: Sqlite.Database, column: string): string[] {
  const query = `SELECT t.name FROM (${SELECT_TABLES}) t, pragma_table_info(t.name) c WHERE c.name = ?`;
  return sqlite.prepare<[string], string>(query).pluck().all(column);
}

/**
 * Deletes the rows of `table` that match the SQL `condition`, after the rows that refer to them. Call in a transaction.
 * For each deleted row, SQLite looks for rows that refer to it. A foreign key that has no index, to keep writes cheap,
 * therefore gets one until the rows are deleted: without it the time is quadratic.
 */
export function deleteWithDependents(sqlite: Sqlite.Database, table: string, condition: string): void {
  const query = `SELECT t.name AS child, k."from" AS column, k."to" AS parentColumn
    FROM (${SELECT_TABLES}) t, pragma_foreign_key_list(t.name) k WHERE k."table" = ?`;
  if (!sqlite.prepare(`SELECT 1 FROM ${table} WHERE ${condition}`).get()) return;
  const temporaryIndexes: string[] = [];
  for (const { child, column, parentColumn } of sqlite.prepare<[string], ForeignKey>(query).all(table)) {
    deleteWithDependents(sqlite, child, `${column} IN (SELECT ${parentColumn} FROM ${table} WHERE ${condition})`);
    if (isIndexed(sqlite, child, column)) continue;
    const index = `erasure_${child}_${column}`;
    sqlite.exec(`CREATE INDEX ${index} ON ${child} (${column})`);
    temporaryIndexes.push(index);
  }
  sqlite.exec(`DELETE FROM ${table} WHERE ${condition}`);
  for (const index of temporaryIndexes) sqlite.exec(`DROP INDEX ${index}`);
}

/** Whether `column` is the first of the primary key of `table`, or of an index of all its rows. */
function isIndexed(sqlite: Sqlite.Database, table: string, column: string): boolean {
  const query = `SELECT name FROM pragma_table_info(@table) WHERE pk = 1
    UNION SELECT c.name FROM pragma_index_list(@table) i, pragma_index_info(i.name) c WHERE c.seqno = 0 AND NOT i.partial`;
  return sqlite.prepare(query).pluck().all({ table }).includes(column);
}
