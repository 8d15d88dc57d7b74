import { type Clock, getErrorCode, getErrorMessage, getMonotonicTime, SECOND, UserError } from '@tgmirror/base';
import type Sqlite from 'better-sqlite3';
import { type BetterSQLite3Database, drizzle } from 'drizzle-orm/better-sqlite3';
import { ReadCacheScope } from './read-cache.ts';
import { StoreClock } from './store-clock.ts';

export const BUSY_TIMEOUT_MS = 5000;
const BUSY_RETRY_MS = 2;

/** A small write can succeed on a full disk, so a success does not end a failure. Longer than any retry interval. */
const WRITE_FAILURE_TTL_MS = 15 * SECOND;

/** SQLite could not complete a write: the database is busy, or the disk is full, read-only or failing. Nothing was stored. */
export class StoreUnavailableError extends UserError {
  constructor(cause: unknown) {
    super(
      'unavailable',
      `The database cannot be written (${getErrorMessage(cause)}). Check the free disk space and the permissions of data_dir, and try again.`,
    );
  }
}

export interface WriteOptions {
  /**
   * The write is safe to run again after a rollback. That happens at most once, if a later write of its commit throws.
   */
  repeatable?: boolean;
}

export const REPEATABLE: WriteOptions = { repeatable: true };

interface QueuedWrite extends WriteOptions {
  work: () => unknown;
  resolve: (result: never) => void;
  reject: (error: unknown) => void;
  deadline: number;
}

interface TransactionHooks {
  committed?: () => void;
  rolledBack?: () => void;
}

export const isBusyError = (error: unknown): boolean => getErrorCode(error)?.startsWith('SQLITE_BUSY') ?? false;
const isUnavailable = (error: unknown): boolean => /^SQLITE_(BUSY|FULL|IOERR|READONLY)/.test(getErrorCode(error) ?? '');

/** Runs a write, and returns the function that resolves its promise after the commit. */
function runWrite({ work, resolve }: QueuedWrite): () => void {
  const result = work();
  return () => resolve(result as never);
}

/**
 * One SQLite connection, with group commit.
 *
 * All writes of an event loop iteration share one `BEGIN IMMEDIATE` and one fsync, as does a write that one of them starts. A write that throws does not fail
 * the others: the earlier writes run again if all are repeatable, and are otherwise protected by a savepoint, which
 * costs a copy of each changed page. A busy database is retried on a timer, so the event loop is never blocked.
 */
export class Database {
  readonly sqlite: Sqlite.Database;
  readonly orm: BetterSQLite3Database;
  readonly clock: StoreClock;
  readonly readCaches: ReadCacheScope = new ReadCacheScope();
  readonly #sql: Record<
    'begin' | 'commit' | 'rollback' | 'savepoint' | 'release' | 'rollbackToSavepoint',
    Sqlite.Statement
  >;
  #queue: QueuedWrite[] = [];
  #hooks: TransactionHooks[] = [];
  #writeFailure?: { error: StoreUnavailableError; expiresAt: number };

  constructor(sqlite: Sqlite.Database, clock: Clock) {
    this.sqlite = sqlite;
    this.orm = drizzle(sqlite);
    this.clock = new StoreClock(this, clock);
    this.#sql = {
      begin: sqlite.prepare('BEGIN IMMEDIATE'),
      commit: sqlite.prepare('COMMIT'),
      rollback: sqlite.prepare('ROLLBACK'),
      savepoint: sqlite.prepare('SAVEPOINT write'),
      release: sqlite.prepare('RELEASE write'),
      rollbackToSavepoint: sqlite.prepare('ROLLBACK TO write'),
    };
  }

  /** Runs the synchronous `work` atomically, in call order, and resolves after the commit. */
  write<T>(work: () => T, { repeatable }: WriteOptions = {}): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#queue.length === 0) setImmediate(this.#flush);
      const deadline = performance.now() + BUSY_TIMEOUT_MS;
      this.#queue.push({ work: () => this.readCaches.run(work), repeatable, resolve, reject, deadline });
    });
  }

  /** Runs `work` as a write, rolls it back, and resolves with its result. */
  async runAndRollBack<T>(work: () => T): Promise<T> {
    let result: { value: T } | undefined;
    const runAndThrow = (): never => {
      result = { value: work() };
      throw new Error('The dry run is rolled back.');
    };
    return this.write(runAndThrow).catch((error) => (result ? result.value : Promise.reject(error)));
  }

  /** Runs several reads on one snapshot. */
  read<T>(work: () => T): T {
    this.#sql.savepoint.run();
    try {
      return this.readCaches.run(work);
    } finally {
      this.#sql.release.run();
    }
  }

  /** Call inside a write. One of `hooks` runs when the write is committed or rolled back. Neither may throw. */
  onTransactionEnd(hooks: TransactionHooks): void {
    this.#hooks.push(hooks);
  }

  /** The error of a recent write in this process that failed for another cause than a busy database. */
  findWriteFailure(): StoreUnavailableError | undefined {
    const failure = this.#writeFailure;
    return failure && getMonotonicTime(this.clock) < failure.expiresAt ? failure.error : undefined;
  }

  /** Waits for the queued writes first. */
  async close(): Promise<void> {
    while (this.#queue.length > 0) await this.clock.sleep(BUSY_RETRY_MS);
    this.sqlite.close();
  }

  readonly #flush = (): void => {
    while (this.#queue.length > 0) {
      try {
        this.#begin();
      } catch (error) {
        this.#scheduleRetry(error);
        return;
      }
      this.#commit(this.#queue.splice(0));
    }
  };

  #commit(writes: QueuedWrite[]): void {
    const settlers: (() => void)[] = [];
    let usesSavepoint = false;
    try {
      this.clock.synchronize();
      for (const write of writes) {
        settlers.push(usesSavepoint ? this.#runInSavepoint(write) : runWrite(write));
        usesSavepoint ||= !write.repeatable;
        if (this.#queue.length > 0) writes.push(...this.#queue.splice(0));
      }
      this.#sql.commit.run();
    } catch (error) {
      if (this.sqlite.inTransaction) this.#sql.rollback.run();
      this.#runRollbackHooks(0);
      const failedWrite = usesSavepoint ? undefined : writes[settlers.length];
      const others = failedWrite ? writes.filter((write) => write !== failedWrite) : [];
      this.#queue.unshift(...others.map((write) => ({ ...write, repeatable: false })));
      for (const write of failedWrite ? [failedWrite] : writes) this.#rejectWrite(write, error);
      return;
    }
    for (const settle of settlers) settle();
    for (const hooks of this.#hooks.splice(0)) hooks.committed?.();
  }

  /** `BEGIN` is the only statement that expects a busy database, and must fail at once instead of blocking. */
  #begin(): void {
    this.sqlite.exec('PRAGMA busy_timeout = 0');
    try {
      this.#sql.begin.run();
    } finally {
      this.sqlite.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    }
  }

  #runInSavepoint(write: QueuedWrite): () => void {
    const firstHookIndex = this.#hooks.length;
    this.#sql.savepoint.run();
    try {
      const settle = runWrite(write);
      this.#sql.release.run();
      return settle;
    } catch (error) {
      // A full disk can make SQLite roll back the whole transaction by itself.
      if (!this.sqlite.inTransaction) throw error;
      this.#sql.rollbackToSavepoint.run();
      this.#sql.release.run();
      this.#runRollbackHooks(firstHookIndex);
      return () => this.#rejectWrite(write, error);
    }
  }

  #rejectWrite(write: QueuedWrite, cause: unknown): void {
    const error = isUnavailable(cause) ? new StoreUnavailableError(cause) : undefined;
    if (error && !isBusyError(cause))
      this.#writeFailure = { error, expiresAt: getMonotonicTime(this.clock) + WRITE_FAILURE_TTL_MS };
    write.reject(error ?? cause);
  }

  #runRollbackHooks(from: number): void {
    for (const hooks of this.#hooks.splice(from)) hooks.rolledBack?.();
  }

  #scheduleRetry(error: unknown): void {
    const now = performance.now();
    for (const write of this.#queue.splice(0)) {
      if (isBusyError(error) && write.deadline > now) this.#queue.push(write);
      else this.#rejectWrite(write, error);
    }
    if (this.#queue.length > 0) setTimeout(this.#flush, BUSY_RETRY_MS * Math.random() + 1);
  }
}
