import { MAX_MEMORY_FILE_BYTES } from './file-content.ts';

/** A larger file counts as this fraction of the budget, so that it neither waits forever nor excludes the others. */
const MAX_CHARGE_FRACTION = 1 / 8;

/** The rest of the budget is for each group's first reservation, so that a stalled group does not block the others. */
const SHARED_FRACTION = 1 / 2;

/** The rest of the budget is for small files, so that photos pass any number of stalled videos. */
const LARGE_FILE_FRACTION = 15 / 16;

interface Reservation {
  charge: number;
  group: string;
}

/** A semaphore that counts bytes. A group is a set of files that wait for each other anyway, such as one chat's. */
export class ByteBudget {
  readonly #maxBytes: number;
  readonly #granted = new Set<Reservation>();
  /** In order of arrival, with the function that resumes the caller. */
  readonly #waiting = new Map<Reservation, () => void>();

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  /** Waits until `byteCount` fits, and returns an idempotent release function. Rejects if `signal` aborts first. */
  async reserve(byteCount: number, group: string, signal: AbortSignal): Promise<() => void> {
    signal.throwIfAborted();
    const reservation = { charge: Math.min(byteCount, this.#maxBytes * MAX_CHARGE_FRACTION), group };
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const cancel = (): void => {
      if (this.#waiting.delete(reservation)) reject(signal.reason);
    };
    signal.addEventListener('abort', cancel);
    this.#waiting.set(reservation, resolve);
    this.#grantWaiting();
    await promise.finally(() => signal.removeEventListener('abort', cancel));
    return () => {
      if (this.#granted.delete(reservation)) this.#grantWaiting();
    };
  }

  #grantWaiting(): void {
    let usedBytes = this.#granted.values().reduce((sum, { charge }) => sum + charge, 0);
    const activeGroups = new Set(this.#granted.values().map(({ group }) => group));
    for (const [reservation, resume] of this.#waiting) {
      const firstFraction = reservation.charge > MAX_MEMORY_FILE_BYTES ? LARGE_FILE_FRACTION : 1;
      const limit = this.#maxBytes * (activeGroups.has(reservation.group) ? SHARED_FRACTION : firstFraction);
      if (usedBytes + reservation.charge > limit) continue;
      usedBytes += reservation.charge;
      activeGroups.add(reservation.group);
      this.#waiting.delete(reservation);
      this.#granted.add(reservation);
      resume();
    }
  }
}
