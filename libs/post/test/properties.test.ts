import * as fc from 'fast-check';
import twitter from 'twitter-text';
import { describe, expect, it } from 'vitest';
import {
  bluesky,
  listFacets,
  type MessageFields,
  mastodon,
  renderMessages,
  renderTexts,
  splitGraphemes,
  x,
} from './fixtures.ts';

const PROPERTY_OPTIONS = { seed: 4, numRuns: 60, endOnFailure: true };

/** A fragment of a message, with its entity type and its link or tag target. */
interface Token {
  text: string;
  type?: string;
  target?: string;
}

const createStringArbitrary = (units: string[], maxLength: number) =>
  fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength });
const letters = createStringArbitrary([...'abcяж日本ก', 'e\u0301'], 12);
const clusters = createStringArbitrary(['👨‍👩‍👧‍👦', '🇺🇦', '👍🏽', 'क्षि', '1️⃣', '。', '!', '字'], 30);
const unicode = fc
  .string({ unit: 'grapheme', minLength: 1, maxLength: 20 })
  .map((text) => text.replace(/[#@＠.\s]/g, '-'));
const url = fc.nat().map((id) => `https://example.com/${id}`);

const token: fc.Arbitrary<Token> = fc.oneof(
  { weight: 8, arbitrary: fc.oneof(letters, clusters, unicode).map((text) => ({ text })) },
  fc.record({ text: letters, type: fc.constantFrom('bold', 'code', 'unheard_of') }),
  fc.record({
    text: fc.tuple(letters, clusters).map((label) => label.join(' ')),
    type: fc.constant('text_link'),
    target: url,
  }),
  url.map((target) => ({ text: target, type: 'url', target })),
  letters.map((target) => ({ text: `#${target}`, type: 'hashtag', target })),
);

const validMessage = fc
  .array(fc.tuple(token, fc.constantFrom(' ', ' ', '. ', '\n', '\n\n')), { minLength: 1, maxLength: 90, size: 'max' })
  .map((pairs) => {
    let text = '';
    const entities = pairs.flatMap(([{ type, target, text: tokenText }, separator]) => {
      const entity = {
        type,
        offset: text.length,
        length: tokenText.length,
        url: type === 'text_link' ? target : undefined,
      };
      text += tokenText + separator;
      return type ? [entity] : [];
    });
    // The last word keeps hashtags from moving to the first part.
    text += 'end '.repeat(30);
    return { fields: { text, entities }, tokens: pairs.map(([first]) => first) };
  });

const textFragment = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 12 }),
  fc.constantFrom(
    '@',
    '＠',
    '@name',
    'RT',
    '#',
    '$AB',
    ' ',
    '\n',
    '/',
    '.',
    '\ud83d',
    '\u0301',
    'example.com',
    'https://example.com/',
  ),
);
const anyEntity = fc.record({
  type: fc.constantFrom('url', 'text_link', 'hashtag', 'cashtag', 'mention', 'spoiler', 'code', 'unheard_of'),
  offset: fc.integer({ min: -5, max: 400 }),
  length: fc.integer({ min: -5, max: 400 }),
  url: fc.oneof(url, textFragment),
});
const malformedMessage: fc.Arbitrary<MessageFields> = fc.record({
  text: fc.array(textFragment, { maxLength: 150, size: 'max' }).map((fragments) => fragments.join('')),
  entities: fc.array(anyEntity),
});

const listVisibleGraphemes = (text: string): string[] => text.split(/\s+/).flatMap(splitGraphemes);

describe.each([bluesky, mastodon, x])('on $provider', (format) => {
  it('every part fits for arbitrary text and entities', async () => {
    const maxPartsArbitrary = fc.option(fc.integer({ min: 1, max: 3 }), { nil: undefined });
    const property = fc.property(malformedMessage, maxPartsArbitrary, (fields, max_parts) => {
      const { parts } = renderMessages(fields, format, { max_parts, footer: '{channel}' });
      expect(parts.length).toBeLessThanOrEqual(max_parts ?? Number.POSITIVE_INFINITY);
      for (const part of parts) {
        expect(format.fits(part.text, part.contentWarning)).toBe(true);
        expect(part.text).toMatch(/\S/);
        expect(part.text).not.toMatch(/\p{Cs}/u);
        for (const facet of part.facets) expect(facet.byteEnd).toBeLessThanOrEqual(Buffer.byteLength(part.text));
        for (const facet of part.facets) if (facet.kind === 'link') expect(facet.url).toMatch(/^https?:\/\/[!-~]+$/);
      }
    });
    await fc.assert(property, PROPERTY_OPTIONS);
  });

  it('no grapheme is lost, added or split, and links and tags stay intact', async () => {
    const property = fc.property(validMessage, ({ fields, tokens }) => {
      const parts = renderTexts(fields, { ...format, maxCashtags: undefined }, { hidden_links: 'inline' });
      const inlineLinks = tokens.filter(({ type }) => type === 'text_link' && format.links === 'inline');
      const textsWithoutInlineUrls = parts.map((part) => part.replace(/\(https:\/\/example\.com\/\d+\)/g, ''));
      expect(textsWithoutInlineUrls.flatMap(listVisibleGraphemes)).toEqual(listVisibleGraphemes(fields.text));
      for (const { target } of inlineLinks) expect(parts.join('\n')).toContain(target);
      for (const { text, type } of tokens)
        if (type === 'url' || type === 'hashtag') expect(parts.join('\n')).toContain(text);
    });
    await fc.assert(property, PROPERTY_OPTIONS);
  });
});

it('every facet covers exactly its link or tag', async () => {
  const property = fc.property(validMessage, ({ fields, tokens }) => {
    const expected = tokens.flatMap(({ text, target }) => (target ? [{ label: text, target }] : []));
    expect(renderMessages(fields, bluesky).parts.flatMap(listFacets)).toEqual(expected);
  });
  await fc.assert(property, PROPERTY_OPTIONS);
});

it('no output contains an active mention, and X gets at most one cashtag', async () => {
  const property = fc.property(malformedMessage, (fields) => {
    for (const text of renderTexts(fields, mastodon)) expect(text).not.toMatch(/(?<![\p{L}\p{N}_/=])@\w/u);
    for (const text of renderTexts(fields, x)) {
      const entities = twitter.extractEntitiesWithIndices(text);
      expect(entities.filter((entity) => 'screenName' in entity)).toEqual([]);
      expect(entities.filter((entity) => 'cashtag' in entity).length).toBeLessThanOrEqual(1);
    }
  });
  await fc.assert(property, PROPERTY_OPTIONS);
});
