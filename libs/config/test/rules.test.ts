import { expect, test } from 'vitest';
import { ruleConditionSchema } from '../src/index.ts';

test.each([
  [{}, /give a value to one of/],
  [{ text: '/a(?=b)/' }, /lookahead, lookbehind and backreferences are not supported/],
  [{ text: '/(?<!a)b/' }, /not supported/],
  [{ text: '/(a)\\1/' }, /not supported/],
  [{ text: '/(secret/' }, /^the pattern is invalid: missing closing \)$/],
  [{ text: '/usr/bin' }, /the flags of a \/pattern\/ are i, m and s/],
  [{ text: '/a{1000}b{1000}c{1000}/' }, /too large/],
])('the condition %j is rejected', (condition, expected) => {
  expect(ruleConditionSchema.safeParse(condition).error?.issues.map(({ message }) => message)).toEqual([
    expect.stringMatching(expected),
  ]);
});

test.each(['/start', 'a/b/c', '/\\p{Cyrillic}\\u{1F600}(?<name>a)/gimsu'])('the text %j is accepted', (text) => {
  expect(ruleConditionSchema.parse({ text })).toEqual({ text });
});
