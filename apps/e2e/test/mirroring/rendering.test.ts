import { DAY } from '@tgmirror/base';
import { createImage } from '@tgmirror/sandbox';
import { expect, test } from 'vitest';
import { createEntity, getUndatedTexts } from '../support/content.ts';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';
import { getMessageRef } from '../support/updates.ts';

const LONG_URL = 'https://example.com/a/very/long/path/that/goes/on/and/on?with=query';
const LONG_TEXT = Array.from({ length: 60 }, (_, index) => `Предложение ${index} 👩‍👩‍👧 здесь.`).join(' ');

test('a long post becomes a thread with nothing dropped', async () => {
  const { accounts, post } = await createMirroringEnvironment();
  await post(LONG_TEXT);
  for (const account of accounts) {
    const posts = account.getTimeline();
    expect(account.getTexts().join(' ')).toBe(LONG_TEXT);
    expect(account.getTexts().every((text) => text.endsWith('.'))).toBe(true);
    expect(posts.map((part) => part.replyTo)).toEqual([undefined, ...posts.slice(0, -1).map((part) => part.id)]);
  }
});

test.each([
  [{ long_posts: 'truncate' }, 1],
  [{ max_parts: 2 }, 2],
])('%o truncates a long post, with a link to the original except on X', async (route, parts) => {
  const { accounts, post } = await createMirroringEnvironment({ route });
  await post(LONG_TEXT);
  const originalLinks = ['https://t.me/news/1'];
  expect(accounts.map((account) => account.getTimeline().length)).toEqual([parts, parts, parts]);
  expect(accounts.map((account) => account.getTimeline().at(-1)?.links)).toEqual([originalLinks, originalLinks, []]);
});

test('hidden links, buttons, long URLs and hashtags are preserved in a text with emoji', async () => {
  const { accounts, sky, toot, post } = await createMirroringEnvironment();
  const text = `🎉 Read this ${LONG_URL} #новости@news`;
  await post({
    text,
    entities: [createEntity(text, 'this', { type: 'text_link', url: 'https://example.org/hidden' })],
    reply_markup: { inline_keyboard: [[{ text: 'Buy', url: 'https://example.org/buy' }]] },
  });
  const links = ['https://example.org/hidden', LONG_URL, 'https://example.org/buy'];
  for (const account of accounts) {
    expect(account.getTimeline()).toMatchObject([{ links, tags: ['новости'], mentions: [] }]);
  }
  expect(sky.getTexts()[0]).toMatch(/^🎉 Read this example\.com\/a\/\S+ #новости\s+Buy$/);
  expect(toot.getTexts()[0]).toContain('this (https://example.org/hidden) ');
});

test('a link preview is a card on Bluesky, and an unavailable card does not block the post', async () => {
  const image = { bytes: await createImage(), mimeType: 'image/jpeg', kind: 'image', width: 320, height: 240 } as const;
  const fetch = async (url: string) =>
    url.endsWith('/a') ? { url, title: 'Title', description: 'About', image } : undefined;
  const { sky, post } = await createMirroringEnvironment({ cards: { fetch } });
  for (const path of ['a', 'b']) await post({ text: `https://example.com/${path}`, link_preview_options: {} });
  await post('No preview https://example.com/a');
  expect(sky.getTimeline().map((remotePost) => remotePost.card)).toEqual([
    { url: 'https://example.com/a', title: 'Title', description: 'About', thumb: image.bytes },
    undefined,
    undefined,
  ]);
});

test('an @name creates no mention, unless the route maps it', async () => {
  const mentions = { Friend: { bluesky: 'sky.test', mastodon: 'pal@example.org', x: 'pal' } };
  const { accounts, sky, toot, bird, post } = await createMirroringEnvironment({ route: { mentions } });
  await post('Thanks @stranger');
  await post('Thanks @friend');
  for (const account of accounts)
    expect(account.getTimeline().map((remotePost) => remotePost.mentions.length)).toEqual([0, 1]);
  for (const account of [sky, toot]) expect(account.getTimeline()[0]?.links).toEqual(['https://t.me/stranger']);
  expect(bird.getTimeline()[0]?.links).toEqual([]);
});

test('a spoiler is behind a warning on Mastodon, and masked elsewhere', async () => {
  const { sky, toot, bird, post } = await createMirroringEnvironment();
  const text = 'It was the butler';
  await post({ text, entities: [createEntity(text, 'the butler', { type: 'spoiler' })] });
  expect(toot.getTimeline()).toMatchObject([{ text, contentWarning: 'Spoiler' }]);
  expect(sky.getTexts()).toEqual(['It was [spoiler]\n\nSpoiler on Telegram: https://t.me/news/1']);
  expect(bird.getTexts()).toEqual(['It was [spoiler]\n\nSpoiler on Telegram']);
});

test('polls, rich messages and forwards are rendered as text', async () => {
  const { accounts, post } = await createMirroringEnvironment();
  const chat = { id: -1009, type: 'channel', title: 'Source' };
  const createForwardOrigin = (from: object) => ({ type: 'channel', chat: from, message_id: 5, date: 1 });
  await post({ poll: { id: '1', question: 'Tea?', options: [{ text: 'Yes' }, { text: 'No' }] } });
  await post({ rich_message: { blocks: ['One', 'Two'].map((text) => ({ type: 'paragraph', text })) } });
  await post({ text: 'Public', forward_origin: createForwardOrigin({ ...chat, username: 'source' }) });
  await post({ text: 'Private', forward_origin: createForwardOrigin(chat) });
  for (const account of accounts) {
    expect(account.getTexts()).toEqual([
      '📊 Tea?\n\n• Yes\n• No',
      'One\n\nTwo',
      expect.stringMatching(/^Forwarded from Source.*Public$/s),
      'Forwarded from another chat\n\nPrivate',
    ]);
  }
});

test('language, visibility and footer follow the route', async () => {
  const route = { language: 'de', visibility: 'unlisted', footer: 'Aus {channel}' };
  const { accounts, sky, toot, post } = await createMirroringEnvironment({ route });
  await post('Hallo');
  for (const account of accounts) expect(account.getTexts()).toEqual(['Hallo\n\nAus news']);
  expect(sky.getTimeline()).toMatchObject([{ language: 'de' }]);
  expect(toot.getTimeline()).toMatchObject([{ language: 'de', visibility: 'unlisted' }]);
});

test("over X's daily budget, posts wait until the next day or a higher budget", async () => {
  const { toot, bird, config, clock, call, post, getPublication, restart } = await createMirroringEnvironment({
    config: { timing: { max_age_seconds: 2 * 86_400 } },
  });
  const setBudget = (daily_budget: number) => Object.assign(config.accounts?.bird ?? {}, { daily_budget });
  await restart(() => {
    clock.advance(DAY - (clock.now() % DAY));
    setBudget(0.25);
  });
  await post('One https://example.com/1');
  const second = await post('Two https://example.com/2');
  await post('Three https://example.com/3');
  expect(toot.history).toHaveLength(3);
  expect(bird.history).toHaveLength(1);
  expect(await getPublication(second, 'bird')).toMatchObject({
    status: 'waiting',
    cause: 'budget',
    reason: expect.stringContaining('$0.25'),
  });
  expect((await call('accounts.list')).find(({ account }) => account === 'bird')).toMatchObject({
    state: 'over_budget',
    reason: expect.stringContaining('$0.25'),
  });
  await restart(() => setBudget(0.4));
  expect(bird.history).toHaveLength(2);
  await restart(() => clock.advance(DAY));
  expect(getUndatedTexts(bird).map((text) => text.split(' ')[0])).toEqual(['One', 'Two', 'Three']);
});

test('preview shows exactly what is then published, and changes nothing', async () => {
  const { sandbox, channel, accounts, bird, call, waitUntilIdle } = await createMirroringEnvironment();
  channel.membership = 'left';
  const message = channel.post({ text: `${LONG_TEXT.slice(0, 700)} ${LONG_URL}`, photo: await createImage() });
  const previews = await call('preview', { updates: [message] });
  expect(await call('messages.list')).toEqual([]);
  expect(await call('publications.list')).toEqual([]);

  sandbox.telegram.push({ channel_post: message });
  await waitUntilIdle();
  expect(previews.map(({ parts }) => parts.map((part) => [part.text, part.media.length]))).toEqual(
    accounts.map((account) => account.getTimeline().map((remotePost) => [remotePost.text, remotePost.media.length])),
  );
  expect(previews.map((preview) => preview.cost_usd)).toEqual([0, 0, Number(bird.spent.toFixed(3))]);
  expect(await call('preview', { ref: getMessageRef(message) })).toEqual(previews);
});

test('a thread that costs more than the daily budget fails, blocks no other post, and can be retried', async () => {
  const { bird, config, call, post, getPublication, restart, waitUntilIdle } = await createMirroringEnvironment();
  const setBudget = (daily_budget: number) => Object.assign(config.accounts?.bird ?? {}, { daily_budget });
  await restart(() => setBudget(0.05));
  const longPost = await post(LONG_TEXT);
  await post('Short');
  expect(bird.getTexts()).toEqual(['Short']);
  expect(await getPublication(longPost, 'bird')).toMatchObject({
    status: 'failed',
    cause: 'budget',
    reason: expect.stringContaining('daily_budget'),
  });

  await restart(() => setBudget(5));
  await call('publications.retry', { ref: getMessageRef(longPost) });
  await waitUntilIdle();
  expect(bird.getTexts().join(' ')).toBe(`Short ${LONG_TEXT}`);
});

test('a photo that an edit makes a spoiler is removed where it cannot be hidden', async () => {
  const { accounts, post, edit, getStatuses } = await createMirroringEnvironment();
  const message = await post({ photo: await createImage() });
  await edit(message, { has_media_spoiler: true });
  expect(accounts.map((account) => account.getTimeline().length)).toEqual([0, 1, 0]);
  expect(await getStatuses(message)).toEqual({ sky: 'skipped', toot: 'published', bird: 'skipped' });
});

test('preview reports why an account would have no publication, and still shows the other accounts', async () => {
  const { sandbox, call, post, restart } = await createMirroringEnvironment();
  const ref = getMessageRef(await post('Hello'));
  await call('publications.retract', { ref, account: 'bird' });
  await restart(() => sandbox.mastodon.stop());
  expect(await call('preview', { ref })).toMatchObject([
    { parts: [{ text: 'Hello' }] },
    { parts: [], reason: expect.stringContaining('ECONNREFUSED') },
    { parts: [], reason: expect.stringContaining('retracted'), cost_usd: 0 },
  ]);
});
