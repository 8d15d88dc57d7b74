import { expect, test } from 'vitest';
import { parseExportDate } from '../src/export/export-dates.ts';

test.each([
  ['2021-03-05T14:30:00', '2021-03-05T13:30:00Z'],
  ['2021-07-05T14:30:00', '2021-07-05T12:30:00Z'],
  ['2021-07-05 14:30:00', '2021-07-05T12:30:00Z'],
  ['2021-10-31T02:30:00', '2021-10-31T00:30:00Z'],
  ['1970-01-01T01:00:00', '1970-01-01T00:00:00Z'],
])('%s in Berlin is %s', (local, utc) => {
  expect(parseExportDate(local, 'Europe/Berlin')).toBe(Date.parse(utc) / 1000);
});

test.each(['2021-02-30T14:30:00', '2021-03-05T14:30:00+05:00', '5 March', undefined])('%s is rejected', (local) => {
  expect(() => parseExportDate(local, 'UTC')).toThrow('date: expected a time');
});
