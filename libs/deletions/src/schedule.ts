import { DAY, HOUR, MINUTE, SECOND } from '@tgmirror/base';

/** How long after its date a post is probed. */
export const WATCH_PERIOD_MS = 7 * DAY;

/** The minimum time between the two probes that must both miss a post. */
export const RECHECK_DELAY_MS = 5 * SECOND;

const INTERVAL_TO_AGE_RATIO = 0.1;
const MIN_INTERVAL_MS = 10 * SECOND;
const MAX_INTERVAL_MS = 6 * HOUR;

/** Up to this age, the interval is at most `MAX_FRESH_INTERVAL_MS`, so that a retraction takes under two minutes. */
const FRESH_PERIOD_MS = HOUR;
const MAX_FRESH_INTERVAL_MS = MINUTE;

/** When a post of `postedAt` that was probed at `now` is due again. Null after the watch period. */
export function computeNextProbeAt(postedAt: number, now: number): number | null {
  const ageMs = now - postedAt;
  if (ageMs >= WATCH_PERIOD_MS) return null;
  const maxIntervalMs = ageMs < FRESH_PERIOD_MS ? MAX_FRESH_INTERVAL_MS : MAX_INTERVAL_MS;
  const intervalMs = Math.min(Math.max(ageMs * INTERVAL_TO_AGE_RATIO, MIN_INTERVAL_MS), maxIntervalMs);
  return Math.round(Math.min(now + intervalMs, postedAt + WATCH_PERIOD_MS));
}

/** One request every `intervalMs` on average, and up to `burst` at once. */
export interface Rate {
  intervalMs: number;
  burst: number;
}

/* A rate limiter's state is `pacedUntil`: the time at which its earlier requests no longer count. */

export const hasCapacity = ({ intervalMs, burst }: Rate, pacedUntil: number, now: number): boolean =>
  pacedUntil - now < intervalMs * burst;

/** Returns `pacedUntil` after `requestCount` more requests. */
export const addRequests = ({ intervalMs }: Rate, pacedUntil: number, now: number, requestCount: number): number =>
  Math.max(pacedUntil, now) + requestCount * intervalMs;
