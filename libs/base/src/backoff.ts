import { MINUTE, SECOND } from './clock.ts';

/** Returns the delay after `failureCount` consecutive failures: 1 s, doubling up to 60 s, plus up to 25% jitter. */
export function computeBackoffMs(failureCount: number, random: () => number = Math.random): number {
  return Math.round(Math.min(SECOND * 2 ** (failureCount - 1), MINUTE) * (1 + random() / 4));
}
