import { expect, test } from 'vitest';
import { assemblePost, checkFilterRules, matchesCondition } from '../src/index.ts';
import { createAlbum, createFile, createMessage, createPhoto, createTextWithEntities, publicChat } from './fixtures.ts';

const createPost = (fields) => assemblePost([fields].flat().map(createMessage));

const ADVERT = { text: 'Скидки!\n\nРеклама. ERID: 2Vtzq' };
const FORWARD = { text: 'a', forward_origin: { type: 'hidden_user', sender_user_name: 'Ann', date: 1 } };
const FROM_USER = { text: 'a', from: { id: 42, first_name: 'Ann', last_name: 'Lee', username: 'AnnLee' } };
const POLL = { poll: { question: 'Sail?', options: [{ text: 'Yes' }] } };
const ALBUM = createAlbum([createPhoto('a', { caption: 'Harbour' }), { video: createFile('b') }]);
const HIDDEN_LINK = createTextWithEntities('Buy', ['text_link', 'Buy', 'https://example.org/?erid=1']);

test.each([
  [{ text: 'реклама. erid:' }, ADVERT, true],
  [{ text: '/^реклама/im' }, ADVERT, true],
  [{ text: '/^реклама/m' }, ADVERT, false],
  [{ text: 'harbour' }, ALBUM, true],
  [{ text: 'erid' }, HIDDEN_LINK, false],
  [{ url: 'erid=' }, HIDDEN_LINK, true],
  [{ forwarded: true }, FORWARD, true],
  [{ forwarded: true }, ADVERT, false],
  [{ forwarded: false }, ADVERT, true],
  [{ sender: '@annlee' }, FROM_USER, true],
  [{ sender: '42' }, FROM_USER, true],
  [{ sender: 'Ann Lee' }, FROM_USER, true],
  [{ sender: '@harbour_news' }, FROM_USER, false],
  [{ sender: '@harbour_news' }, { text: 'a', sender_chat: publicChat }, true],
  [{ sender: 'bo' }, { text: 'a', sender_chat: publicChat, author_signature: 'Bo' }, true],
  [{ kind: ['poll'] }, POLL, true],
  [{ kind: ['text'] }, POLL, false],
  [{ kind: ['text'] }, ADVERT, true],
  [{ kind: ['video', 'voice'] }, ALBUM, true],
  [{ kind: ['poll'], text: 'erid:' }, POLL, false],
])('%j on %j is %j', (condition, fields, expected) => {
  expect(matchesCondition(createPost(fields), condition)).toBe(expected);
});

test('any include rule accepts a post, and any exclude rule overrides that', () => {
  const post = createPost(ADVERT);
  const include = [{ kind: ['poll'] }, { text: 'скидки' }];
  expect(checkFilterRules(post, { include })).toBeUndefined();
  expect(checkFilterRules(post, { include: include.slice(0, 1) })).toBe(
    'The post matches none of the route\'s include rules: { kind: ["poll"] }.',
  );
  expect(checkFilterRules(post, { include, exclude: [{ forwarded: true }, { text: 'erid:' }] })).toBe(
    'The post matches the route\'s exclude rule { text: "erid:" }.',
  );
});
