import { type Clock, type Lease, withLease } from '@tgmirror/base';
import { REPEATABLE, type Store } from '@tgmirror/store';
import type { WriteFunction } from './committer.ts';

export const INGEST_LEASE = 'ingest';

export interface LeaseOptions {
  store: Store;
  clock: Clock;
  owner: string;
  ttlMs: number;
}

/**
 * The inbox lease of one drain. It is claimed and released inside the projecting transactions, so a single
 * update costs one commit. Only a transaction that finds the inbox empty releases it: a process that adds a row and
 * then finds the lease held knows that the holder will see the row.
 */
export class IngestLease {
  /** True once another process holds the lease. */
  isLost = false;
  readonly #options: LeaseOptions;
  #lease: Lease | undefined;

  constructor(options: LeaseOptions) {
    this.#options = options;
  }

  /** Runs `firstCommit`, which must call `write`. If that leaves the lease held, renews it while `work` runs. */
  async hold(firstCommit: () => Promise<void>, work: (isHeld: () => boolean) => Promise<void>): Promise<void> {
    const { store, clock, ttlMs } = this.#options;
    await withLease(
      {
        clock,
        acquire: () => firstCommit().then(() => this.#lease),
        getTtlMs: () => ttlMs,
        renew: (lease) => store.write(({ leases }) => leases.renew(lease, ttlMs)),
      },
      (lease, guard) => work(() => guard.isHeld() && this.#lease === lease),
    );
  }

  readonly write: WriteFunction = async (work) => {
    const { store, owner, ttlMs } = this.#options;
    if (this.isLost) return undefined;
    const outcome = await store.write((transaction) => {
      const { leases } = transaction;
      const isRenewed = this.#lease && leases.renew(this.#lease, ttlMs);
      const lease = isRenewed ? this.#lease : leases.claim(INGEST_LEASE, owner, ttlMs);
      if (!lease) return undefined;
      const result = work(transaction);
      const isReleased = !store.telegram.inbox.hasWaiting() && leases.release(lease);
      return { result, lease: isReleased ? undefined : lease };
    }, REPEATABLE);
    this.isLost = !outcome;
    this.#lease = outcome?.lease;
    return outcome?.result;
  };

  /** For a drain that stops early. If the store cannot be written, the lease expires instead. */
  async release(): Promise<void> {
    const { store } = this.#options;
    const lease = this.#lease;
    if (lease) await store.write(({ leases }) => leases.release(lease)).catch(() => undefined);
  }
}
