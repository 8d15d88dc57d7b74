import { chmodSync, closeSync, copyFileSync, existsSync, fsyncSync, openSync, renameSync, rmSync } from 'node:fs';
import { type Clock, getErrorMessage, stageFile, UserError } from '@tgmirror/base';
import Sqlite from 'better-sqlite3';
import { isBusyError } from './database.ts';
import { createPrivateFile, openStore } from './open.ts';
import { ReplacedDatabase } from './replaced-database.ts';
import type { Store, Transaction } from './store.ts';

const JOURNAL_SUFFIXES = ['-wal', '-shm'];

/** Writes a snapshot of the open database to the new file `file`, atomically. */
export function backUpDatabase({ db }: Store, file: string): void {
  if (existsSync(file)) throw new UserError('conflict', `${file} already exists. Give the path of a new file.`);
  try {
    using stagedFile = stageFile(file, '', 0o600);
    db.sqlite.prepare('VACUUM INTO ?').run(stagedFile.temporaryPath);
    syncToDisk(stagedFile.temporaryPath);
    stagedFile.commit();
  } catch (error) {
    throw new UserError('unavailable', `The backup ${file} cannot be written: ${getErrorMessage(error)}`);
  }
}

/**
 * Replaces the database at `path` with a copy of the backup `file`, after `prepare` has run on that copy. The previous
 * database is renamed to `replaced`.
 */
export async function replaceDatabase<T>(
  file: string,
  path: string,
  clock: Clock,
  prepare: (transaction: Transaction, replaced: ReplacedDatabase) => T,
): Promise<{ result: T; replaced: string | null }> {
  const stagedPath = `${path}.restoring`;
  validateBackup(file);
  const lock = acquireExclusiveLock(path);
  try {
    for (const suffix of ['', ...JOURNAL_SUFFIXES]) rmSync(stagedPath + suffix, { force: true });
    createPrivateFile(stagedPath);
    copyFileSync(file, stagedPath);
    chmodSync(stagedPath, 0o600);
    const store = await openStore({ path: stagedPath, clock });
    const replacedDatabase = new ReplacedDatabase(lock, store.getId());
    const result = await store
      .write((transaction) => {
        for (const { credentials, login } of replacedDatabase.listLogins()) {
          transaction.social.logins.keepNewerGrant(credentials, JSON.parse(login));
        }
        return prepare(transaction, replacedDatabase);
      })
      .finally(() => store.close());
    syncToDisk(stagedPath);

    const replaced = existsSync(path) ? `${path}.before-${clock.now()}` : null;
    for (const suffix of ['', ...JOURNAL_SUFFIXES].filter((suffix) => existsSync(path + suffix))) {
      renameSync(path + suffix, `${replaced ?? stagedPath}${suffix}`);
    }
    renameSync(stagedPath, path);
    return { result, replaced };
  } finally {
    lock?.close();
  }
}

function validateBackup(file: string): void {
  if (!existsSync(file)) throw new UserError('not_found', `There is no backup at ${file}. Nothing was changed.`);
  let backup: Sqlite.Database | undefined;
  try {
    backup = new Sqlite(file, { readonly: true, fileMustExist: true });
    backup.prepare('SELECT 1 FROM social_publications');
    const checkResult = backup.pragma('quick_check', { simple: true });
    if (checkResult !== 'ok') throw new Error(String(checkResult));
  } catch (error) {
    throw new UserError(
      'invalid',
      `${file} is not a valid tgmirror backup (${getErrorMessage(error)}). Nothing was changed.`,
    );
  } finally {
    backup?.close();
  }
}

/** SQLite leaves WAL mode only if no other connection, in any process, has the database open. */
function acquireExclusiveLock(path: string): Sqlite.Database | undefined {
  if (!existsSync(path)) return undefined;
  const current = new Sqlite(path, { timeout: 0 });
  try {
    current.exec('PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE');
    return current;
  } catch (error) {
    current.close();
    // A corrupt database cannot be locked, and must still be replaceable.
    if (!isBusyError(error)) return undefined;
    throw new UserError('conflict', 'The database is in use. Stop `tgmirror run`, the daemon and every worker first.');
  }
}

function syncToDisk(file: string): void {
  const descriptor = openSync(file, 'r+');
  fsyncSync(descriptor);
  closeSync(descriptor);
}
