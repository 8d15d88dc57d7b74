import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isWithinLimit, toLanguageTag, truncateText } from '../src/text.ts';

const POST = { graphemes: 300, bytes: 3000 };
const FAMILY = '👨‍👩‍👧‍👦';

test.each([
  ['a', 300],
  ['ж', 300],
  ['e\u0301', 300],
  ['\r\n', 300],
  ['🇺🇦', 300],
  [FAMILY, 120],
])('%j fits %i times and no more', (grapheme, maxCount) => {
  expect(isWithinLimit(grapheme.repeat(maxCount), POST)).toBe(true);
  expect(isWithinLimit(grapheme.repeat(maxCount + 1), POST)).toBe(false);
});

test('the fast paths agree with plain counting', async () => {
  const segmenter = new Intl.Segmenter();
  const limit = { graphemes: 4, bytes: 20 };
  const isWithinByCount = (text: string) =>
    [...segmenter.segment(text)].length <= limit.graphemes && Buffer.byteLength(text) <= limit.bytes;
  for (let code = 0; code < 0x2100; code += 1) {
    const text = `aaaa${String.fromCharCode(code)}`;
    expect(isWithinLimit(text, limit), `U+${code.toString(16)}`).toBe(isWithinByCount(text));
  }
  const isConsistent = (text: string) => isWithinLimit(text, limit) === isWithinByCount(text);
  await fc.assert(fc.property(fc.string({ unit: 'grapheme', maxLength: 6 }), isConsistent), { seed: 1, numRuns: 1000 });
});

test('truncation keeps graphemes whole', () => {
  expect(truncateText(FAMILY.repeat(3), { graphemes: 10, bytes: 60 })).toBe(FAMILY.repeat(2));
});

test.each([
  ['en', 'en'],
  ['en_US', 'en-US'],
  ['PT-br', 'pt-BR'],
  ['de_DE.UTF-8', 'de-DE'],
  ['zh-Hant-TW', 'zh-Hant-TW'],
  ['English', undefined],
  ['en-a', undefined],
  ['', undefined],
])('the language %j is sent as %j', (input, tag) => {
  expect(toLanguageTag(input)).toBe(tag);
});
