import { DAY, HOUR, MINUTE, SECOND } from '@tgmirror/base';

export const STATUS_SYMBOLS = { ok: '✓', warning: '!', problem: '✗' };

const TIME_UNITS = [
  [DAY, 'd'],
  [HOUR, 'h'],
  [MINUTE, 'min'],
] as const;

export const formatCount = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Two decimals, or three if needed. `Intl.NumberFormat` would add tens of milliseconds to every `status`. */
export const formatDollars = (amount: number): string => `$${amount.toFixed(3).replace(/0$/, '')}`;

/** Formats Unix seconds or an ISO string to the minute, in the local time zone. Empty if `time` is null or invalid. */
export function formatLocalTime(time: number | string | null): string {
  const date = new Date(typeof time === 'number' ? time * SECOND : (time ?? Number.NaN));
  // Unlike `Temporal.Now.timeZoneId()`, `getTimezoneOffset` supports POSIX values of TZ, such as JST-9.
  const shiftedDate = new Date(date.getTime() - date.getTimezoneOffset() * MINUTE);
  return Number.isNaN(shiftedDate.getTime()) ? '' : shiftedDate.toISOString().slice(0, 16).replace('T', ' ');
}

export function formatTimeAgo(time: string | null, now = Date.now()): string {
  if (time === null) return 'never';
  const elapsedMs = Math.max(now - Date.parse(time), 0);
  const [unitMs, unit] = TIME_UNITS.find(([length]) => elapsedMs >= length) ?? [SECOND, 's'];
  return `${Math.floor(elapsedMs / unitMs)} ${unit} ago`;
}

/** Formats a duration in its largest unit, such as `2.5 h`. */
export function formatDuration(durationMs: number): string {
  const [unitMs, unit] = TIME_UNITS.find(([length]) => durationMs >= length) ?? [SECOND, 's'];
  return `${Number((durationMs / unitMs).toFixed(1))} ${unit}`;
}

/** Joins the truthy `parts` with commas. */
export const joinPhrases = (...parts: unknown[]): string => parts.filter(Boolean).join(', ');
