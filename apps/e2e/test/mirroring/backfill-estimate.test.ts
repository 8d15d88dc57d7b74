import { DAY } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';

const POST_COUNT = 2400;
const TEXT_PRICE = 0.015;
const LINK_PRICE = 0.2;

/** Stores `POST_COUNT` old messages with ids from 1, and pauses the accounts. `getFields` receives a message id. */
async function createHistoryEnvironment(getFields, route = {}) {
  const mirror = await createMirroringEnvironment({ route });
  const { accounts, channel, call } = mirror;
  const updates = Array.from({ length: POST_COUNT }, (_, index) => ({
    update_id: index + 1,
    channel_post: { message_id: index + 1, chat: channel.json, date: 1_700_000_000 + index, ...getFields(index + 1) },
  }));
  await call('ingest', { updates });
  for (const { name } of accounts) await call('accounts.pause', { account: name });
  return { ...mirror, backfill: (input = {}) => call('backfill', { chat: '@news', ...input }) };
}

const withEntity = (type, text) => ({ text, entities: [{ type, offset: 0, length: text.length }] });
const findAccount = ({ accounts }, name) => accounts.find(({ account }) => account === name);

function expectWithinTenPercent(actual, expected) {
  expect(Math.abs(actual / expected - 1)).toBeLessThan(0.1);
}

test('a large range is sampled without aliasing, a small one is exact, and queueing counts every post', async () => {
  const { backfill, call } = await createHistoryEnvironment((id) =>
    id % 3 === 0 ? withEntity('url', `https://example.com/${id}`) : { text: `Post ${id}` },
  );
  const getCost = (count) => Math.floor(count / 3) * (LINK_PRICE - TEXT_PRICE) + count * TEXT_PRICE;
  for (const input of [{ to_id: 300 }, { limit: 300 }]) {
    expect(await backfill(input)).toMatchObject({
      approximate: false,
      posts: 300,
      cost_usd: expect.closeTo(getCost(300)),
    });
  }
  expect(await backfill({ limit: 1501, account: 'toot' })).toMatchObject({ approximate: true, posts: 1501 });

  const estimate = await backfill();
  expect(estimate).toMatchObject({ approximate: true, posts: POST_COUNT });
  expectWithinTenPercent(estimate.cost_usd, getCost(POST_COUNT));
  expect(await call('publications.list', {})).toEqual([]);

  const result = await backfill({ yes: true });
  expect(result.accounts.map(({ posts }) => posts)).toEqual([POST_COUNT, POST_COUNT, POST_COUNT]);
  expectWithinTenPercent(result.cost_usd, getCost(POST_COUNT));
  expectWithinTenPercent(result.duration_seconds, estimate.duration_seconds);
});

test("the days of a sampled estimate allow for half of X's budget", async () => {
  const { backfill, config, clock, restart } = await createHistoryEnvironment((id) => ({ text: `Post ${id}` }), {
    backfill_interval_seconds: 0,
  });
  await restart(() => {
    clock.advance(DAY - (clock.now() % DAY));
    Object.assign(config.accounts.bird, { daily_budget: 200 * TEXT_PRICE });
  });
  const { duration_seconds } = await backfill({ account: 'bird' });
  // 100 posts on each of 24 days, of which today is the first.
  expect(Math.round((duration_seconds * 1000) / DAY)).toBe(23);
});

test('the few posts that a filter accepts are counted exactly', async () => {
  const { backfill } = await createHistoryEnvironment(
    (id) => ([7, 2000, 2399].includes(id) ? withEntity('hashtag', '#share') : { text: `Post ${id}` }),
    { hashtags: { include: ['share'] } },
  );
  expect(await backfill({ account: 'toot' })).toMatchObject({ approximate: false, posts: 3 });
});

test('finished posts are not sampled, so the few that one account lacks are counted exactly', async () => {
  const { backfill, getRunningMirror } = await createHistoryEnvironment((id) => ({
    text: `Post ${id}`,
    ...(id <= 2000 && { media_group_id: `album${Math.ceil(id / 2)}` }),
  }));
  await backfill({ account: 'bird', yes: true });
  getRunningMirror().runtime.store.db.sqlite.exec(
    "update social_publications set status = 'published' where message_id not in (11, 2001, 2400)",
  );
  expect(await backfill({ account: 'bird' })).toMatchObject({ approximate: false, posts: 3 });
  const estimate = await backfill();
  expect(findAccount(estimate, 'bird').posts).toBe(3);
  expect(findAccount(estimate, 'toot').posts).toBe(1400);
});
