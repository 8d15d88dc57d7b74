import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';

const inTopic = (topicId: number) => ({ is_topic_message: true, message_thread_id: topicId });

async function createForumEnvironment(route: object) {
  const environment = await createMirroringEnvironment();
  const forum = environment.sandbox.telegram.addGroup({ username: 'forum' });
  forum.isForum = true;
  await environment.restart(() => Object.assign(environment.config, { routes: [{ to: ['toot'], ...route }] }));
  return { ...environment, forum };
}

test.each([
  [{ from: 'https://t.me/forum/7' }, ['Seven']],
  [{ from: 'https://t.me/forum/7/55' }, ['Seven']],
  [{ from: 'https://t.me/forum/55?thread=9' }, ['Nine']],
  [{ from: 'https://t.me/forum/1' }, ['General', 'A reply in General']],
  [{ from: '@forum', topics: [7] }, ['Seven']],
  [{ from: '@forum', topics: [1, 9] }, ['General', 'A reply in General', 'Nine']],
  [{ from: '@forum' }, ['General', 'A reply in General', 'Seven', 'Nine']],
])('the route %j mirrors %j', async (route, expected) => {
  const { forum, toot, waitUntilIdle } = await createForumEnvironment(route);
  forum.post('General');
  forum.post({ text: 'A reply in General', message_thread_id: 7 });
  forum.post({ text: 'Seven', ...inTopic(7) });
  forum.post({ text: 'Nine', ...inTopic(9) });
  await waitUntilIdle();
  expect(toot.getTexts()).toEqual(expected);
});

test("a link to a channel's post names the whole channel", async () => {
  const { toot, config, post, restart } = await createMirroringEnvironment();
  await restart(() => Object.assign(config.routes[0], { from: 'https://t.me/news/42' }));
  await post('News');
  expect(toot.getTexts()).toEqual(['News']);
});

test('a topic that is added to a route publishes none of its earlier posts, edited or not', async () => {
  const { forum, toot, config, restart, waitUntilIdle } = await createForumEnvironment({ from: '@forum', topics: [7] });
  const earlier = forum.post({ text: 'Earlier', ...inTopic(9) });
  await waitUntilIdle();
  await restart(() => config.routes[0].topics.push(9));
  forum.edit(earlier, 'Earlier, edited');
  forum.post({ text: 'Later', ...inTopic(9) });
  await waitUntilIdle();
  expect(toot.getTexts()).toEqual(['Later']);
});

test.each([
  [1, ['General']],
  [7, ['Seven', 'A reply in seven']],
])('a backfill of an imported forum publishes only topic %i', async (topicId, expected) => {
  const { directory, forum, toot, call, waitUntilIdle } = await createForumEnvironment({
    from: `https://t.me/forum/${topicId}`,
    backfill_interval_seconds: 0,
  });
  const messages = [
    { id: 6, text: 'General' },
    { id: 7, type: 'service', action: 'topic_created', title: 'Seven' },
    { id: 8, text: 'Seven', reply_to_message_id: 7 },
    { id: 9, text: 'A reply in seven', reply_to_message_id: 8 },
    { id: 10, text: 'A reply to a missing message', reply_to_message_id: 3 },
  ].map((message) => ({ type: 'message', date_unixtime: String(Math.floor(Date.now() / 1000) - 60), ...message }));
  const path = join(directory, 'result.json');
  writeFileSync(path, JSON.stringify({ id: -forum.id - 1e12, type: 'public_supergroup', name: 'Forum', messages }));
  await call('import', { path });
  await call('backfill', { chat: '@forum', yes: true });
  await waitUntilIdle();
  expect(toot.getTexts()).toEqual(expected);
});
