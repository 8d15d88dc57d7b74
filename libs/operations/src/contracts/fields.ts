import { DAY, SECOND } from '@tgmirror/base';
import * as z from 'zod';

const DATE_PATTERN = /^\d{4}-\d\d-\d\d$/;
const DATE_TIME_PATTERN = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?$/;

export const emptyInput = z.strictObject({});

/** An integer, or its string form from a command line or a query string. */
export const integerField = z.coerce
  .number<number | string>({ error: ({ code }) => (code === 'invalid_type' ? 'expected a whole number' : undefined) })
  .int();

/** A boolean, or its string form. */
export const booleanField = z.union([z.boolean(), z.stringbool()]);

/** A string that a JSON client may send as a number, such as a chat id. */
export const stringOrNumberField = z.union([z.string(), z.number().transform(String)]);

export const chatField = stringOrNumberField.describe('A chat id, @username or t.me link');
export const refField = z.string().describe('A message: -1001234567890/42, @my_channel/42 or a t.me link');
export const accountField = z.string().describe("An account's name in the configuration");

export const createLimitField = (max: number, defaultValue: number) =>
  integerField.min(1).max(max).default(defaultValue).describe('The maximum number of rows');

export const paginationFields = {
  limit: createLimitField(100_000, 50),
  cursor: integerField.min(0).optional().describe('The `cursor` of the last row of the previous page'),
};

/**
 * Parses a date, an ISO time or Unix seconds into Unix seconds. The default time zone is UTC, and a bare date means
 * `secondOfDay` on that date.
 */
function createTimestampField(secondOfDay: number): z.ZodType<number, string | number> {
  return stringOrNumberField.transform((value, context) => {
    const text = value.trim().toUpperCase().replace(' ', 'T');
    if (/^\d{1,10}$/.test(text)) return Number(text);
    const time = DATE_TIME_PATTERN.exec(text);
    const ms = time ? Date.parse(time[3] ? text : `${text}Z`) : Date.parse(text) + secondOfDay * SECOND;
    if ((time || DATE_PATTERN.test(text)) && z.iso.date().safeParse(text.slice(0, 10)).success && !Number.isNaN(ms)) {
      return Math.floor(ms / SECOND);
    }
    context.addIssue({ code: 'custom', message: 'expected 2024-05-31, 2024-05-31T18:30:00+02:00 or Unix seconds' });
    return z.NEVER;
  });
}

export const sinceField = createTimestampField(0).describe('A date, an ISO time (default: UTC) or Unix seconds');
export const untilField = createTimestampField(DAY / SECOND - 1).describe(
  'A date (inclusive), an ISO time (default: UTC) or Unix seconds',
);

export const isoTimeSchema = z.iso.datetime();
export const unixTimeSchema = z.number().describe('Unix seconds');
