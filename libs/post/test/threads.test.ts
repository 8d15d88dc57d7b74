import { describe, expect, it, vi } from 'vitest';
import {
  bluesky,
  createPhoto,
  createTextWithEntities,
  listFacets,
  mastodon,
  ORIGINAL_URL,
  privateChat,
  publicChat,
  renderMessages,
  renderTexts,
  x,
} from './fixtures.ts';

const repeatWord = (count: number, word = 'word'): string => Array(count).fill(word).join(' ');
const FULL_TEXT = 'Full text on Telegram';
const longMessage = { text: repeatWord(200) };

describe('splitting', () => {
  it('prefers a paragraph, then a sentence, then a word', () => {
    const [first, second] = [`${repeatWord(25)}.`, `Next ${repeatWord(20)}.`];
    expect(renderTexts({ text: `${first}\n\n${second} And ${repeatWord(30)}` }, bluesky)[0]).toBe(first);
    expect(renderTexts({ text: `${first} ${second} And ${repeatWord(30)}` }, bluesky)[0]).toBe(`${first} ${second}`);
    expect(renderTexts({ text: repeatWord(70) }, bluesky)).toEqual([repeatWord(35), repeatWord(35)]);
  });

  it('does not split directly after a short heading', () => {
    expect(renderTexts({ text: `Hi\n\n${repeatWord(70)}` }, bluesky)[0]).toBe(`Hi\n\n${repeatWord(35)}`);
  });

  it("measures length by each network's rules", () => {
    const text = '港の天気は晴れです。'.repeat(29);
    expect(renderTexts({ text }, bluesky)).toEqual([text]);
    expect(renderTexts({ text }, x).map((part) => part.length)).toEqual([100, 90, 100]);
    const family = '👨‍👩‍👧‍👦';
    expect(renderTexts({ text: family.repeat(122) }, bluesky)).toEqual([family.repeat(61), family.repeat(61)]);
  });

  it('counts the content warning and inserted escape characters', () => {
    expect(
      renderTexts(createTextWithEntities('a'.repeat(500), ['spoiler', 'a']), mastodon).map((part) => part.length),
    ).toEqual([250, 250]);
    expect(renderTexts({ text: `${'a'.repeat(276)} @ab` }, x)).toEqual(['a'.repeat(276), '@\u200bab']);
  });

  it('moves a link to the next part without splitting it', () => {
    const fields = createTextWithEntities(`${repeatWord(58)} read the full story`, [
      'text_link',
      'read the full story',
      'https://example.com',
    ]);
    expect(renderMessages(fields, bluesky).parts.map(listFacets)).toEqual([
      [],
      [{ label: 'read the full story', target: 'https://example.com' }],
    ]);
  });

  it('splits a link or a grapheme only if it is longer than a part', () => {
    const { parts } = renderMessages(
      createTextWithEntities(repeatWord(70), ['text_link', repeatWord(70), 'https://example.com']),
      bluesky,
    );
    expect(parts.flatMap(listFacets)).toEqual([
      { label: repeatWord(35), target: 'https://example.com' },
      { label: repeatWord(35), target: 'https://example.com' },
    ]);
    const oversizedGrapheme = `a${'\u0301'.repeat(2000)}`;
    expect(renderTexts({ text: oversizedGrapheme }, bluesky)).toEqual([
      oversizedGrapheme.slice(0, 1500),
      oversizedGrapheme.slice(1500),
    ]);
  });

  it('changes only the part that an edit changed', () => {
    const paragraphs = ['one', 'two', 'six'].map((word) => repeatWord(50, word));
    const edited = paragraphs.with(1, `${paragraphs[1]} and more`);
    expect(renderTexts({ text: paragraphs.join('\n\n') }, bluesky)).toEqual(paragraphs);
    expect(renderTexts({ text: edited.join('\n\n') }, bluesky)).toEqual(edited);
  });

  it('calls fits once for a short post, and fewer than 13 times per part for a long one', () => {
    const fits = vi.fn(bluesky.fits);
    renderMessages({ text: 'Short' }, { ...bluesky, fits });
    expect(fits).toHaveBeenCalledTimes(1);
    const { parts } = renderMessages({ text: repeatWord(800) }, { ...bluesky, fits });
    expect(fits.mock.calls.length).toBeLessThan(parts.length * 13);
  });
});

describe('truncating', () => {
  it('appends a link to the original, and reports the omission', () => {
    const { parts, omissions } = renderMessages(longMessage, bluesky, { long_posts: 'truncate' });
    expect(parts.map((part) => part.text)).toEqual([`${repeatWord(49)}…\n\n${FULL_TEXT}: ${ORIGINAL_URL}`]);
    expect(listFacets(parts[0])).toEqual([{ label: ORIGINAL_URL, target: ORIGINAL_URL }]);
    expect(omissions).toEqual([{ what: 'the end of the text', reason: 'the route allows one part', chosen: true }]);
  });

  it('limits a thread to max_parts', () => {
    expect(renderTexts(longMessage, bluesky, { max_parts: 2 })).toEqual([
      repeatWord(60),
      `${repeatWord(49)}…\n\n${FULL_TEXT}: ${ORIGINAL_URL}`,
    ]);
    expect(renderMessages(longMessage, bluesky, { max_parts: 4 })).toEqual(renderMessages(longMessage, bluesky));
  });

  it('adds no link for a private chat, or on X without link_to_original', () => {
    expect(renderTexts({ ...longMessage, chat: privateChat }, bluesky, { max_parts: 1 })).toEqual([
      `${repeatWord(55)}…\n\n${FULL_TEXT}`,
    ]);
    expect(renderTexts(longMessage, x, { max_parts: 1 })).toEqual([`${repeatWord(51)}…\n\n${FULL_TEXT}`]);
    expect(renderTexts(longMessage, x, { max_parts: 1, link_to_original: true })).toEqual([
      `${repeatWord(46)}…\n\n${FULL_TEXT}: ${ORIGINAL_URL}`,
    ]);
  });

  it('keeps the footer without a duplicate link, unless it does not fit', () => {
    expect(renderTexts(longMessage, bluesky, { max_parts: 1, footer: 'Via {link}' })).toEqual([
      `${repeatWord(48)}…\n\nVia ${ORIGINAL_URL}\n\n${FULL_TEXT}`,
    ]);
    expect(renderTexts({ text: 'Hi' }, bluesky, { max_parts: 1, footer: repeatWord(70) })).toEqual([
      `Hi\n\n${FULL_TEXT}: ${ORIGINAL_URL}`,
    ]);
  });
});

describe('options', () => {
  it("substitutes the footer's placeholders, once per thread", () => {
    const style = { footer: '{author} for {channel} #port {link}' };
    const { parts } = renderMessages({ text: repeatWord(70), author_signature: 'Desk' }, bluesky, style);
    expect(parts.map((part) => part.text)).toEqual([
      repeatWord(41),
      `${repeatWord(29)}\n\nDesk for Harbour News #port ${ORIGINAL_URL}`,
    ]);
    expect(listFacets(parts[1])).toEqual([
      { label: '#port', target: 'port' },
      { label: ORIGINAL_URL, target: ORIGINAL_URL },
    ]);
    expect(renderTexts({ text: 'Hi', chat: privateChat }, bluesky, { footer: '{link}' })).toEqual(['Hi']);
    expect(renderTexts(createPhoto('a'), bluesky, { footer: '{channel}' })).toEqual(['Harbour News']);
  });

  it('creates no mention, link or substitution from a placeholder value', () => {
    const fields = { text: 'Hi', author_signature: '@desk {link}', chat: { ...publicChat, title: 'Example.com' } };
    expect(renderTexts(fields, x, { footer: '{author} {channel}' })).toEqual([
      'Hi\n\n@\u200bdesk {link} Example.\u200bcom',
    ]);
  });

  it('sets language and visibility on every part', () => {
    const style = { language: 'pt-BR', visibility: 'unlisted' } as const;
    expect(renderMessages(longMessage, mastodon, style).parts).toMatchObject([style, style]);
  });

  it('renders a correction without media', () => {
    expect(renderMessages(createPhoto('a', { caption: 'At nine' }), x, {}, { correction: true }).parts).toEqual([
      { text: 'Correction:\n\nAt nine', facets: [], media: [] },
    ]);
  });
});
