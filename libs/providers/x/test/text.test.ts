import { unwrapOutcome } from '@tgmirror/provider-sdk/testing';
import * as fc from 'fast-check';
import twitter from 'twitter-text';
import { expect, test } from 'vitest';
import { hasUrl, isWithinLength, removeForbiddenCharacters } from '../src/text.ts';
import { createDraft, createFixture } from './fixture.ts';

const PIECES = [
  ...['a', 'я', '字', 'e\u0301', '…', '—', '′', '1', '#', '@', '$', '-', '_', '/', '.', ':', ' ', '\n', '\u00a0'],
  ...['©', '®', '™', '❤', '\ufe0f', '\u200d', '\u20e3', '👨‍👩‍👧', '👍', '🏽', '🇺', '🇦', '\ud83d', '\u202e'],
  ...['http://', ' https://', 'HTTPS://', 't.co', 'x.com', 'main.py', '.org', '.me', '.рф', '.भारत', '.xn--p1ai'],
  'a'.repeat(64),
];

const texts = fc
  .array(fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...PIECES) }, fc.string({ unit: 'binary', maxLength: 2 })))
  .map((pieces) => removeForbiddenCharacters(pieces.join('')));

test('the fast path of isWithinLength agrees with twitter-text', async () => {
  const property = fc.property(texts, (text) => {
    const { weightedLength } = twitter.parseTweet(text);
    return isWithinLength(weightedLength, text) && !isWithinLength(weightedLength - 1, text);
  });
  await fc.assert(property, { seed: 2, numRuns: 10_000 });
});

test('the fast path of hasUrl agrees with twitter-text', async () => {
  const property = fc.property(texts, (text) => hasUrl(text) === twitter.extractUrls(text.normalize()).length > 0);
  await fc.assert(property, { seed: 3, numRuns: 10_000 });
});

test('the limit is 280 unless the account sets another', async () => {
  const { provider, createProvider } = await createFixture();
  const [stock, premium] = [
    unwrapOutcome(await provider.getFormat()),
    unwrapOutcome(await createProvider({ max_length: 1000 }).getFormat()),
  ];
  const long = '字'.repeat(141);
  expect(stock.fits('字'.repeat(140))).toBe(true);
  expect(stock.fits(long)).toBe(false);
  expect(premium.fits(long)).toBe(true);
});

test.each([
  ['Plain. Words.', undefined, 0.015],
  ['See https://example.com/a', undefined, 0.2],
  ['Run main.py', undefined, 0.2],
  ['Two photos', 'A hill', 0.025],
])('"%s" with alt text %s costs $%d', async (text, alt, dollars) => {
  const { provider, createProvider } = await createFixture();
  const photo = { kind: 'image' as const, file: { key: 'k' }, alt };
  const part = { ...createDraft(text).part, media: [photo, photo] };
  expect(provider.getCost(part)).toBe(dollars);
  expect(createProvider({ prices: { post: 0, post_with_url: 0, alt_text: 0 } }).getCost(part)).toBe(0);
});
