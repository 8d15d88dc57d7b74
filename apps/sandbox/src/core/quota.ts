/** The values that rate-limit headers report. `resetAt` is in epoch milliseconds. */
export interface RateLimitState {
  readonly limit: number;
  readonly remaining: number;
  readonly resetAt: number;
  readonly windowMs: number;
}

/** A fixed-window rate limit. A window starts with its first request. */
export class Quota {
  #used = 0;
  #resetAt = 0;

  constructor(
    readonly limit: number,
    readonly windowMs: number,
  ) {}

  /** Counts one request that costs `points`. */
  consume(now: number, points = 1): RateLimitState & { granted: boolean } {
    if (now >= this.#resetAt) {
      this.#used = 0;
      this.#resetAt = now + this.windowMs;
    }
    const { limit, windowMs } = this;
    this.#used += points;
    const remainingPoints = limit - this.#used;
    return {
      granted: remainingPoints >= 0,
      limit,
      remaining: Math.max(remainingPoints, 0),
      resetAt: this.#resetAt,
      windowMs,
    };
  }
}

/** Converts to whole seconds, rounding up so that a client never retries too early. */
export const ceilToSeconds = (ms: number): number => Math.ceil(ms / 1000);
