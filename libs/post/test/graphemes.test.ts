import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { hasAtMostGraphemes } from '../src/index.ts';
import { splitGraphemes } from './fixtures.ts';

const fitsExactly = (text: string) => {
  const count = splitGraphemes(text).length;
  return hasAtMostGraphemes(count, text) && !hasAtMostGraphemes(count - 1, text);
};

test('graphemes are counted as the segmenter counts them', () => {
  const characters = [...'aя中ب ©\r\n\u0301\u200d\ufe0f\u20e3\u0600\u0e33क\u094d\u1100\u1161👩🏽🇺🇦', '\ud83d'];
  const text = fc.string({ unit: fc.constantFrom(...characters), maxLength: 24, size: 'max' });
  fc.assert(fc.property(text, fitsExactly), { seed: 1, numRuns: 2000 });
});

test('a character that joins its neighbour is not counted as a grapheme of its own', () => {
  const codes = Array.from({ length: 0x10000 }, (_, code) => code).filter((code) => code < 0x3400 || code >= 0xfb00);
  expect(codes.filter((code) => !fitsExactly(`a${String.fromCharCode(code, code)}a`))).toEqual([]);
});
