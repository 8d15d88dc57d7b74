import { setTimeout as delay } from 'node:timers/promises';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export interface Clock {
  /** Milliseconds since the epoch. It can be stepped, so measure a duration with `getMonotonicTime`. */
  now(): number;
  /** `now()` minus the monotonic time, which changes only with a step. Omit it for a clock that is never stepped. */
  getBootTime?(): number;
  /** Resolves after `ms`, or as soon as `signal` aborts. It never rejects. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

/** A smaller step of the wall clock is ignored. */
export const MIN_CLOCK_STEP_MS = SECOND;

/** The tolerance of one reading, so that two processes' readings differ by less than `MIN_CLOCK_STEP_MS`. */
const BOOT_TIME_TOLERANCE_MS = MIN_CLOCK_STEP_MS / 4;

let systemBootTime = 0;
let bootTimeCheckedAt = 0;

/** Has the same origin in every process of the host, unlike `performance.now()`. */
function getHostUptimeMs(): number {
  const [seconds, nanoseconds] = process.hrtime();
  return seconds * SECOND + Math.floor(nanoseconds / 1e6);
}

function getSystemBootTime(): number {
  // A step changes the wall clock's reading, so one check serves a whole millisecond.
  if (Date.now() === bootTimeCheckedAt) return systemBootTime;
  for (;;) {
    const uptimeMs = getHostUptimeMs();
    bootTimeCheckedAt = Date.now();
    const bootTime = bootTimeCheckedAt - uptimeMs;
    if (Math.abs(bootTime - systemBootTime) < BOOT_TIME_TOLERANCE_MS) return systemBootTime;
    // A process that was descheduled between the two readings would report a false step.
    if (getHostUptimeMs() - uptimeMs <= 1) systemBootTime = bootTime;
  }
}

export const systemClock: Clock = {
  now: () => Date.now(),
  getBootTime: getSystemBootTime,
  sleep: (ms, signal) => delay(ms, undefined, { signal }).catch(() => undefined),
};

export const getBootTime = (clock: Clock): number => clock.getBootTime?.() ?? 0;

/** Milliseconds from an arbitrary origin, unaffected by steps of `clock`. For a deadline that is held in memory. */
export const getMonotonicTime = (clock: Clock): number => clock.now() - getBootTime(clock);

export const toIsoTime = (ms: number): string => new Date(ms).toISOString();
