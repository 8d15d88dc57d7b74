/** A background task that ends when its signal aborts, and never rejects. */
export class RestartableTask {
  readonly #task: (signal: AbortSignal) => Promise<unknown>;
  #controller = new AbortController();
  #running: Promise<unknown>;

  constructor(task: (signal: AbortSignal) => Promise<unknown>) {
    this.#task = task;
    this.#running = task(this.#controller.signal);
  }

  /** Starts the task again, once its current run has ended. */
  restart(): void {
    this.#controller.abort();
    this.#controller = new AbortController();
    const { signal } = this.#controller;
    this.#running = this.#running.then(() => signal.aborted || this.#task(signal));
  }

  close(): Promise<unknown> {
    this.#controller.abort();
    return this.#running;
  }
}
