import { expect, test } from 'vitest';
import { applyReplaceRules, assemblePost, findAdvertMarkers, getPlainText, SignatureFinder } from '../src/index.ts';
import { createMessage, createTextWithEntities } from './fixtures.ts';

const createPosts = (getFields, count = 20) =>
  Array.from({ length: count }, (_, index) =>
    assemblePost([createMessage({ message_id: index + 1, ...getFields(index) })]),
  );
const endWith =
  (ending, ...links) =>
  (index) =>
    createTextWithEntities(
      `Ship ${index} is in.${ending}`,
      ...links.map(([label, url]) => ['text_link', label, url.replace('N', index)]),
    );
function suggestRules(posts) {
  const finder = new SignatureFinder();
  for (const post of posts) finder.add(post);
  return finder.listSignatures().map(({ rule }) => rule);
}

test.each([
  [
    'hidden links',
    endWith(
      '\n\nSite | Donate | Chat',
      ['Site', 'https://example.org'],
      ['Donate', 'https://example.org/give'],
      ['Chat', 'https://t.me/harbour_chat'],
    ),
  ],
  ['a call to action without a link', endWith('\nSubscribe | Send news')],
  ["the channel's name and link", endWith('\nHarbour News | @harbour_news')],
  ['a call to action with a colon inside', endWith('\nFollow us by radio: channel 16')],
  ['a mention after a varying emoji', (index) => endWith(`\n${['🔴', '🟢'][index] ?? '⚓'} @harbour_news`)(index)],
  ['a section of the channel', endWith('\nSport: @harbour_news_sport')],
  ['a mention', endWith('\n@harbour_news')],
  ['a mention after the last sentence', endWith(' @harbour_news')],
  ['two lines', endWith('\n\n📩 Прислать новость\n🎯 Подписывайся', ['Подписывайся', 'https://t.me/+inviteN'])],
  ['a label with a line break', endWith('\nHarbour —\nSubscribe', ['Harbour —\nSubscribe', 'https://t.me/+a'])],
  [
    'varying letter case and emoji',
    (index) => endWith(index % 2 ? '\n❗\ufe0f @Harbour_News' : '\n❗ @harbour_news')(index),
  ],
])('the rules for a signature of %s leave exactly the content', (_, getFields) => {
  const posts = createPosts(getFields);
  const texts = posts.map((post) => getPlainText(applyReplaceRules(post, suggestRules(posts)).post));
  expect(texts).toEqual(posts.map((_, index) => `Ship ${index} is in.`));
});

test.each([
  ['a warning', endWith('\nTake shelter now.')],
  ['a warning with a link', endWith('\nShelters: https://example.org/map')],
  ['a link to each story', endWith('\nRead more', ['Read more', 'https://example.org/N'])],
  ['a credit', endWith('\nPhoto: @some_agency')],
  ['a linked credit', endWith('\nSource', ['Source', 'https://t.me/some_agency'])],
  ['a lead-in', endWith('\nSubscribe to the tide table: 👇')],
  ['hashtags', endWith('\n#harbour #news')],
  ['an appeal', endWith('\nПодпишите петицию: https://example.org/p')],
  ['the whole post', () => ({ text: 'https://example.org/live' })],
  ['a rare line', (index) => endWith(index < 2 ? '\n@other_channel' : '')(index)],
])('%s is not a signature', (_, getFields) => {
  expect(suggestRules(createPosts(getFields))).toEqual([]);
});

test('a rule leaves the same words inside a sentence', () => {
  const sentence = 'You can Subscribe | Send news in the app';
  const posts = createPosts((index) => (index ? endWith('\nSubscribe | Send news')(index) : { text: sentence }));
  expect(getPlainText(applyReplaceRules(posts[0], suggestRules(posts)).post)).toBe(sentence);
  expect(suggestRules(posts.slice(1))).toEqual([{ find: 'Subscribe | Send news', with: '' }]);
});

test('advert markers match adverts, and not posts about advertising', () => {
  const texts = [
    'Реклама. ООО «Док», erid: 2Vtzq',
    'Boats #ad',
    'Реклама подорожала',
    'The #admiral saw a eurypterid',
    'Calm',
  ];
  const markers = findAdvertMarkers(createPosts((index) => ({ text: texts[index] }), texts.length));
  expect(markers.map(({ posts }) => posts.map(getPlainText))).toEqual([[texts[0]], [texts[1]]]);
  expect(markers[0].rule).toEqual({ text: 'erid:' });
});
