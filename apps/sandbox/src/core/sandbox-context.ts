/** State shared by the fake servers: the clock, the simulated latency and change notifications. */
export class SandboxContext {
  readonly #watchers = new Set<() => void>();
  #isNotificationScheduled = false;

  constructor(
    readonly now: () => number,
    public latencyMs: number,
  ) {}

  /** Notifies the watchers, once for all changes in one event-loop iteration. */
  notifyChange(): void {
    if (this.#isNotificationScheduled || this.#watchers.size === 0) return;
    this.#isNotificationScheduled = true;
    setImmediate(() => {
      this.#isNotificationScheduled = false;
      for (const watcher of this.#watchers) watcher();
    });
  }

  /** Calls `watcher` after every change, until the returned function is called. */
  watch(watcher: () => void): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  waitFor<T>(predicate: () => T): Promise<Truthy<T>> {
    return new Promise((resolve, reject) => {
      const check = (): void => {
        try {
          const value = predicate();
          if (!value) return;
          resolve(value as Truthy<T>);
        } catch (error) {
          reject(error);
        }
        unwatch();
      };
      const unwatch = this.watch(check);
      check();
    });
  }
}

/** `T` without its falsy values. */
export type Truthy<T> = Exclude<T, false | 0 | '' | null | undefined>;
