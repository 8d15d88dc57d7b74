import { expect, test } from 'vitest';
import { formatDollars, formatLocalTime, formatTimeAgo } from '../src/terminal/format.ts';
import { formatFields, formatTable } from '../src/terminal/layout.ts';

type Row = [string, string];
const columns = { name: ([name]: Row) => name, unused: () => null, text: ([, text]: Row) => text };

test('formatTable aligns wide characters and omits an empty column', () => {
  const rows: Row[] = [
    ['日本語', 'a'],
    ['👩‍👩‍👧', 'b'],
    ['x\ny', 'c'],
  ];
  expect(formatTable(rows, columns).split('\n')).toEqual(['NAME    TEXT', '日本語  a', '👩‍👩‍👧      b', 'x y     c']);
});

test('formatTable truncates the last column to maxWidth at a grapheme boundary', () => {
  expect(formatTable([['a', '🥾'.repeat(30)]], columns, { maxWidth: 30 })).toBe(
    `NAME  TEXT\na     ${'🥾'.repeat(11)}…`,
  );
});

test('formatFields keeps zero, omits null, and prints one line per array element', () => {
  expect(formatFields({ Count: 0, Absent: null, Two: ['a', 'b'] })).toBe('Count  0\nTwo    a\n       b');
});

test('formatDollars shows two or three decimals', () => {
  expect([0.015, 0.2, 5, 1200].map(formatDollars)).toEqual(['$0.015', '$0.20', '$5.00', '$1200.00']);
});

test('formatTimeAgo rounds down to the largest unit', () => {
  expect(formatTimeAgo('2024-05-31T10:00:00Z', Date.parse('2024-05-31T12:30:00Z'))).toBe('2 h ago');
});

test('formatLocalTime uses the local time zone, and returns an empty string for null or an out-of-range time', () => {
  const date = new Date(2024, 4, 31, 9, 5, 59);
  expect(formatLocalTime(date.toISOString())).toBe('2024-05-31 09:05');
  expect(formatLocalTime(date.getTime() / 1000)).toBe('2024-05-31 09:05');
  expect([formatLocalTime(null), formatLocalTime(1e18)]).toEqual(['', '']);
});
