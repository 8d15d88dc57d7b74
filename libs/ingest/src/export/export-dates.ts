import { SECOND, UserError } from '@tgmirror/base';

/** `Temporal.PlainDateTime.from` alone would accept a time with an offset, and ignore the offset. */
const LOCAL_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d$/;
const MAX_UNIX_SECONDS = 2 ** 32 - 1;

export function validateTimeZone(timeZone: string): void {
  try {
    new Intl.DateTimeFormat('en', { timeZone });
  } catch {
    throw new UserError('invalid', `"${timeZone}" is not a time zone. Use a name such as Europe/Berlin, or UTC.`);
  }
}

/** Converts the local time of an old export, which has no time zone, to Unix seconds. */
export function parseExportDate(local: string | null | undefined, timeZone: string | undefined): number {
  const time = parseLocalTime(local ?? '');
  if (timeZone === undefined) {
    throw new UserError(
      'invalid',
      'This older export has local times only. Give the time zone of the computer that created it, such as --timezone Europe/Berlin.',
    );
  }
  const seconds = time.toZonedDateTime(timeZone).epochMilliseconds / SECOND;
  // Old exports use the epoch for an event that never happened, such as an edit.
  return Math.min(time.year > 1970 ? seconds : 0, MAX_UNIX_SECONDS);
}

function parseLocalTime(text: string): Temporal.PlainDateTime {
  try {
    if (LOCAL_TIME.test(text)) return Temporal.PlainDateTime.from(text);
  } catch {
    // A nonexistent date gets the same error as a wrong format.
  }
  throw new UserError('invalid', 'date: expected a time such as 2021-03-05T14:30:00');
}
