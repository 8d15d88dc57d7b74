import { SECOND } from '@tgmirror/base';
import { getIntakeState, isPollDue, pollDueSchedules } from '@tgmirror/polling';
import { expect, it } from 'vitest';
import { callOperation } from '../src/call.ts';
import { createBotFixture } from './support/bot.ts';

it('runs a schedule once when two processes request it concurrently', async () => {
  const { context, openProcess, channel, listCalls, listTexts } = await createBotFixture();
  await callOperation(context, 'schedules.add', { name: 'minutely', interval_seconds: 60 });
  channel.post('hello');
  const results = await Promise.all(
    [context, await openProcess()].map((process) => callOperation(process, 'schedules.run-due', {})),
  );
  expect(results.flat()).toMatchObject([{ schedule: 'minutely', status: 'succeeded', updates: 1 }]);
  expect(listCalls('getUpdates')).toHaveLength(1);
  expect(listTexts()).toEqual(['hello']);
});

it('schedules the next run from the completion of the last', async () => {
  const { context, telegram, clock } = await createBotFixture();
  await callOperation(context, 'schedules.add', { interval_seconds: '60' });
  const hold = telegram.faults.hold({}, 'after');
  const running = pollDueSchedules(context);
  await hold.arrived;
  clock.advance(8 * SECOND);
  hold.release();
  await running;
  clock.advance(55 * SECOND);
  expect(isPollDue(context)).toBe(false);
  clock.advance(5 * SECOND);
  expect(isPollDue(context)).toBe(true);
});

it("sends the union of the enabled schedules' filters on every call", async () => {
  const { context, listCalls } = await createBotFixture();
  await callOperation(context, 'schedules.add', {
    interval_seconds: 60,
    allowed_updates: 'Channel_Post, edited_channel_post',
    limit: 5,
  });
  await callOperation(context, 'schedules.add', { interval_seconds: 60, allowed_updates: ['callback_query'] });
  await callOperation(context, 'schedules.add', { allowed_updates: ['poll'], enabled: false });
  expect((await pollDueSchedules(context)).map((run) => run.schedule)).toEqual(['poll-1', 'poll-2']);
  await callOperation(context, 'poll', {});
  const union = ['channel_post', 'edited_channel_post', 'callback_query'];
  expect(listCalls('getUpdates').map((call) => ({ limit: call.limit, kinds: call.allowed_updates }))).toEqual([
    { limit: 5, kinds: union },
    { limit: 100, kinds: union },
    { limit: 100, kinds: union },
  ]);
});

it('applies the built-in schedule only while there is no other', async () => {
  const { context } = await createBotFixture();
  expect(await callOperation(context, 'schedules.list', {})).toEqual([]);
  await callOperation(context, 'schedules.add', { name: 'Mine', timeout_seconds: 0 });
  await expect(callOperation(context, 'schedules.add', { name: 'mine' })).rejects.toMatchObject({ code: 'conflict' });
  expect(await callOperation(context, 'schedules.disable', { name: 'MINE' })).toMatchObject({ enabled: false });
  expect(await pollDueSchedules(context)).toEqual([]);
  expect(getIntakeState(context).problem).toContain('Every schedule is disabled');
  await callOperation(context, 'schedules.enable', { name: 'mine' });
  expect(await pollDueSchedules(context)).toMatchObject([{ schedule: 'mine' }]);
  await callOperation(context, 'schedules.remove', { name: 'mine' });
  expect(await pollDueSchedules(context)).toMatchObject([{ schedule: 'built-in' }]);
  expect(await callOperation(context, 'schedules.runs', { name: 'mine' })).toHaveLength(1);
  await expect(callOperation(context, 'schedules.remove', { name: 'mine' })).rejects.toMatchObject({
    code: 'not_found',
  });
});

it.each([
  [{ limit: 101 }, 'limit'],
  [{ timeout_seconds: 51 }, 'timeout_seconds'],
  [{ interval_seconds: 86_400 }, '24 hours'],
  [{ allowed_updates: 'channel_posts' }, 'allowed_updates'],
  [{ allowed_updates: [] }, 'allowed_updates'],
  [{ hook_names: 'missing' }, 'No hook is named "missing"'],
  [{ name: 'built-in' }, 'reserved'],
])('rejects %j before storing it', async (input, expectedMessage) => {
  const { context } = await createBotFixture();
  await expect(callOperation(context, 'schedules.add', input)).rejects.toThrow(expectedMessage);
  expect(await callOperation(context, 'schedules.list', {})).toEqual([]);
});

it.each([
  ['batch_limit = 500', 'limit'],
  [`hook_names = '["gone"]'`, 'No hook is named "gone"'],
])('checks a stored schedule (%s) before any request, and runs the others', async (change, expectedMessage) => {
  const { context, listCalls } = await createBotFixture();
  for (const name of ['a', 'b']) await callOperation(context, 'schedules.add', { name, interval_seconds: 60 });
  context.store.db.sqlite.exec(`UPDATE tg_poll_schedules SET ${change} WHERE name = 'a'`);
  expect(await pollDueSchedules(context)).toMatchObject([
    { schedule: 'a', status: 'failed', error: expect.stringContaining(expectedMessage) },
    { schedule: 'b', status: 'succeeded' },
  ]);
  expect(listCalls('getUpdates')).toHaveLength(1);
  expect(isPollDue(context)).toBe(false);
});

it('keeps the latest 10,000 runs', async () => {
  const { store } = (await createBotFixture()).context;
  await store.write(({ polling }) => {
    for (let n = 0; n < 10_005; n++) polling.runs.open({ botId: 1, schedule: null, owner: 'test' });
  });
  expect(store.polling.runs.list({ limit: 20_000 }).at(-1)?.id).toBe(6);
});
