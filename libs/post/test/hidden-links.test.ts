import twitter from 'twitter-text';
import { describe, expect, it } from 'vitest';
import { bluesky, createTextWithEntities, listFacets, mastodon, renderMessages, renderTexts, x } from './fixtures.ts';

const [MENU, HOURS, JOBS] = ['menu', 'hours', 'jobs'].map((path) => `https://example.com/${path}`);
const FILLER =
  'The bakery on the square opens an hour later all winter, and the bread van no longer stops at the mill.';
const threeLinks = createTextWithEntities(
  'Fresh rye today.\n\nMenu | Hours | Jobs',
  ['text_link', 'Menu', MENU],
  ['text_link', 'Hours', HOURS],
  ['text_link', 'Jobs', JOBS],
);
const countUrlParts = (texts) => texts.filter((text) => twitter.extractUrls(text).length > 0).length;

describe('hidden_links', () => {
  it.each([
    ['auto', `Menu | Hours | Jobs\n\nMenu: ${MENU}\nHours: ${HOURS}\nJobs: ${JOBS}`],
    ['inline', `Menu (${MENU}) | Hours (${HOURS}) | Jobs (${JOBS})`],
    ['text', 'Menu | Hours | Jobs'],
  ])('%s places three URLs', (hidden_links, expected) => {
    for (const format of [mastodon, x])
      expect(renderTexts(threeLinks, format, { hidden_links })).toEqual([`Fresh rye today.\n\n${expected}`]);
  });

  it('footnote moves even one URL, and lists a repeated URL once', () => {
    const fields = createTextWithEntities('Menu, or list', ['text_link', 'Menu', MENU], ['text_link', 'list', MENU]);
    expect(renderTexts(fields, x, { hidden_links: 'footnote' })).toEqual([`Menu, or list\n\nMenu: ${MENU}`]);
    expect(renderTexts(fields, x)).toEqual([`Menu (${MENU}), or list`]);
  });

  it('keeps linked words on a network with facets, unless it is text', () => {
    expect(listFacets(renderMessages(threeLinks, bluesky).parts[0])).toHaveLength(3);
    expect(renderMessages(threeLinks, bluesky, { hidden_links: 'text' }).parts[0].facets).toEqual([]);
  });

  it('auto gathers two distant URLs in one part only where URLs are charged', () => {
    const text = `Our menu changes. ${FILLER} ${FILLER}\n\n${FILLER} Check the hours first.`;
    const fields = createTextWithEntities(text, ['text_link', 'menu', MENU], ['text_link', 'hours', HOURS]);
    const texts = renderTexts(fields, x);
    expect(countUrlParts(texts)).toBe(1);
    expect(texts.at(-1)).toContain(`menu: ${MENU}\nhours: ${HOURS}`);
    expect(renderTexts(fields, mastodon).join()).toContain(`menu (${MENU})`);
  });

  it('a footnote has no unpaired bracket', () => {
    const fields = createTextWithEntities('Prices[1; 2]', ['text_link', 'Prices[1', MENU], ['text_link', '2]', HOURS]);
    expect(renderTexts(fields, x, { hidden_links: 'footnote' })).toEqual([
      `Prices[1; 2]\n\nPrices 1: ${MENU}\n2: ${HOURS}`,
    ]);
  });

  it('a footnote does not end its words with a dash', () => {
    const fields = createTextWithEntities('Rye — daily', ['text_link', 'Rye —', MENU]);
    expect(renderTexts(fields, x, { hidden_links: 'footnote' })).toEqual([`Rye — daily\n\nRye: ${MENU}`]);
  });

  it('auto does not open a post with the URL of a linked emoji', () => {
    const fields = createTextWithEntities('🥖 Fresh rye today.', ['text_link', '🥖', MENU]);
    expect(renderTexts(fields, mastodon)).toEqual([`🥖 Fresh rye today.\n\n🥖: ${MENU}`]);
  });

  it('never leaks the URL of a masked spoiler', () => {
    const fields = createTextWithEntities('It is rye', ['text_link', 'rye', MENU], ['spoiler', 'rye']);
    expect(renderTexts(fields, x, { hidden_links: 'footnote' })).toEqual(['It is [spoiler]\n\nSpoiler on Telegram']);
  });
});

it.each([40, 44, 48, 52, 56, 100])('words stay with their URL after %i words', (count) => {
  const text = `${'loaf '.repeat(count)}see the whole menu ${'bun '.repeat(count)}`;
  const texts = renderTexts(createTextWithEntities(text, ['text_link', 'the whole menu', MENU]), x);
  expect(texts.some((part) => part.includes(`the whole menu (${MENU})`))).toBe(true);
});

it.each(['/Bakers_Ltd.', '/Oven#heat()', '/?q=rye!'])('X links all of a URL that ends in %s', (path) => {
  const [text] = renderTexts(createTextWithEntities('Read', ['text_link', 'Read', MENU + path]), x);
  expect(twitter.extractUrls(text).map(decodeURIComponent)).toEqual([MENU + path]);
});

it('puts the URL of an invisible link last, and only if Telegram previews it', () => {
  const fields = createTextWithEntities('\u200bRye is back.', ['text_link', '\u200b', MENU]);
  for (const format of [bluesky, mastodon, x]) {
    expect(renderTexts(fields, format)).toEqual([`Rye is back.\n\n${MENU}`]);
    expect(renderTexts({ ...fields, link_preview_options: { is_disabled: true } }, format)).toEqual(['Rye is back.']);
  }
});

it.each([
  ['code', createTextWithEntities('Open build.sh now', ['code', 'build.sh'])],
  ['a masked address', createTextWithEntities('Mail bak...@example.org', ['url', 'bak...@example.org'])],
  ['an unmarked handle', createTextWithEntities('Photo by @ryefan', ['italic', 'Photo'])],
  ['an unmarked domain', createTextWithEntities('We use socket.io', ['italic', 'We'])],
])('%s becomes neither a link nor a mention', (_name, fields) => {
  expect(renderMessages(fields, bluesky).parts).toMatchObject([{ text: fields.text, facets: [] }]);
  for (const format of [mastodon, x]) expect(renderTexts(fields, format)[0].replaceAll('\u200b', '')).toBe(fields.text);
  expect(twitter.extractEntitiesWithIndices(renderTexts(fields, x)[0])).toEqual([]);
});

it('adds no space before ideographic punctuation, unless Mastodon would read on in a query', () => {
  const render = (url, format) =>
    renderTexts(createTextWithEntities('新菜单，欢迎', ['text_link', '菜单', url]), format);
  const strict = { ...mastodon, strictAutolinking: true };
  for (const format of [strict, x]) expect(render(MENU, format)).toEqual([`新菜单 (${MENU})，欢迎`]);
  expect(render(`${MENU}?a=1`, strict)).toEqual([`新菜单 (${MENU}?a=1) ，欢迎`]);
});

it('a URL follows the whole word that its link starts', () => {
  expect(renderTexts(createTextWithEntities('Our menus, daily', ['text_link', 'menu', MENU]), x)).toEqual([
    `Our menus (${MENU}), daily`,
  ]);
});
