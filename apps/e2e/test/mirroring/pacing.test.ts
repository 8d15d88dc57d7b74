import { DAY, HOUR, MINUTE, SECOND } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';

const OLD_DATE = Date.UTC(2023, 0, 1) / SECOND;

async function createHistoryEnvironment(postCount: number, route = {}) {
  const mirror = await createMirroringEnvironment({ route });
  for (let index = 0; index < postCount; index++) mirror.channel.post({ text: `Old ${index}`, date: OLD_DATE + index });
  await mirror.waitUntilIdle();
  return mirror;
}

test('min_interval_seconds spaces new posts across a restart, and delays no edit or retraction', async () => {
  const { toot, call, post, edit, restart, advanceClock, getPublication, waitUntilIdle } =
    await createMirroringEnvironment({ route: { min_interval_seconds: 600 } });
  const first = await post('One');
  await restart(() => undefined);
  const second = await post('Two');
  await post('Three');
  await edit(first.message_id, 'One!');
  expect(toot.getTexts()).toEqual(['One!']);
  expect(await getPublication(second, 'toot')).toMatchObject({ status: 'waiting', cause: 'paced' });

  await advanceClock(9 * MINUTE);
  expect(toot.getTexts()).toEqual(['One!']);
  await advanceClock(HOUR);
  await call('publications.retract', { ref: `@news/${first.message_id}` });
  await waitUntilIdle();
  expect(toot.getTexts()).toEqual(['Two']);
  await advanceClock(10 * MINUTE);
  expect(toot.getTexts()).toEqual(['Two', 'Three']);
});

test('a lower interval applies to the post that is waiting', async () => {
  const { toot, config, post, restart } = await createMirroringEnvironment({ route: { min_interval_seconds: 36_000 } });
  await post('One');
  await post('Two');
  await restart(() => Object.assign(config.routes[0], { min_interval_seconds: 0 }));
  expect(toot.getTexts()).toEqual(['One', 'Two']);
});

test('a backfill is paced and unlisted by default, and delays no live post', async () => {
  const { toot, call, post, advanceClock } = await createHistoryEnvironment(3);
  expect(await call('backfill', { chat: '@news', account: 'toot', yes: true })).toMatchObject({
    duration_seconds: 120,
  });
  await post('Live');
  await advanceClock(MINUTE);
  const timeline = toot.getTimeline().map(({ text, visibility }) => [/Old \d|Live/.exec(text)[0], visibility]);
  expect(timeline.toSorted()).toEqual([
    ['Live', 'public'],
    ['Old 0', 'unlisted'],
    ['Old 1', 'unlisted'],
  ]);
  expect(toot.getTexts().at(-1)).toContain('Old 1');
});

test.each([
  [{ visibility: 'private' }, 'private'],
  [{ visibility: 'public' }, 'unlisted'],
  [{ backfill_visibility: 'public' }, 'public'],
])('with %j, a backfilled post is %s', async (route, expected) => {
  const { toot, call, waitUntilIdle } = await createHistoryEnvironment(1, route);
  await call('backfill', { chat: '@news', yes: true });
  await waitUntilIdle();
  expect(toot.getTimeline()).toMatchObject([{ visibility: expected }]);
});

test("the estimated duration allows for half of X's daily budget", async () => {
  const { config, clock, call, restart } = await createHistoryEnvironment(5);
  await restart(() => {
    clock.advance(DAY - (clock.now() % DAY));
    Object.assign(config.accounts.bird, { daily_budget: 0.06 });
  });
  const { duration_seconds } = await call('backfill', { chat: '@news' });
  expect(Math.round((duration_seconds * SECOND) / HOUR)).toBe(48);
});
