import { chmodSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Clock, getErrorCode, getErrorMessage, getMonotonicTime, SECOND, UserError } from '@tgmirror/base';
import Sqlite from 'better-sqlite3';
import currentSchema from '../migrations/current-schema.json' with { type: 'json' };
import migrations from '../migrations/embedded.json' with { type: 'json' };
import { Database, isBusyError } from './database.ts';
import { registerMigrationFunctions } from './migration-functions.ts';
import { Store } from './store.ts';

const INITIALIZE_TIMEOUT_MS = 30 * SECOND;
const INITIALIZE_RETRY_MS = 20;

/** 16 MB. A checkpoint copies a page once, however often it has changed since the last. */
const WAL_CHECKPOINT_PAGES = 4096;

export interface StoreOptions {
  /** A file, which is created if it is missing, or `:memory:`. */
  path: string;
  clock: Clock;
}

/** Opens the database and applies pending migrations. Does not write to a database that has none. */
export async function openStore({ path, clock }: StoreOptions): Promise<Store> {
  let sqlite: Sqlite.Database | undefined;
  try {
    if (path !== ':memory:' && !existsSync(path)) createPrivateFile(path);
    sqlite = new Sqlite(path);
    await initializeWithRetry(sqlite, clock);
    sqlite.exec(
      `PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = ${WAL_CHECKPOINT_PAGES}`,
    );
    return new Store(new Database(sqlite, clock));
  } catch (error) {
    sqlite?.close();
    if (error instanceof UserError) throw error;
    throw new UserError(
      'unavailable',
      `The database ${path} cannot be opened (${getErrorMessage(error)}). Check data_dir, its permissions and its free space.`,
    );
  }
}

/** SQLite gives its journal files the mode of the database file. A directory that is not empty keeps its mode. */
export function createPrivateFile(path: string): void {
  const directory = dirname(path);
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  try {
    if (readdirSync(directory).length === 0) chmodSync(directory, 0o700);
  } catch (error) {
    // A mounted volume can belong to another user.
    if (getErrorCode(error) !== 'EPERM') throw error;
  }
  try {
    writeFileSync(path, '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (getErrorCode(error) !== 'EEXIST') throw error;
  }
}

/** The switch to WAL ignores the busy timeout, so processes that start together must retry. */
async function initializeWithRetry(sqlite: Sqlite.Database, clock: Clock): Promise<void> {
  const deadline = getMonotonicTime(clock) + INITIALIZE_TIMEOUT_MS;
  for (;;) {
    try {
      return initializeDatabase(sqlite);
    } catch (error) {
      if (!isBusyError(error) || getMonotonicTime(clock) > deadline) throw error;
      await clock.sleep(INITIALIZE_RETRY_MS * Math.random());
    }
  }
}

function initializeDatabase(sqlite: Sqlite.Database): void {
  sqlite.exec('PRAGMA synchronous = FULL');
  // A backup is not in WAL mode, though its schema is up to date.
  const isUpToDate = listPendingMigrations(sqlite).length === 0;
  if (sqlite.pragma('journal_mode', { simple: true }) !== 'wal') sqlite.pragma('journal_mode = WAL');
  if (isUpToDate) return;
  // A migration that rebuilds a table must not cascade, and this pragma has no effect inside a transaction.
  sqlite.exec('PRAGMA foreign_keys = OFF');
  registerMigrationFunctions(sqlite);
  const migrate = sqlite.transaction(() => {
    for (const statement of listPendingMigrations(sqlite).flat()) sqlite.exec(statement);
    sqlite.pragma(`user_version = ${migrations.length}`);
  });
  migrate.immediate();
}

function listPendingMigrations(sqlite: Sqlite.Database): string[][] {
  const schemaVersion = Number(sqlite.pragma('user_version', { simple: true }));
  // Replaying every migration would add about 35 ms to each stateless call.
  if (schemaVersion === 0) return [currentSchema];
  if (schemaVersion <= migrations.length) return migrations.slice(schemaVersion);
  throw new UserError(
    'conflict',
    `The database ${sqlite.name} was written by a newer tgmirror (its schema is version ${schemaVersion}; this one supports ` +
      `${migrations.length}). Upgrade tgmirror, or restore a backup that this version created.`,
  );
}
