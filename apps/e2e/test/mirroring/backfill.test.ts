import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DAY, toIsoTime } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { createImages, getUndatedTexts } from '../support/content.ts';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';

const START = Date.UTC(2024, 0, 1);

async function createHistoryEnvironment(dayCount: number) {
  const mirror = await createMirroringEnvironment({ route: { backfill_interval_seconds: 0 } });
  const texts = Array.from({ length: dayCount }, (_, day) => `Day ${day}`);
  for (const [day, text] of texts.entries()) mirror.channel.post({ text, date: (START + day * DAY) / 1000 });
  await mirror.waitUntilIdle();
  return { ...mirror, texts };
}

test('a backfill counts first, then publishes a range oldest first, with the original dates on Bluesky', async () => {
  const { accounts, sky, call, waitUntilIdle } = await createHistoryEnvironment(5);
  const range = { chat: '@news', since: '2024-01-02T00:00:00Z', to_id: 4 };
  expect(await call('backfill', range)).toMatchObject({ queued: false, posts: 3, cost_usd: 0.045 });
  await waitUntilIdle();
  expect(sky.history).toEqual([]);

  await call('backfill', { ...range, yes: true });
  await waitUntilIdle();
  for (const account of accounts) expect(getUndatedTexts(account)).toEqual(['Day 1', 'Day 2', 'Day 3']);
  expect(sky.getTimeline().map((post) => post.createdAt.slice(0, 19))).toEqual(
    [1, 2, 3].map((day) => toIsoTime(START + day * DAY).slice(0, 19)),
  );
});

test('a backfill can be run in steps and repeated, and publishes each post once', async () => {
  const { toot, texts, call, waitUntilIdle } = await createHistoryEnvironment(5);
  const counts = [];
  for (let run = 0; run < 3; run++) {
    counts.push((await call('backfill', { chat: '@news', account: 'toot', limit: 3, yes: true })).posts);
    await waitUntilIdle();
  }
  expect(counts).toEqual([3, 2, 0]);
  expect(getUndatedTexts(toot)).toEqual(texts);
});

test('a live post is published before a waiting backfill, which survives a restart', async () => {
  const { toot, texts, call, post, restart, waitUntilIdle } = await createHistoryEnvironment(12);
  await call('accounts.pause', { account: 'toot' });
  await call('backfill', { chat: '@news', yes: true });
  await post('Live');
  await restart(() => undefined);
  await call('accounts.resume', { account: 'toot' });
  await waitUntilIdle();
  expect(getUndatedTexts(toot)).toEqual(['Live', ...texts]);
});

test('an old album is one post', async () => {
  const { channel, toot, call, waitUntilIdle } = await createMirroringEnvironment();
  channel.postAlbum((await createImages(2)).map((photo) => ({ photo, date: START / 1000 })));
  await waitUntilIdle();
  expect(await call('backfill', { chat: '@news', yes: true })).toMatchObject({ posts: 1 });
  await waitUntilIdle();
  expect(toot.getTimeline().map((post) => post.media.length)).toEqual([2]);
});

test('an import is backfilled by username before any live post, with links to the originals', async () => {
  const { directory, channel, toot, call, waitUntilIdle } = await createMirroringEnvironment({
    route: { footer: '{link}' },
  });
  const file = join(directory, 'result.json');
  const messages = [{ id: 7, type: 'message', date_unixtime: String(START / 1000), text: 'Long ago' }];
  writeFileSync(file, JSON.stringify({ id: -channel.id - 1e12, type: 'public_channel', name: 'News', messages }));
  await call('import', { path: file });
  await call('backfill', { chat: '@news', yes: true });
  await waitUntilIdle();
  expect(getUndatedTexts(toot)).toEqual(['Long ago\n\nhttps://t.me/news/7']);
});

test('a chat without a route is rejected', async () => {
  const { sandbox, call, waitUntilIdle } = await createMirroringEnvironment();
  const { chat } = sandbox.telegram.addUser().post('Private');
  await waitUntilIdle();
  await expect(call('backfill', { chat: chat.id, account: 'toot', yes: true })).rejects.toMatchObject({
    code: 'config',
    message: expect.stringContaining(`from: ${chat.id}`),
  });
});

test("a backfill reserves half of X's daily budget for live posts", async () => {
  const { bird, channel, getPublication, config, clock, call, post, restart, waitUntilIdle } =
    await createHistoryEnvironment(4);
  await restart(() => {
    clock.advance(DAY - (clock.now() % DAY));
    Object.assign(config.accounts?.bird ?? {}, { daily_budget: 0.06 });
  });
  await call('backfill', { chat: '@news', yes: true });
  await waitUntilIdle();
  await post('News');
  expect(getUndatedTexts(bird)).toEqual(['Day 0', 'Day 1', 'News']);
  const third = await getPublication({ chat: channel, message_id: 3 }, 'bird');
  expect(third).toMatchObject({ status: 'waiting', cause: 'budget', reason: expect.stringMatching(/backfill/i) });
});

test('a live post, to which a backfill yields, is in progress while it is recent and unpublished', async () => {
  const { clock, call, post, getRunningMirror } = await createHistoryEnvironment(1);
  const { backfill } = getRunningMirror().runtime.store.social;
  const since = clock.now();
  const isYielding = (from) => backfill.hasLivePostInProgress(from, clock.now());
  await call('accounts.pause', { account: 'toot' });
  await call('backfill', { chat: '@news', account: 'toot', yes: true });
  expect(isYielding(since)).toBe(false);
  await post('Live');
  expect([isYielding(since), isYielding(clock.now() + 1)]).toEqual([true, false]);
  await call('accounts.resume', { account: 'toot' });
  await post('Published');
  expect(isYielding(since)).toBe(false);
});
