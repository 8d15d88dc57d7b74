/**
 * Keeps the results of a read during one `write` or `read`, so that a batch of posts repeats no query. Outside those, another
 * process can change the rows at any time, and nothing is cached.
 */
export class ReadCache<Key, Value> {
  readonly #scope: ReadCacheScope;
  readonly #read: (key: Key) => Value;
  readonly #values = new Map<Key, Value>();

  constructor(scope: ReadCacheScope, read: (key: Key) => Value) {
    this.#scope = scope;
    this.#read = read;
    scope.add(this.#values);
  }

  /** The caller must not modify the result. */
  get(key: Key): Value {
    return this.#scope.isOpen ? this.#values.getOrInsertComputed(key, this.#read) : this.#read(key);
  }

  delete(key: Key): void {
    this.#values.delete(key);
  }
}

/** The lifetime of the entries of one connection's caches. */
export class ReadCacheScope {
  readonly #caches: Map<unknown, unknown>[] = [];
  #isOpen = false;

  get isOpen(): boolean {
    return this.#isOpen;
  }

  add(cache: Map<unknown, unknown>): void {
    this.#caches.push(cache);
  }

  run<T>(work: () => T): T {
    if (this.#isOpen) return work();
    this.#isOpen = true;
    try {
      return work();
    } finally {
      this.#isOpen = false;
      this.clear();
    }
  }

  /** Call after changing a row that any cache may have read. */
  clear(): void {
    for (const cache of this.#caches) if (cache.size > 0) cache.clear();
  }
}
