import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { bluesky, createTextWithEntities, mastodon, renderMessages, renderTexts, x } from './fixtures.ts';

const PROPERTY_OPTIONS = { seed: 16, numRuns: 40, endOnFailure: true };

/** A sentence of about `length` characters, whose words are unique to `id`. */
const createSentence = (id, length) =>
  `Note${Array.from({ length: Math.round(length / 7) - 1 }, (_, index) => ` w${id}x${index}`.padEnd(7, 'o')).join('')} stop.`;
const [FIRST, SECOND, THIRD] = ['a', 'b', 'c'].map((id) => createSentence(id, 150));

describe.each([bluesky, x])('on $provider', (format) => {
  it('a lead-in stays with what it introduces', () => {
    expect(renderTexts({ text: `${FIRST}\n\nThe baker adds:\n\n${SECOND}` }, format)).toEqual([
      FIRST,
      `The baker adds:\n\n${SECOND}`,
    ]);
  });

  it.each(['Dr. Rye', 'ул. Мира', 'e.g. Rye', 'J. Smith', '\n2. Rye', '« Rye »'])('%j is not split', (phrase) => {
    const words = 'loaf '.repeat(32);
    expect(renderTexts({ text: `${words}${phrase} ${words}` }, format).join('|')).toContain(phrase.trim());
  });

  it('a closing bracket of any kind stays with its sentence', () => {
    for (const text of renderTexts({ text: '❨面包明天早上出炉。❩'.repeat(40) }, format)) expect(text).toMatch(/^❨.*❩$/);
  });

  it.each([
    ['a citation', 'Bake it.\n(Cookbook, page 4)'],
    ['a citation in braces', 'Bake it.\n{Cookbook: 4}'],
    ['a speaker', 'We sold out\n\n— said the baker.'],
    ['a bullet', '🔹\nRye is back.'],
  ])('%s on its own line stays with its text', (_, lines) => {
    const [before, after] = ['a', 'b'].map((id) => createSentence(id, 140));
    expect(
      renderTexts({ text: `${before}\n${lines}\n${after}\n${createSentence('c', 21)}` }, format).join('|'),
    ).toContain(lines);
  });

  it('a sentence that fits a part is not divided to save one', () => {
    const divisible = `${createSentence('b', 91).replace('.', ',')} ${createSentence('c', 91).toLowerCase()}`;
    const sentences = [createSentence('a', 168), divisible, createSentence('d', 168)];
    expect(renderTexts({ text: sentences.join(' ') }, format)).toEqual(sentences);
  });

  it('hashtags move from above a date, but not if they are headings', () => {
    expect(renderTexts({ text: `${FIRST} ${SECOND}\n\n#rye #bread\n📅 5 March` }, format)).toEqual([
      `${FIRST}\n\n#rye #bread`,
      `${SECOND}\n📅 5 March`,
    ]);
    const headings = '#north #rye\nSold out\n#south #rye\nIn stock';
    expect(renderTexts({ text: `${FIRST} ${SECOND}\n\n${headings}` }, format).at(-1)).toContain(headings);
  });

  it('a closing quotation mark stays with its sentence', () => {
    const texts = renderTexts({ text: '她问：“面包几点出炉？”'.repeat(30) }, format);
    expect(texts.length).toBeGreaterThan(1);
    for (const text of texts) expect(text).toMatch(/^她.*”$/);
  });

  it('trailing hashtags move to the first part, also from before a signature', () => {
    expect(renderTexts({ text: `${FIRST} ${SECOND}\n\n#rye #bread` }, format)).toEqual([
      `${FIRST}\n\n#rye #bread`,
      SECOND,
    ]);
    const [first] = renderTexts({ text: `${FIRST} ${SECOND}\n#rye\n\n@bakery` }, format);
    expect(first).toBe(`${FIRST}\n\n#rye`);
  });

  it('hashtags stay at the end if the first part has no capacity for them', () => {
    const full = createSentence('a', format.maxLength - 12);
    const tags = '#sourdough #breadmaking';
    expect(renderTexts({ text: `${full}\n\n${SECOND}\n\n${tags}` }, format)).toEqual([full, `${SECOND}\n\n${tags}`]);
  });

  it('neither a signature nor the footer is a part of its own', () => {
    const [first, second] = ['a', 'b'].map((id) => createSentence(id, 130));
    const signature = 'Subscribe to the daily letter of the bakery';
    const signed = createTextWithEntities(`${first} ${second}\n\n${signature}`, [
      'text_link',
      signature,
      'https://example.com',
    ]);
    expect(renderTexts(signed, format)[0]).toBe(first);
    expect(renderTexts({ text: `${first} ${second}` }, format, { footer: `${signature} {link}` })[0]).toBe(first);
  });
});

describe('an edit', () => {
  const renderEdit = (before, after) => {
    const publishedLayout = JSON.parse(JSON.stringify(renderMessages({ text: before }, bluesky).layout));
    return renderTexts({ text: after }, bluesky, {}, { publishedLayout, isEdited: true });
  };
  const sentences = [...'abcdefgh'].map((id) => createSentence(id, 70));
  const text = sentences.join(' ');

  it('keeps the breaks that a new post would not have', () => {
    const published = renderTexts({ text }, bluesky);
    const edited = `${text} ${createSentence('z', 70)} Thank you.`;
    expect(renderEdit(text, edited)[0]).toBe(published[0]);
    expect(renderEdit(`${FIRST} ${SECOND}`, `${FIRST} ${sentences[0]}`)).toEqual([FIRST, sentences[0]]);
  });

  it('adds a break where a part has outgrown the limit', () => {
    expect(renderEdit(`${FIRST} ${SECOND}`, `${FIRST} ${THIRD} ${SECOND}`)).toEqual([FIRST, THIRD, SECOND]);
  });

  it('joins a part that has become a fragment', () => {
    expect(renderEdit(`${FIRST} ${SECOND}`, `${FIRST} Bye.`)).toEqual([`${FIRST} Bye.`]);
  });
});

describe.each([bluesky, mastodon, x])('any post on $provider', (format) => {
  const paragraph = fc.record({
    length: fc.integer({ min: 14, max: 400 }),
    kind: fc.constantFrom('text', 'text_link', 'blockquote'),
  });
  const message = fc
    .tuple(fc.array(paragraph, { minLength: 1, maxLength: 8 }), fc.constantFrom('', '\n#rye #oat'))
    .map(([paragraphs, tags]) => {
      const texts = paragraphs.map(({ length }, id) => createSentence(id, length));
      const marks = paragraphs.map(({ kind }, id) => [
        kind,
        kind === 'text_link' ? `w${id}x0` : texts[id],
        `https://example.com/${id}`,
      ]);
      return createTextWithEntities(texts.join('\n\n') + tags, ...marks);
    });
  const style = fc.record({
    hidden_links: fc.constantFrom('auto', 'inline', 'footnote', 'text'),
    footer: fc.constantFrom('', '{link}'),
  });

  it('fits, loses no word or URL, and is rendered alike from its stored layout', async () => {
    const property = fc.property(message, style, (fields, options) => {
      const { parts, layout } = renderMessages(fields, format, options);
      const output = JSON.stringify(parts.map(({ text, facets }) => [text, facets]));
      for (const { text } of parts) expect(format.fits(text)).toBe(true);
      expect(fields.text.match(/[#\w]+/g).filter((word) => !output.includes(word))).toEqual([]);
      for (const { type, url } of fields.entities)
        if (type === 'text_link') expect(output.includes(url)).toBe(options.hidden_links !== 'text');
      expect(renderMessages(fields, format, options, { publishedLayout: layout }).parts).toEqual(parts);
    });
    await fc.assert(property, PROPERTY_OPTIONS);
  });
});
