import type { TaskVersion } from './publish-store.ts';

/** How long a task's uploads or transforms may keep the account's other work waiting. */
const DEFER_AFTER_MS = 500;

/** How often a session that has only deferred tasks looks for new work. It gets no job while it holds the lease. */
const LOAD_INTERVAL_MS = 200;

interface Entry extends TaskVersion {
  /** Identifies the inputs of `result`, and thereby its type. */
  key: string;
  result: Promise<unknown>;
  isSettled: boolean;
}

/**
 * The tasks of one session whose media or transformed text is not ready. Such a task stops with nothing stored, blocks only the later posts
 * of its chat, and is loaded again once its result has settled. The session keeps the lease meanwhile, so that no other
 * worker repeats the upload.
 */
export class DeferredTasks {
  readonly #signal: AbortSignal | undefined;
  readonly #entries = new Map<number, Entry>();
  #wake?: () => void;

  constructor(signal?: AbortSignal) {
    this.#signal = signal;
  }

  get isEmpty(): boolean {
    return this.#entries.size === 0;
  }

  has(id: number): boolean {
    return this.#entries.has(id);
  }

  delete(id: number): void {
    this.#entries.delete(id);
  }

  listPending(): TaskVersion[] {
    return [...this.#entries.values()].flatMap(({ id, rowVersion, isSettled }) =>
      isSettled ? [] : { id, rowVersion },
    );
  }

  /** Forgets every task except `tasks`. */
  retain(tasks: TaskVersion[]): void {
    for (const id of this.#entries.keys()) if (!tasks.some((task) => task.id === id)) this.#entries.delete(id);
  }

  /** Returns the result of `start`, or of its earlier call for `key`. Returns undefined if the task is deferred. */
  async waitOrDefer<Result>(
    { id, rowVersion }: TaskVersion,
    key: string,
    start: () => Promise<Result>,
  ): Promise<Result | undefined> {
    const previous = this.#entries.get(id);
    // Once one task is slow, the others probably are, and their delays must not add up.
    const timeoutMs = this.isEmpty ? DEFER_AFTER_MS : 0;
    const entry = previous?.key === key ? previous : this.#startEntry({ id, rowVersion }, key, start());
    entry.rowVersion = rowVersion;
    this.#entries.set(id, entry);
    if (!entry.isSettled) await this.#sleep(timeoutMs);
    if (!entry.isSettled || this.#signal?.aborted) return undefined;
    this.#entries.delete(id);
    return entry.result as Promise<Result>;
  }

  /** Resolves when the store should be checked for due tasks again. */
  async waitForChange(): Promise<void> {
    if (!this.#entries.values().some(({ isSettled }) => isSettled)) await this.#sleep(LOAD_INTERVAL_MS);
  }

  #startEntry(task: TaskVersion, key: string, result: Promise<unknown>): Entry {
    const entry = { ...task, key, result, isSettled: false };
    const settle = (): void => {
      entry.isSettled = true;
      this.#wake?.();
    };
    result.then(settle, settle);
    return entry;
  }

  /** Ends early when an entry settles or the session is stopped. */
  async #sleep(ms: number): Promise<void> {
    if (this.#signal?.aborted) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    const wake = (): void => resolve();
    // A plain timer, because cancelling `Clock.sleep` creates an exception, and this runs for every photo.
    const timer = setTimeout(wake, ms);
    this.#wake = wake;
    this.#signal?.addEventListener('abort', wake);
    await promise;
    clearTimeout(timer);
    this.#signal?.removeEventListener('abort', wake);
  }
}
