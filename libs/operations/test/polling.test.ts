import { SECOND } from '@tgmirror/base';
import { getIntakeState, isPollDue, pollDueSchedules, runPollLoop } from '@tgmirror/polling';
import { UPDATE_KINDS } from '@tgmirror/telegram';
import { describe, expect, it, vi } from 'vitest';
import { callOperation } from '../src/call.ts';
import { createBotFixture } from './support/bot.ts';

describe('a poll', () => {
  it('projects its batch, plans it for mirroring, and acknowledges it with the next call', async () => {
    const { context, channel, telegram, listTexts, mirrorEvents, listCalls } = await createBotFixture();
    channel.post('one');
    channel.post('two');
    expect(await callOperation(context, 'poll', {})).toMatchObject({ status: 'succeeded', updates: 2, schedule: null });
    expect(listTexts()).toEqual(['one', 'two']);
    expect(mirrorEvents).toEqual(['offer 1 via poll', 'offer 2 via poll']);
    expect(telegram.pendingUpdateCount).toBe(2);
    expect(await callOperation(context, 'poll', {})).toMatchObject({ updates: 0 });
    expect(telegram.pendingUpdateCount).toBe(0);
    expect(listCalls('getUpdates').map((call) => call.allowed_updates)).toEqual([UPDATE_KINDS, UPDATE_KINDS]);
  });

  it('follows update ids that restart lower', async () => {
    const { context, channel, telegram, listTexts, listCalls } = await createBotFixture();
    channel.post('before');
    await callOperation(context, 'poll', {});
    telegram.resetUpdateIds(5);
    channel.post('after');
    await callOperation(context, 'poll', {});
    await callOperation(context, 'poll', {});
    expect(listCalls('getUpdates').at(-1)?.offset).toBe(6);
    expect(listTexts()).toEqual(['before', 'after']);
  });

  it('does not advance the offset when the batch cannot be stored', async () => {
    const { context, channel, clock, listTexts } = await createBotFixture();
    channel.post('kept');
    context.store.db.sqlite.exec(
      "CREATE TEMP TRIGGER broken BEFORE INSERT ON tg_inbox BEGIN SELECT RAISE(ABORT, 'disk full'); END",
    );
    await expect(callOperation(context, 'poll', {})).rejects.toThrow('disk full');
    context.store.db.sqlite.exec('DROP TRIGGER broken');
    clock.advance(10 * SECOND);
    await callOperation(context, 'poll', {});
    expect(listTexts()).toEqual(['kept']);
    expect((await callOperation(context, 'schedules.runs', {})).map((run) => run.status)).toEqual([
      'succeeded',
      'lease_lost',
    ]);
  });

  it('stores nothing after another process has acquired its lease', async () => {
    const { context, channel, telegram, clock, openProcess, listTexts } = await createBotFixture();
    channel.post('once');
    const hold = telegram.faults.hold({ operation: 'getUpdates' }, 'after');
    const stalledPoll = pollDueSchedules(context);
    await hold.arrived;
    await context.store.write(({ leases }) => leases.invalidateAll());
    clock.advance(SECOND);
    await callOperation(await openProcess(), 'poll', {});
    hold.release();
    expect(await stalledPoll).toMatchObject([{ status: 'lease_lost', updates: 0 }]);
    expect(context.store.telegram.inbox.hasWaiting()).toBe(false);
    expect(listTexts()).toEqual(['once']);
    expect(getIntakeState(context).totals.updates).toBe(1);
  });

  it.each(['external', 'webhook'] as const)('is rejected without a request when the intake is %s', async (intake) => {
    const { context, telegram } = await createBotFixture({ intake, webhook_secret: 'a-long-enough-secret' });
    await expect(callOperation(context, 'poll', {})).rejects.toThrow(`telegram.intake is "${intake}"`);
    await expect(callOperation(context, 'schedules.run-due', {})).rejects.toMatchObject({ code: 'conflict' });
    expect(isPollDue(context)).toBe(false);
    expect(await runPollLoop(context)).toEqual({ runs: 0, updates: 0 });
    expect(telegram.requests).toEqual([]);
  });
});

describe('runPollLoop', () => {
  it('fetches a backlog in full batches with one write per run, and an abort ends its long poll', async () => {
    const { context, channel, telegram, openProcess } = await createBotFixture();
    for (let n = 0; n < 250; n++) channel.post(`post ${n}`);
    const write = vi.spyOn(context.store, 'write');
    const stop = new AbortController();
    const batches: number[] = [];
    const loop = runPollLoop(context, { signal: stop.signal, onBatch: (ids) => batches.push(ids.length) });
    await vi.waitUntil(() => telegram.isPolled);
    expect(batches).toEqual([100, 100, 50]);
    expect(write).toHaveBeenCalledTimes(4);

    const other = await openProcess();
    expect(isPollDue(other)).toBe(false);
    await expect(callOperation(other, 'poll', {})).rejects.toThrow('Another tgmirror process is polling');
    stop.abort();
    expect(await loop).toEqual({ runs: 4, updates: 250 });
    expect(await callOperation(context, 'schedules.runs', { limit: 1 })).toMatchObject([
      { schedule: 'built-in', status: 'cancelled' },
    ]);
    expect(isPollDue(other)).toBe(true);
  });

  it('does not busy-loop on short polls of an idle bot', async () => {
    const { context } = await createBotFixture();
    await callOperation(context, 'schedules.add', { timeout_seconds: 0 });
    expect((await runPollLoop(context)).runs).toBeLessThan(10);
  });
});

describe('the drained time', () => {
  it('does not advance during a backlog, and advances after a partial batch', async () => {
    const { context, channel, clock } = await createBotFixture();
    for (const text of ['a', 'b', 'c']) channel.post(text);
    await callOperation(context, 'poll', { limit: 2 });
    expect(context.store.polling.getDrainedAt()).toBe(0);
    const before = clock.now();
    await callOperation(context, 'poll', { limit: 2 });
    expect(context.store.polling.getDrainedAt()).toBeGreaterThanOrEqual(before);
  });

  it('advances without a write during an idle long poll, until its lease expires', async () => {
    const { context, telegram, clock } = await createBotFixture();
    const stop = new AbortController();
    const loop = runPollLoop(context, { signal: stop.signal });
    await vi.waitUntil(() => telegram.isPolled);
    const waitingAt = clock.now();
    clock.advance(SECOND);
    expect(context.store.polling.getDrainedAt()).toBeGreaterThan(waitingAt);
    clock.advance(20 * SECOND);
    expect(context.store.polling.getDrainedAt()).toBe(0);
    stop.abort();
    await loop;
  });
});
