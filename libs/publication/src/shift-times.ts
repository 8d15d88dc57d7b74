import { type JsonText, parseJsonText, toJsonText } from '@tgmirror/base';

/** The keys of this host's times in a remote state, an attempt, a status update and a suspension. */
const DEADLINE_KEYS = new Set(['dueAt', 'endedAt', 'until']);

/** These never move forward: a read-back scans from `startedAt`, and a step forward ages a post. */
const BACKWARD_ONLY_KEYS = new Set(['startedAt', 'postedAt', 'since', 'unverifiedSince', 'editableUntil']);

/** Returns `value` with its times moved by `stepMs`, the size of a step of the clock. */
export function shiftJsonTimes<T>(value: T, stepMs: number): T {
  if (stepMs === 0 || value === undefined) return value;
  return JSON.parse(JSON.stringify(value), (key, time: unknown) => {
    if (typeof time !== 'number' || time === 0) return time;
    return DEADLINE_KEYS.has(key) || (stepMs < 0 && BACKWARD_ONLY_KEYS.has(key)) ? time + stepMs : time;
  });
}

/** The same for the JSON of a value. */
export const shiftJsonTextTimes = <T extends object>(text: JsonText<T>, stepMs: number): JsonText<T> =>
  toJsonText(shiftJsonTimes(parseJsonText(text), stepMs));
