import { LABEL_NAMES } from '@tgmirror/config';
import { expect, it } from 'vitest';
import { formatDateLine, getLabels, LABEL_LANGUAGES } from '../src/index.ts';
import {
  bluesky,
  createFile,
  createTextWithEntities,
  mastodon,
  ORIGINAL_URL,
  privateChat,
  renderMessages,
  renderTexts,
  x,
} from './fixtures.ts';

const gazette = { id: -1007, type: 'channel', title: 'Gazette', username: 'gazette' };
const forward = { text: 'Hi', forward_origin: { type: 'hidden_user', sender_user_name: 'Ann' } };

it.each([
  ['en', 'Pay up.', '“Pay up.”'],
  ['uk', 'Pay up.\nToday.', '«Pay up.\nToday.»'],
  ['de-AT', 'Pay up.', '„Pay up.“'],
  ['en', '«Pay up», he said.', '«Pay up», he said.'],
])('a quotation in %s has one pair of quotation marks', (language, quote, expected) => {
  const fields = createTextWithEntities(`A letter came.\n${quote}\nNever.`, ['expandable_blockquote', quote]);
  expect(renderTexts(fields, x, { language })).toEqual([`A letter came.\n${expected}\nNever.`]);
});

it('a reply to another chat names and links only a public one', () => {
  const createReply = (chat) => ({ text: 'No.', external_reply: { origin: { type: 'channel', chat, message_id: 4 } } });
  expect(renderTexts(createReply(gazette), mastodon)).toEqual(['In reply to Gazette (https://t.me/gazette/4)\n\nNo.']);
  expect(renderTexts(createReply(gazette), x)).toEqual(['In reply to Gazette\n\nNo.']);
  expect(renderTexts(createReply(privateChat), mastodon)).toEqual(['In reply to another chat\n\nNo.']);
});

it('an omitted file is named, and its name is not linked', () => {
  const fields = { caption: 'Attached', document: createFile('d', { file_name: 'prices.zip' }) };
  expect(renderTexts(fields, x)).toEqual(['Attached\n\nFile prices.\u200bzip on Telegram']);
  expect(renderTexts(fields, bluesky)).toEqual([`Attached\n\nFile prices.zip on Telegram: ${ORIGINAL_URL}`]);
});

it('the part that shows a thumbnail says that it is a video', () => {
  const video = createFile('v', { duration: 9000, thumbnail: createFile('t') });
  const { parts } = renderMessages({ caption: 'We bake all night long. '.repeat(20), video }, x);
  expect(parts.map(({ text, media }) => [text.endsWith('Video on Telegram'), media.length])).toEqual([
    [true, 1],
    [false, 0],
  ]);
});

it.each([
  [2, '', []],
  [3, '\n\nCustom emoji on Telegram', [{ what: 'custom emoji', chosen: true }]],
])('a run of %i custom emoji', (count, note, omissions) => {
  const text = `${'⭐'.repeat(count)} sale`;
  const entities = Array.from({ length: count }, (_, offset) => ({ type: 'custom_emoji', offset, length: 1 }));
  expect(renderMessages({ text, entities }, x)).toMatchObject({ parts: [{ text: text + note }], omissions });
});

it.each(['\u3164', '\u2800\n\u200b'])('the invisible text %j is skipped', (text) => {
  expect(renderMessages({ text }, x).parts).toEqual([]);
});

it('every language has every label', () => {
  expect(LABEL_LANGUAGES).toEqual(expect.arrayContaining(['ru', 'uk', 'fa', 'ar']));
  for (const language of LABEL_LANGUAGES)
    for (const name of LABEL_NAMES) expect(getLabels({ language })[name]).toMatch(/\p{L}/u);
});

it.each([
  [{ language: 'ru-RU' }, 'Переслано из другого чата'],
  [{ language: 'fi' }, 'Forwarded from another chat'],
  [{ language: 'uk', labels: { forwarded: 'Взято з' } }, 'Взято з іншого чату'],
])('labels follow %j', (style, expected) => {
  expect(renderTexts(forward, x, style)).toEqual([`${expected}\n\nHi`]);
});

it('the date line has the time only for a recent post', () => {
  const date = Date.UTC(2023, 2, 5, 14, 5) / 1000;
  expect(formatDateLine(date, Date.UTC(2023, 2, 6), {})).toBe('Originally posted March 5, 2023 at 14:05 UTC');
  expect(formatDateLine(date, Date.UTC(2027, 0), { language: 'de' })).toBe(
    'Ursprünglich veröffentlicht am 5. März 2023',
  );
});

it('a quotation stays one quotation when a rule replaces some of its words', () => {
  const fields = createTextWithEntities('She wrote\nPay ten now', ['blockquote', 'Pay ten now']);
  expect(renderTexts(fields, x, { replace: [{ find: 'ten', with: '10' }] })).toEqual(['She wrote\n“Pay 10 now”']);
});
