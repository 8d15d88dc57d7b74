import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyReplaceRules, assemblePost } from '../src/index.ts';
import {
  bluesky,
  createMessage,
  createTextWithEntities,
  listFacets,
  mastodon,
  renderMessages,
  renderTexts,
  x,
} from './fixtures.ts';

const createPost = (fields) => assemblePost([createMessage(fields)]);
const replace = (fields, find, replacement = '') =>
  applyReplaceRules(createPost(fields), [{ find, with: replacement }]).post;
const getText = (post) => post.body.map((run) => run.text).join('');

const SIGNED = createTextWithEntities(
  'Calm sea today.\n\nSite | Donate | Chat',
  ['text_link', 'Site', 'https://example.org/'],
  ['text_link', 'Donate', 'https://example.org/give'],
  ['text_link', 'Chat', 'https://t.me/harbour_chat'],
);

test.each([x, mastodon, bluesky])('a signature of separate hidden links is removed on $provider', (format) => {
  const { parts } = renderMessages(SIGNED, format, { replace: [{ find: 'Site | Donate | Chat', with: '' }] });
  expect(parts).toEqual([{ text: 'Calm sea today.', facets: [], media: [] }]);
});

test.each([
  ['a SIG b', 'SIG', '', 'a b'],
  ['a\n\nSIG\n\nb', 'SIG', '', 'a\n\nb'],
  ['a\nSIG\n\nb', 'SIG', '', 'a\n\nb'],
  ['a\n\nSIG\nSIG\nb', 'SIG', '', 'a\n\nb'],
  ['SIG\n\na  b\n\n\nc', 'SIG', '', 'a  b\n\n\nc'],
  ['a sig', 'SIG', '', 'a sig'],
  ['a (b.c) d', '(b.c)', '$1 $&', 'a $1 $& d'],
  ['a\n❗ Join\u00a0 us', '❗\ufe0f Join us', '', 'a'],
  ['a\n❗\ufe0f Join', '❗ Join', '', 'a'],
  ['Киі\u0308в', 'Київ', 'Kyiv', 'Kyiv'],
  ['ПІДПИСАТИСЯ ΟΔΟΣ a', '/підписатися|οδος/i', '', 'a'],
  ['😀 1 and 22', '/(\\d+)/', '[$1|$&|$2|$$]', '😀 [1|1|$2|$] and [22|22|$2|$]'],
  ['a b', '/(?<first>a) (?<second>b)(c)?/', '$<second>$3 $<first>', 'b a'],
  ['a\nb', '/^b$/m', 'c', 'a\nc'],
  ['a\nb\nc', '/\\nb.*/s', '', 'a'],
  ['a', '/^/', 'News: ', 'News: a'],
  ['a b', '/x*/', '', 'a b'],
])('%j with %j replaced by %j is %j', (text, find, replacement, expected) => {
  expect(getText(replace({ text }, find, replacement))).toBe(expected);
});

test('the entities after a replacement stay on their words', () => {
  const message = createTextWithEntities('😀 BREAKING: read the report #port', [
    'text_link',
    'the report',
    'https://example.org/r',
  ]);
  const [part] = renderMessages(message, bluesky, { replace: [{ find: '😀 BREAKING:', with: 'Срочно:' }] }).parts;
  expect(part.text).toBe('Срочно: read the report #port');
  expect(listFacets(part)).toEqual([
    { label: 'the report', target: 'https://example.org/r' },
    { label: '#port', target: 'port' },
  ]);
});

test('a link keeps its URL while it has a label', () => {
  const message = createTextWithEntities('See the report.', ['text_link', ' the report', 'https://example.org/r']);
  expect(replace(message, 'report', 'study').body[1]).toEqual({
    kind: 'link',
    text: ' the study',
    url: 'https://example.org/r',
  });
  expect(replace(message, 'the report').body.map((run) => run.kind)).not.toContain('link');
  expect(replace(message, '/See( the report)/', 'Read$1').body[1]).toMatchObject({ kind: 'link', text: ' the report' });
});

test('a changed URL, its preview and a new hashtag point to what the text shows', () => {
  const post = replace({ text: 'See https://example.org/a?utm_source=tg' }, '/\\?utm_\\S+/');
  expect(post.body[1]).toEqual({ kind: 'url', text: 'https://example.org/a', url: 'https://example.org/a' });
  expect(post.previewUrl).toBe('https://example.org/a');
  expect(replace({ text: 'By @harbour_news' }, '@harbour_news', 'us #port').body.map((run) => run.kind)).toEqual([
    'text',
    'text',
    'tag',
  ]);
});

test('the replacement of a spoiler is a spoiler', () => {
  const message = createTextWithEntities('It was Bob', ['spoiler', 'Bob']);
  expect(renderTexts(message, x, { replace: [{ find: '/was (\\w+)/', with: '$1 Smith' }] })).toEqual([
    'It [spoiler]\n\nSpoiler on Telegram',
  ]);
});

test('a replacement inside a quotation stays in it', () => {
  const message = createTextWithEntities('He said:\nthe sea is calm', ['blockquote', 'the sea is calm']);
  expect(renderTexts(message, x, { replace: [{ find: 'sea', with: 'day' }] })).toEqual(['He said:\n“the day is calm”']);
});

test('an invisible link does not prevent a match, and keeps its preview', () => {
  const message = createTextWithEntities('Calm\nJoin \u200bus', ['text_link', '\u200b', 'https://example.org/a']);
  expect(replace(message, 'Join us')).toMatchObject({ body: [{ text: 'Calm' }], previewUrl: 'https://example.org/a' });
});

test('a pattern that would backtrack exponentially terminates', () => {
  const text = `${'a'.repeat(4000)}!`;
  expect(getText(replace({ text }, '/(a+)+$/'))).toBe(text);
});

test.each(['a', '/a+/'])('%s replaces every one of 2,000 matches', (find) => {
  expect(getText(replace({ text: 'a '.repeat(2000) }, find, 'b'))).toBe('b '.repeat(2000).trim());
});

test.each([
  ['times out', [{ find: '/(a{1,20}){1,20}.*b|a/', with: '' }], /timed out/],
  ['grows the text too much', Array(8).fill({ find: 'a', with: 'aaa' }), /adds over 32768 characters/],
])('a rule that %s throws, and returns no partial result', (_, rules, expected) => {
  expect(() => applyReplaceRules(createPost({ text: 'a'.repeat(4000) }), rules)).toThrow(expected);
});

const piece = fc.record({
  text: fc.constantFrom('sea', 'Море', 'دریا', '😀', '|', 'a.b', '(x)', '12'),
  gap: fc.constantFrom('', ' ', '  ', '\n', '\n\n'),
  type: fc.constantFrom(undefined, 'text_link', 'spoiler'),
});
const message = fc.array(piece, { minLength: 1, maxLength: 150, size: 'max' }).map((pieces) => {
  const fields = { text: '', entities: [], link_preview_options: { is_disabled: true } };
  for (const [index, { text, gap, type }] of pieces.entries()) {
    const url = `https://example.org/${index}`;
    if (type) fields.entities.push({ type, offset: fields.text.length, length: text.length, url });
    fields.text += text + gap;
  }
  return fields;
});
const rule = fc.record({
  find: fc.constantFrom(
    '/sea/',
    '/ор/',
    '/\\d+/',
    '/e.*М/',
    '/😀\\s+\\S/',
    '/^\\|.*$/m',
    '/МОРЕ|x/i',
    '/a\\s*/',
    '/\\s+/',
  ),
  with: fc.constantFrom('', 'N', ' ', '<$&>', '\n'),
});

const removeSpace = (text) => text.replace(/\s/g, '');
const toRegExp = (find) => new RegExp(find.slice(1, find.lastIndexOf('/')), `gu${find.split('/').at(-1)}`);

test('rules change only what they match, as JavaScript would replace it', () => {
  fc.assert(
    fc.property(message, fc.array(rule, { maxLength: 3 }), (fields, rules) => {
      let post = createPost(fields);
      for (const { find, with: replacement } of rules) {
        const expected = getText(post).replace(toRegExp(find), replacement);
        post = applyReplaceRules(post, [{ find, with: replacement }]).post;
        expect(removeSpace(getText(post))).toBe(removeSpace(expected));
      }
      expect(applyReplaceRules(createPost(fields), rules).post).toEqual(post);
    }),
    { seed: 16, numRuns: 150 },
  );
});

test('every character outside a removed match keeps its link and its spoiler', () => {
  const listCharacters = (post) =>
    post.body.flatMap(({ text, url, spoiler }) => text.split('').map((character) => ({ character, url, spoiler })));
  const isVisible = ({ character }) => character.trim() !== '';
  fc.assert(
    fc.property(message, rule, (fields, { find }) => {
      const post = createPost(fields);
      const expected = listCharacters(post);
      for (const match of [...getText(post).matchAll(toRegExp(find))].reverse())
        expected.splice(match.index, match[0].length);
      expect(listCharacters(replace(fields, find)).filter(isVisible)).toEqual(expected.filter(isVisible));
    }),
    { seed: 16, numRuns: 150 },
  );
});

test('under any rules, every part fits and the parts hold the whole remaining text', () => {
  fc.assert(
    fc.property(
      message,
      fc.array(rule, { maxLength: 3 }),
      fc.constantFrom(x, mastodon, bluesky),
      (fields, rules, format) => {
        const visible = { ...fields, entities: fields.entities.filter(({ type }) => type !== 'spoiler') };
        const texts = renderTexts(visible, format, { replace: rules, hidden_links: 'text' });
        expect(texts.filter((text) => !format.fits(text))).toEqual([]);
        const expected = getText(applyReplaceRules(createPost(visible), rules).post);
        expect(removeSpace(texts.join('')).replaceAll('\u200b', '')).toBe(removeSpace(expected));
      },
    ),
    { seed: 16, numRuns: 60 },
  );
});
