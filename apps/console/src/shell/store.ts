import { useLayoutEffect, useState } from 'preact/hooks';

/** A value outside the component tree, to which components can subscribe. */
export class Store<T> {
  #value: T;
  readonly #listeners = new Set<() => void>();

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }

  set value(value: T) {
    if (value === this.#value) return;
    this.#value = value;
    for (const listener of this.#listeners) listener();
  }

  /** Returns a function that unsubscribes. */
  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, setVersion] = useState(0);
  useLayoutEffect(() => store.subscribe(() => setVersion((version) => version + 1)), [store]);
  return store.value;
}
