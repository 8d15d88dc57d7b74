import { describe, expect, it } from 'vitest';
import {
  bluesky,
  createPhoto,
  createTextWithEntities,
  listFacets,
  type MessageFields,
  mastodon,
  renderMessages,
  renderTexts,
  x,
} from './fixtures.ts';

const PAGE_URL = 'https://example.com/page';
const renderFacets = (fields: MessageFields, style = {}) => listFacets(renderMessages(fields, bluesky, style).parts[0]);

describe('links', () => {
  it('renders a text link as a facet, or as its label and URL', () => {
    const fields = createTextWithEntities(
      '👩‍🚀 Читайте здесь, now',
      ['text_link', 'здесь', PAGE_URL],
      ['bold', 'здесь'],
    );
    expect(renderFacets(fields)).toEqual([{ label: 'здесь', target: PAGE_URL }]);
    expect(renderTexts(fields, mastodon)).toEqual([`👩‍🚀 Читайте здесь (${PAGE_URL}), now`]);
    expect(renderTexts(fields, x)).toEqual([`👩‍🚀 Читайте здесь (${PAGE_URL}), now`]);
  });

  it('renders the URL once if it is its own label or formatting splits the link', () => {
    expect(
      renderTexts(createTextWithEntities('example.com/page', ['text_link', 'example.com/page', PAGE_URL]), x),
    ).toEqual([PAGE_URL]);
    const splitLink = createTextWithEntities(
      'one two',
      ['text_link', 'one ', PAGE_URL],
      ['text_link', 'two', PAGE_URL],
    );
    expect(renderTexts(splitLink, x)).toEqual([`one two (${PAGE_URL})`]);
  });

  it('shows the URL of a link on an invisible character', () => {
    expect(renderFacets(createTextWithEntities('\u200bNews', ['text_link', '\u200b', PAGE_URL]))).toEqual([
      { label: PAGE_URL, target: PAGE_URL },
    ]);
  });

  it('keeps URL buttons and drops the others', () => {
    const row = [
      { text: 'Tickets', url: PAGE_URL },
      { text: 'Like', callback_data: '1' },
      { text: 'Chat', url: 'tg://user?id=1' },
    ];
    const fields = { text: 'Tonight', reply_markup: { inline_keyboard: [row] } };
    expect(renderFacets(fields)).toEqual([{ label: 'Tickets', target: PAGE_URL }]);
    expect(renderTexts(fields, x)).toEqual([`Tonight\n\nTickets (${PAGE_URL})`]);
  });

  it('adds a missing scheme', () => {
    const fields = createTextWithEntities('See example.de/a.', ['url', 'example.de/a']);
    expect(renderFacets(fields)).toEqual([{ label: 'example.de/a', target: 'https://example.de/a' }]);
    expect(renderTexts(fields, mastodon)).toEqual(['See https://example.de/a.']);
  });

  it('creates facets only for valid http(s) URLs', () => {
    const fields = createTextWithEntities(
      'a b ftp://example.com c',
      ['text_link', 'a', 'tg://user?id=1'],
      ['text_link', 'b', 'javascript:alert(1)'],
      ['url', 'ftp://example.com'],
      ['text_link', ' c', 'https://пример.рф/a b'],
    );
    expect(renderFacets(fields)).toEqual([{ label: 'c', target: 'https://xn--e1afmkfd.xn--p1ai/a%20b' }]);
  });

  it('shortens a long URL only if a facet holds the full URL', () => {
    const url = 'https://www.example.com/2027/01/a-very-long-headline-indeed?from=feed';
    expect(renderFacets({ text: url })).toEqual([{ label: 'www.example.com/2027/01/a-very-…', target: url }]);
    expect(renderTexts({ text: url }, mastodon)).toEqual([url]);
  });

  it('detects URLs without entities, excluding punctuation, file names and email addresses', () => {
    const text = '(https://example.com/a_(b)), www.example.de! notes.txt crew@example.com';
    expect(renderFacets({ text }).map(({ label }) => label)).toEqual(['https://example.com/a_(b)', 'www.example.de']);
  });

  it('percent-encodes a URL that X would link only partially', () => {
    expect(renderTexts({ text: 'https://example.com/港' }, x)).toEqual(['https://example.com/%E6%B8%AF']);
    expect(renderTexts({ text: 'https://example.com/порт' }, x)).toEqual(['https://example.com/порт']);
  });

  it('separates a URL from adjacent words', () => {
    expect(renderTexts(createTextWithEntities(`見て${PAGE_URL}です`, ['url', PAGE_URL]), mastodon)).toEqual([
      `見て ${PAGE_URL} です`,
    ]);
  });

  it("separates a text link's URL from the word that follows its label", () => {
    const fields = createTextWithEntities('見てです', ['text_link', '見て', PAGE_URL]);
    expect(renderTexts(fields, mastodon)).toEqual([`見て (${PAGE_URL}) です`]);
  });

  it('creates facets for hashtags in any script, up to the maximum tag length', () => {
    const text = `#новости@harbour_news #日本語 #${'a'.repeat(65)}`;
    expect(renderFacets({ text })).toEqual([
      { label: '#новости', target: 'новости' },
      { label: '#日本語', target: '日本語' },
    ]);
    expect(renderTexts({ text: '#новости@harbour_news' }, x)).toEqual(['#новости']);
  });

  it('tolerates unknown entities, bad offsets and control characters', () => {
    const entities = [
      { type: 'sparkle', offset: 0, length: 2 },
      { type: 'url', offset: -4, length: 6 },
      { type: 'hashtag', offset: 90, length: 5 },
      { type: 'mention', offset: Number.NaN, length: 1 },
      { type: 'text_link', offset: 0, length: 2 },
    ];
    expect(renderTexts({ text: '\ufeffa\r\nb\u0000 \ud83d', entities }, x)).toEqual(['a\nb \ufffd']);
  });
});

describe('link cards', () => {
  const renderCardUrl = (fields: MessageFields, format = bluesky): string | undefined =>
    renderMessages(fields, format).parts[0]?.cardUrl;

  it("follow Telegram's preview", () => {
    expect(renderCardUrl({ text: `${PAGE_URL} https://example.org` })).toBe(PAGE_URL);
    expect(renderCardUrl({ text: PAGE_URL, link_preview_options: { url: 'example.org' } })).toBe('https://example.org');
    expect(renderCardUrl({ text: PAGE_URL, link_preview_options: { is_disabled: true } })).toBeUndefined();
    expect(renderCardUrl(createPhoto('a', { caption: PAGE_URL }))).toBeUndefined();
    expect(renderCardUrl({ text: '@harbour_news' })).toBeUndefined();
    expect(renderCardUrl({ text: PAGE_URL }, mastodon)).toBeUndefined();
  });

  it('are attached to the part that contains the link', () => {
    const { parts } = renderMessages({ text: `${'word '.repeat(70)}${PAGE_URL}` }, bluesky);
    expect(parts.map((part) => part.cardUrl)).toEqual([undefined, PAGE_URL]);
  });

  it('become an inline URL if the format has no cards and the text has no link', () => {
    expect(renderTexts({ text: 'Look', link_preview_options: { url: PAGE_URL } }, mastodon)).toEqual([
      `Look\n\n${PAGE_URL}`,
    ]);
  });
});

describe('mentions', () => {
  const fields = createTextWithEntities('By @Pilot_Boat.', ['mention', '@Pilot_Boat']);

  it('link to Telegram or are inert', () => {
    expect(renderFacets(fields)).toEqual([{ label: '@Pilot_Boat', target: 'https://t.me/Pilot_Boat' }]);
    expect(renderTexts(fields, mastodon)).toEqual(['By https://t.me/Pilot_Boat.']);
    expect(renderTexts(fields, x)).toEqual(['By @\u200bPilot_Boat.']);
  });

  it.each(['pilot_boat', '@PILOT_BOAT'])('are replaced by the handles that the route maps to %s', (key) => {
    const mentions = { [key]: { bluesky: '@pilot.example.com', mastodon: 'pilot@example.social' } };
    expect(renderMessages(fields, bluesky, { mentions }).parts[0]?.facets).toEqual([
      { kind: 'mention', handle: 'pilot.example.com', byteStart: 3, byteEnd: 21 },
    ]);
    expect(renderTexts(fields, mastodon, { mentions })).toEqual(['By @pilot@example.social.']);
    expect(renderTexts({ text: '@pilot_boat-led' }, mastodon, { mentions })).toEqual(['@pilot@example.social -led']);
    expect(renderTexts(fields, x, { mentions })).toEqual(['By @\u200bPilot_Boat.']);
  });

  it('are made inert if Telegram sent no mention entity', () => {
    const text = '@ab ＠wide RT@cd да@ef @pilot@example.social @pilot.example.com @Override';
    expect(renderTexts(createTextWithEntities(text, ['code', '@Override']), mastodon)).toEqual([
      '@\u200bab ＠\u200bwide RT@\u200bcd да@\u200bef @\u200bpilot@example.social @\u200bpilot.example.com @\u200bOverride',
    ]);
  });

  it('are not escaped in email addresses and URLs', () => {
    const text = 'port@example.com https://example.com/@pilot';
    expect(renderTexts({ text }, mastodon)).toEqual([text]);
    expect(renderTexts({ text }, x)).toEqual([text]);
  });

  it('are percent-encoded in a URL where Mastodon would parse them', () => {
    expect(renderTexts({ text: 'https://example.com/#@pilot' }, mastodon)).toEqual(['https://example.com/#%40pilot']);
  });
});

it('keeps only the first cashtag active on X', () => {
  const fields = createTextWithEntities('$ABC@harbour_news $DEF costs $5', ['cashtag', '$ABC@harbour_news']);
  expect(renderTexts(fields, x)).toEqual(['$ABC $\u200bDEF costs $5']);
  expect(renderTexts(fields, mastodon)).toEqual(['$ABC $DEF costs $5']);
});

describe('spoilers', () => {
  const spoilerText = `the cook #twist @the_cook ${PAGE_URL} here`;
  const fields = createTextWithEntities(
    `It was ${spoilerText}!`,
    ['spoiler', spoilerText],
    ['text_link', 'here', 'https://example.org'],
  );

  it('are masked, including their links, tags and mentions', () => {
    for (const format of [bluesky, x]) {
      expect(renderMessages(fields, format, { link_to_original: false }).parts).toEqual([
        { text: 'It was [spoiler]!\n\nSpoiler on Telegram', facets: [], media: [] },
      ]);
    }
  });

  it('suppress the link card even if the author selected one', () => {
    expect(
      renderMessages({ ...fields, link_preview_options: { url: PAGE_URL } }, bluesky).parts[0]?.cardUrl,
    ).toBeUndefined();
  });

  it('mask an entire URL that they overlap', () => {
    expect(renderTexts(createTextWithEntities(PAGE_URL, ['spoiler', 'page']), x)).toEqual([
      '[spoiler]\n\nSpoiler on Telegram',
    ]);
  });

  it('use a content warning if the format supports one', () => {
    expect(
      renderMessages(createTextWithEntities('It was the cook', ['spoiler', 'the cook']), mastodon).parts,
    ).toMatchObject([{ text: 'It was the cook', contentWarning: 'Spoiler', sensitive: true }]);
  });
});
