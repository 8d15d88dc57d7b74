import { setTimeout as sleep } from 'node:timers/promises';
import { lazy } from '@tgmirror/base';
import { AlertStore } from './alerts.ts';
import { BUSY_TIMEOUT_MS, type Database, isBusyError, type WriteOptions } from './database.ts';
import { DeletionStore } from './deletions/deletion-store.ts';
import { Erasure } from './erasure/erasure.ts';
import { ErasureScans } from './erasure/erasure-scans.ts';
import { EventStore } from './events.ts';
import { Leases } from './leases.ts';
import { PausedQueues } from './paused-queues.ts';
import { PollingStore } from './polling/polling-store.ts';
import type { StoreReader } from './readers.ts';
import { Reloads } from './reloads.ts';
import { storeIdentity } from './schema/identity.ts';
import { SocialStore } from './social/social-store.ts';
import { TelegramStore } from './telegram/telegram-store.ts';

const CHECKPOINT_RETRY_MS = 50;

/** The repositories with their writing methods. Valid only until the callback that received it returns. */
export interface Transaction extends Pick<Database, 'clock' | 'onTransactionEnd'> {
  readonly leases: Leases;
  readonly pausedQueues: PausedQueues;
  readonly reloads: Reloads;
  readonly telegram: TelegramStore;
  readonly polling: PollingStore;
  readonly social: SocialStore;
  readonly alerts: AlertStore;
  readonly deletions: DeletionStore;
  readonly scans: ErasureScans;
  readonly erasure: Erasure;
  readonly events: EventStore;
}

/**
 * One SQLite database. Its repositories are synchronous, and expose only their reading methods. The writing methods
 * are on the `Transaction` that `write` passes to its callback.
 */
export class Store implements StoreReader {
  readonly db: Pick<Database, 'sqlite' | 'clock' | 'read' | 'findWriteFailure'>;
  readonly leases: StoreReader['leases'];
  readonly pausedQueues: StoreReader['pausedQueues'];
  readonly reloads: StoreReader['reloads'];
  readonly telegram: StoreReader['telegram'];
  readonly polling: StoreReader['polling'];
  readonly social: StoreReader['social'];
  readonly alerts: StoreReader['alerts'];
  readonly events: StoreReader['events'];
  readonly deletions: StoreReader['deletions'];
  readonly scans: ErasureScans;
  /** The same for every process that opens this database, and for its backups. */
  readonly getId: () => string;
  readonly #db: Database;
  /** Holds the same repository objects as the fields above. Only the types differ. */
  readonly #transaction: Transaction;

  constructor(db: Database) {
    const leases = new Leases(db);
    this.#db = db;
    this.#transaction = {
      leases,
      pausedQueues: new PausedQueues(db),
      reloads: new Reloads(db),
      telegram: new TelegramStore(db),
      polling: new PollingStore(db, leases),
      social: new SocialStore(db, leases),
      alerts: new AlertStore(db),
      deletions: new DeletionStore(db),
      scans: new ErasureScans(db),
      events: new EventStore(db),
      erasure: new Erasure(db),
      clock: db.clock,
      onTransactionEnd: (hooks) => db.onTransactionEnd(hooks),
    };
    this.db = db;
    this.leases = leases;
    this.pausedQueues = this.#transaction.pausedQueues;
    this.reloads = this.#transaction.reloads;
    this.telegram = this.#transaction.telegram;
    this.polling = this.#transaction.polling;
    this.social = this.#transaction.social;
    this.alerts = this.#transaction.alerts;
    this.events = this.#transaction.events;
    this.deletions = this.#transaction.deletions;
    this.scans = this.#transaction.scans;
    this.getId = lazy(() => db.orm.select().from(storeIdentity).get()?.id ?? '');
  }

  /** Runs the synchronous `work` atomically, in call order, and resolves with its result after the commit. */
  write<T>(work: (transaction: Transaction) => T, options?: WriteOptions): Promise<T> {
    return this.#db.write(() => work(this.#transaction), options);
  }

  /** Runs `work` as `write` does, but always rolls it back. For dry runs. */
  runAndRollBack<T>(work: (transaction: Transaction) => T): Promise<T> {
    return this.#db.runAndRollBack(() => work(this.#transaction));
  }

  /**
   * Rewrites the database file and empties its log, so that no deleted byte remains. Blocks every writer meanwhile.
   * Returns false if another connection's transaction prevented that.
   */
  async vacuum(): Promise<boolean> {
    const { sqlite } = this.#db;
    // The temporary copy can be larger than the memory.
    sqlite.pragma('temp_store = FILE');
    try {
      sqlite.exec('VACUUM');
    } catch (error) {
      if (isBusyError(error)) return false;
      throw error;
    } finally {
      sqlite.pragma('temp_store = MEMORY');
    }
    // A checkpoint waits for readers until the busy timeout, but fails at once during another process's checkpoint.
    const deadline = performance.now() + BUSY_TIMEOUT_MS;
    while (sqlite.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) !== 0) {
      if (performance.now() >= deadline) return false;
      await sleep(CHECKPOINT_RETRY_MS);
    }
    return true;
  }

  close(): Promise<void> {
    return this.#db.close();
  }
}
