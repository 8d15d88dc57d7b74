import { expect, test } from 'vitest';
import { createTextWithEntities, mastodon, renderMessages, renderTexts } from './fixtures.ts';

const format = { ...mastodon, strictAutolinking: true };

test.each([
  ['#one #two\n#six', '#one #two\n#six'],
  ['News (#one), «#two»', 'News ( #one), « #two»'],
  ['🔥#می\u200cخواهم', '🔥 #می\u200cخواهم'],
  ['C# and (#1)', 'C# and (#1)'],
])('a hashtag in %j has white space before it', (text, expected) => {
  expect(renderTexts({ text }, format)).toEqual([expected]);
});

test.each([
  ['/Acme_Inc.', '/Acme_Inc%2E'],
  ['/Yahoo!', '/Yahoo%21'],
  ['/List#size()', '/List#size%28%29'],
  ['/Mercury_(planet)', '/Mercury_(planet)'],
  ['/Inc.?page=2', '/Inc%2E?page=2'],
  ['/?q=wow!', '/?q=wow%21'],
  ['/?token=abc=', '/?token=abc='],
  ['', ''],
])('the URL path %j is sent as %j', (path, expected) => {
  const url = `https://example.com${path}`;
  expect(renderTexts(createTextWithEntities(`${url}, too`, ['url', url]), format)).toEqual([
    `https://example.com${expected}, too`,
  ]);
  expect(renderTexts(createTextWithEntities('Link', ['text_link', 'Link', url]), format)).toEqual([
    `Link (https://example.com${expected})`,
  ]);
});

test('escapes change neither the split nor the text that is fingerprinted', () => {
  const fields = { text: `${'(#tag) '.repeat(3)}${'word '.repeat(150)}(#tag)` };
  const { parts } = renderMessages(fields, format);
  expect(parts.at(-1).text).toMatch(/\( #tag\)$/);
  expect(parts.map((part) => part.unescapedText ?? part.text)).toEqual(renderTexts(fields, mastodon));
});

test('escapes count towards the length of a part', () => {
  const words = 'word '.repeat(49).trim();
  expect(renderTexts({ text: `${words}.\n\nSo ${words} (#tag)` }, format)).toEqual([
    `${words}.`,
    `So ${words} ( #tag)`,
  ]);
});
