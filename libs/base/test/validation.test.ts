import { expect, test } from 'vitest';
import * as z from 'zod';
import { parseOrThrow } from '../src/index.ts';

const schema = z.object({ ids: z.array(z.int('expected an integer')).default([]) }, 'expected an object');

test('parseOrThrow returns the output of the schema', () => {
  expect(parseOrThrow(schema, {})).toEqual({ ids: [] });
});

test.for([
  { value: 1, message: 'expected an object' },
  { value: { ids: ['a', 'b'] }, message: 'ids[0]: expected an integer; ids[1]: expected an integer' },
  { value: { ids: ['a', 'b'] }, options: { maxIssueCount: 1 }, message: 'ids[0]: expected an integer' },
  { value: 1, options: { basePath: ['data'] }, message: 'data: expected an object' },
  { value: { ids: ['a'] }, options: { formatPath: ([name]) => `--${name}` }, message: '--ids: expected an integer' },
])('parseOrThrow throws "$message"', ({ value, options, message }) => {
  expect(() => parseOrThrow(schema, value, options)).toThrow(expect.objectContaining({ code: 'invalid', message }));
});

test('parseOrThrow limits the number and the length of issues', () => {
  expect(() => parseOrThrow(schema, { ids: Array(50).fill('a') })).toThrow(/^([^;]+; ){9}[^;]+$/);
  expect(() => parseOrThrow(z.strictObject({}), { ['k'.repeat(5000)]: 1 })).toThrow(/^.{1000}…$/);
});
