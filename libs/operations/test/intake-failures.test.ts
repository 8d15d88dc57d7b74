import { DAY, HOUR, MINUTE, SECOND } from '@tgmirror/base';
import { getIntakeState, isPollDue, pollDueSchedules, runPollLoop } from '@tgmirror/polling';
import { expect, it, vi } from 'vitest';
import { callOperation } from '../src/call.ts';
import { type BotFixture, createBotFixture } from './support/bot.ts';

it('observes a 429 in every process, including manual polls', async () => {
  const { context, telegram, clock, openProcess, listCalls } = await createBotFixture();
  telegram.faults.once({}, { kind: 'rate-limit', until: clock.now() + 20 * SECOND });
  expect(await pollDueSchedules(context)).toMatchObject([{ status: 'rate_limited' }]);
  await callOperation(context, 'intake.resume', {});
  await expect(callOperation(await openProcess(), 'poll', {})).rejects.toMatchObject({
    code: 'rate_limited',
    details: { retry_at: expect.any(String) },
  });
  expect(isPollDue(context)).toBe(false);
  expect(getIntakeState(context).ok).toBe(true);
  expect(listCalls('getUpdates')).toHaveLength(1);
  clock.advance(21 * SECOND);
  expect(await pollDueSchedules(context)).toMatchObject([{ status: 'succeeded' }]);
});

it('backs off in an outage, reports it after three failures, and recovers', async () => {
  const { context, telegram, channel, clock, listTexts } = await createBotFixture();
  channel.post('late');
  const outage = telegram.faults.add({}, { kind: 'status', status: 502 });
  for (const backoffSeconds of [2, 3, 6]) {
    expect(getIntakeState(context).ok).toBe(true);
    await expect(callOperation(context, 'schedules.run-due', {})).rejects.toThrow('HTTP 502');
    expect(isPollDue(context)).toBe(false);
    clock.advance(backoffSeconds * SECOND);
  }
  expect(getIntakeState(context)).toMatchObject({
    ok: false,
    problem: expect.stringContaining('The last 3 polls failed'),
  });
  outage.remove();
  await callOperation(context, 'schedules.run-due', {});
  expect(listTexts()).toEqual(['late']);
  expect(getIntakeState(context)).toMatchObject({ ok: true, totals: { runs: 4, failed_runs: 3, updates: 1 } });
});

it('pauses for a webhook without changing it, and resumes when it is removed', async () => {
  const { context, telegram, clock, listCalls } = await createBotFixture();
  telegram.setWebhook(`${telegram.url}/elsewhere`);
  await expect(callOperation(context, 'poll', {})).rejects.toThrow('The bot has a webhook');
  expect(isPollDue(context)).toBe(false);
  clock.advance(MINUTE);
  expect(await pollDueSchedules(context)).toMatchObject([{ status: 'paused' }]);
  expect(getIntakeState(context)).toMatchObject({ ok: false, paused: 'webhook' });
  expect(listCalls('getUpdates')).toHaveLength(1);
  expect(listCalls('deleteWebhook')).toEqual([]);
  expect(listCalls('setWebhook')).toEqual([]);
  telegram.setWebhook('');
  clock.advance(MINUTE);
  expect(await pollDueSchedules(context)).toMatchObject([{ status: 'succeeded' }]);
  expect(getIntakeState(context)).toMatchObject({ ok: true, paused: null });
});

async function provokePollConflict({ context, telegram }: BotFixture): Promise<void> {
  const loop = runPollLoop(context);
  await vi.waitUntil(() => telegram.isPolled, { interval: 2 });
  await context.getTelegramClient().call('getUpdates', {});
  await loop;
}

it('pauses for another poller until the operator resumes, also across a restart', async () => {
  const bot = await createBotFixture();
  for (let round = 0; round < 3; round++) {
    await callOperation(bot.context, 'poll', {});
    await provokePollConflict(bot);
    bot.clock.advance(MINUTE);
  }
  const requestCount = bot.telegram.requests.length;
  bot.clock.advance(HOUR);
  const restarted = await bot.openProcess();
  expect(await runPollLoop(restarted)).toEqual({ runs: 0, updates: 0 });
  await expect(callOperation(restarted, 'poll', {})).rejects.toThrow('Another program is polling this bot');
  expect(bot.telegram.requests).toHaveLength(requestCount);
  await callOperation(restarted, 'intake.resume', {});
  expect(await pollDueSchedules(restarted)).toMatchObject([{ status: 'succeeded' }]);
});

it('does not pause for isolated conflicts', async () => {
  const bot = await createBotFixture();
  for (let round = 0; round < 3; round++) {
    await provokePollConflict(bot);
    bot.clock.advance(10 * MINUTE);
  }
  expect(isPollDue(bot.context)).toBe(true);
});

it('pauses for an invalid token until the token changes', async () => {
  const { context, openProcess, clock } = await createBotFixture({ token: `7000000001:${'x'.repeat(35)}` });
  expect(await pollDueSchedules(context)).toMatchObject([{ status: 'paused' }]);
  clock.advance(HOUR);
  expect(isPollDue(context)).toBe(false);
  expect(getIntakeState(context)).toMatchObject({ paused: 'token', problem: expect.stringContaining('@BotFather') });
  expect(await pollDueSchedules(await openProcess())).toMatchObject([{ status: 'succeeded' }]);
});

it('reports a gap of over 24 hours while it lasts, and for a week after', async () => {
  const { context, clock } = await createBotFixture();
  await pollDueSchedules(context);
  const from = getIntakeState(context).last_poll_at;
  clock.advance(23 * HOUR);
  expect(getIntakeState(context)).toMatchObject({ gap: null, problem: expect.stringContaining('Nothing has polled') });
  clock.advance(2 * HOUR);
  expect(getIntakeState(context).gap).toMatchObject({ from, to: null });
  await pollDueSchedules(context);
  expect(getIntakeState(context)).toMatchObject({ ok: true, gap: { from, to: getIntakeState(context).last_poll_at } });
  for (let halfDay = 0; halfDay < 15; halfDay++) {
    clock.advance(DAY / 2);
    await pollDueSchedules(context);
  }
  expect(getIntakeState(context).gap).toBeNull();
});
