/** A weighted semaphore. A waiter that fits overtakes a heavier one, so that a large file does not delay small ones. */
export class Semaphore {
  readonly #capacity: number;
  readonly #waiters = new Set<{ weight: number; resume(): void }>();
  #usedWeight = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** Waits until `requestedWeight` fits. A weight above the capacity runs alone. Rejects if `signal` aborts first. */
  async acquire(requestedWeight: number, signal?: AbortSignal): Promise<Disposable> {
    signal?.throwIfAborted();
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const waiter = { weight: Math.min(Math.ceil(requestedWeight), this.#capacity), resume: resolve };
    const cancel = (): void => {
      if (this.#waiters.delete(waiter)) reject(signal?.reason);
    };
    signal?.addEventListener('abort', cancel);
    this.#waiters.add(waiter);
    this.#resumeWaiters();
    await promise.finally(() => signal?.removeEventListener('abort', cancel));
    return {
      [Symbol.dispose]: () => {
        this.#usedWeight -= waiter.weight;
        this.#resumeWaiters();
      },
    };
  }

  #resumeWaiters(): void {
    for (const waiter of this.#waiters) {
      if (this.#usedWeight + waiter.weight > this.#capacity) continue;
      this.#usedWeight += waiter.weight;
      this.#waiters.delete(waiter);
      waiter.resume();
    }
  }
}
