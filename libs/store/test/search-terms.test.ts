import { expect, test } from 'vitest';
import { parseSearchPhrases, toIndexText } from '../src/telegram/search-terms.ts';

test('the index splits every character from its neighbours that a query splits', () => {
  const texts = Array.from({ length: 0x2800 }, (_, code) => `ж${String.fromCharCode(code)}`.repeat(2));
  const splitByQuery = texts.filter(
    (text) => /^[\p{L}\p{M}\p{So}]+$/u.test(text) && parseSearchPhrases(text)[0] === 'ж',
  );
  expect(splitByQuery.length).toBeGreaterThan(1000);
  expect(splitByQuery.filter((text) => !toIndexText(text).startsWith('ж '))).toEqual([]);
});
