import { DAY } from '@tgmirror/base';
import { shiftJsonTimes } from '@tgmirror/publication';
import type Sqlite from 'better-sqlite3';

/** A larger value is a sentinel for "never". */
const MAX_TIME = Date.UTC(9999, 0);

/**
 * Every column that holds this host's time in milliseconds, found by its name, so that a new table needs no entry here.
 * The excluded tables are history, on which nothing waits, and too large to scan.
 */
const TIME_COLUMNS = `
  SELECT tables.name AS tableName, columns.name AS columnName
  FROM pragma_table_list AS tables, pragma_table_info(tables.name) AS columns
  WHERE tables.schema = 'main' AND tables.type = 'table' AND tables.name NOT IN ('tg_updates', 'tg_messages')
    AND lower(columns.type) = 'integer'
    AND (columns.name GLOB '*_at' OR columns.name GLOB '*until' OR columns.name GLOB '*since'
      OR (tables.name, columns.name) = ('alert_markers', 'value'))`;

interface TimeColumn {
  tableName: string;
  columnName: string;
}

/** The deadlines that prevent a duplicate, which a step forward must not shorten. */
const GUARD_COLUMNS: TimeColumn[] = [
  { tableName: 'leases', columnName: 'expires_at' },
  { tableName: 'social_late_writes', columnName: 'due_at' },
];

/**
 * Adapts the stored times to a step of `stepMs`, which the clock made when it showed `previousNow`.
 *
 * After a step back, every time that is now in the future moves with the clock: a wait keeps its remaining duration, and
 * an event stays in the past. A step forward cannot be told from a suspended host, so it counts as elapsed time, except
 * for leases and for the interval in which a request may still take effect.
 */
export function shiftStoredTimes(sqlite: Sqlite.Database, previousNow: number, stepMs: number): void {
  const isBackward = stepMs < 0;
  const after = Math.min(previousNow, previousNow + stepMs);
  if (isBackward) shiftRemoteStates(sqlite, after - DAY, stepMs);
  for (const { tableName, columnName } of isBackward
    ? sqlite.prepare<[], TimeColumn>(TIME_COLUMNS).all()
    : GUARD_COLUMNS) {
    const column = `"${columnName}"`;
    sqlite
      .prepare(`UPDATE OR IGNORE "${tableName}" SET ${column} = ${column} + ? WHERE ${column} > ? AND ${column} < ?`)
      .run(stepMs, after, MAX_TIME);
  }
  // A read-back scans from `startedAt`, so that never moves forward.
  for (const path of isBackward ? ['$.startedAt', '$.endedAt'] : ['$.endedAt']) {
    sqlite
      .prepare(
        `UPDATE social_publish_attempts SET attempt = json_set(attempt, :path, CAST((attempt ->> :path) + :stepMs AS INTEGER))
         WHERE attempt ->> :path IS NOT NULL`,
      )
      .run({ path, stepMs });
  }
}

/** A post's age decides how it is edited during its first day, so the posts changed since `changedSince` keep theirs. */
function shiftRemoteStates(sqlite: Sqlite.Database, changedSince: number, stepMs: number): void {
  const update = sqlite.prepare('UPDATE social_remote_states SET remote_state = ? WHERE publication_id = ?');
  const rows = sqlite
    .prepare<[number], { id: number; json: string }>(
      `SELECT publication_id AS id, remote_state AS json
       FROM social_remote_states JOIN social_publications ON social_publications.id = publication_id
       WHERE changed_at > ? OR status = 'waiting'`,
    )
    .all(changedSince);
  for (const { id, json } of rows) update.run(JSON.stringify(shiftJsonTimes(JSON.parse(json), stepMs)), id);
}
