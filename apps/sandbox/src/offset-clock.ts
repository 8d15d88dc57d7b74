import { type Clock, getBootTime, systemClock } from '@tgmirror/base';

/** The system time plus an offset. A sleep ends in real time, or when `advance` passes its deadline. */
export class OffsetClock implements Clock {
  #offsetMs = 0;
  readonly #sleepDeadlines = new Map<() => void, number>();

  now(): number {
    return Date.now() + this.#offsetMs;
  }

  /** `advance` is elapsed time, not a step. */
  getBootTime(): number {
    return getBootTime(systemClock);
  }

  sleep(ms: number, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const finishSleep = (): void => {
        clearTimeout(timer);
        this.#sleepDeadlines.delete(finishSleep);
        resolve();
      };
      const timer = setTimeout(finishSleep, signal?.aborted ? 0 : ms);
      this.#sleepDeadlines.set(finishSleep, this.now() + ms);
      signal?.addEventListener('abort', finishSleep);
    });
  }

  advance(ms: number): void {
    this.#offsetMs += ms;
    for (const [finishSleep, deadline] of this.#sleepDeadlines) if (deadline <= this.now()) finishSleep();
  }
}
