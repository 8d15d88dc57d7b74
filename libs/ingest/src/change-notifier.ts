import type { Clock } from '@tgmirror/base';

/** Changes by other processes cause no notification, so waiters poll at this interval. */
const POLL_INTERVAL_MS = 20;

/**
 * A condition variable with a timeout. A waiter must check its condition and call `wait` without an `await` between.
 */
export class ChangeNotifier {
  readonly #clock: Clock;
  readonly #waiters = new Set<AbortController>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  readonly notifyAll = (): void => {
    for (const waiter of this.#waiters) waiter.abort('notified');
  };

  async wait(): Promise<void> {
    const waiter = new AbortController();
    this.#waiters.add(waiter);
    await this.#clock.sleep(POLL_INTERVAL_MS, waiter.signal);
    this.#waiters.delete(waiter);
  }
}
