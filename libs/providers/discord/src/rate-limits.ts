import { type Clock, getMonotonicTime, SECOND } from '@tgmirror/base';
import { getHeader, type HttpResponse } from '@tgmirror/http';

/** The rate-limit buckets of one webhook, as its responses report them. Several routes can share a bucket. */
export class RateLimits {
  readonly #clock: Clock;
  readonly #bucketByRoute = new Map<string, string>();
  /** For each exhausted bucket, the monotonic time of its reset. */
  readonly #resetTimes = new Map<string, number>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Returns the time until `route` accepts a request, or 0. */
  getDelayMs(route: string): number {
    const resetTime = this.#resetTimes.get(this.#bucketByRoute.get(route) ?? route);
    return resetTime === undefined ? 0 : Math.max(0, Math.ceil(resetTime - getMonotonicTime(this.#clock)));
  }

  record(route: string, response: HttpResponse): void {
    const bucket = getHeader(response, 'x-ratelimit-bucket') ?? route;
    const resetAfterMs = Number(getHeader(response, 'x-ratelimit-reset-after')) * SECOND;
    this.#bucketByRoute.set(route, bucket);
    if (getHeader(response, 'x-ratelimit-remaining') === '0' && resetAfterMs > 0) {
      this.#resetTimes.set(bucket, getMonotonicTime(this.#clock) + resetAfterMs);
    } else this.#resetTimes.delete(bucket);
  }
}
