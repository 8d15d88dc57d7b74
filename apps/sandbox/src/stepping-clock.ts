import { type Clock, getBootTime } from '@tgmirror/base';

/** The wall clock of one host: `trueClock` plus the steps made so far. Timers and monotonic time ignore a step. */
export class SteppingClock implements Clock {
  readonly #trueClock: Clock;
  #errorMs = 0;

  constructor(trueClock: Clock) {
    this.#trueClock = trueClock;
  }

  readonly now = (): number => this.#trueClock.now() + this.#errorMs;
  readonly getBootTime = (): number => getBootTime(this.#trueClock) + this.#errorMs;
  readonly sleep: Clock['sleep'] = (ms, signal) => this.#trueClock.sleep(ms, signal);

  /** A negative `ms` sets the clock back. */
  step(ms: number): void {
    this.#errorMs += ms;
  }
}
