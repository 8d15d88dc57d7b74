import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { MINUTE } from '@tgmirror/base';
import { loadHooks, runPollLoop } from '@tgmirror/polling';
import { expect, it, vi } from 'vitest';
import { callOperation } from '../src/call.ts';
import { createBotFixture } from './support/bot.ts';

it('calls the selected hooks after each non-empty batch is projected', async () => {
  const { context, channel, hooks, listTexts } = await createBotFixture();
  const received: unknown[] = [];
  hooks.register('watch', ({ updates, source }) =>
    received.push({ updateCount: updates.length, source, texts: listTexts() }),
  );
  hooks.register('unselected', () => received.push('unselected'));
  channel.post('one');
  const input = { hook_names: 'watch', source: 'cron' };
  expect((await callOperation(context, 'poll', input)).hooks).toEqual([{ name: 'watch', error: null }]);
  await callOperation(context, 'poll', input);
  expect(received).toEqual([{ updateCount: 1, source: 'cron', texts: ['one'] }]);
});

it('records a failing and a hanging hook on the run, and still stores the batch', async () => {
  const { context, channel, hooks, clock, listTexts } = await createBotFixture();
  hooks.register('fails', () => {
    throw new Error('hook error');
  });
  hooks.register('works', () => {});
  hooks.register('hangs', () => new Promise(() => setImmediate(() => clock.advance(MINUTE))));
  channel.post('safe');
  await callOperation(context, 'poll', {});
  expect(listTexts()).toEqual(['safe']);
  expect(await callOperation(context, 'schedules.runs', {})).toMatchObject([
    {
      status: 'succeeded',
      hooks: [
        { name: 'fails', error: 'hook error' },
        { name: 'works', error: null },
        { name: 'hangs', error: 'timed out after 30 s' },
      ],
    },
  ]);
});

/** Polls three batches, each while the hook is still busy with the first, and then signals a stop. */
async function stopWithPendingBatches(hook) {
  const fixture = await createBotFixture();
  const { context, channel, hooks, listTexts } = fixture;
  const stop = new AbortController();
  const stopped = new Promise((resolve) => stop.signal.addEventListener('abort', resolve));
  hooks.register('slow', (batch) => stopped.then(() => hook(batch, fixture)));
  const loop = runPollLoop(context, { signal: stop.signal, onBatch: () => void context.ingester.drain() });
  for (const count of [1, 2, 3]) {
    channel.post(`Post ${count}`);
    await vi.waitUntil(() => listTexts().length === count);
  }
  stop.abort();
  await loop;
  const runs = await callOperation(context, 'schedules.runs', {});
  return runs.toReversed().flatMap((run) => run.hooks.map(({ error }) => error));
}

it('keeps polling while a hook is busy, and gives it every batch before stopping', async () => {
  const texts: string[] = [];
  const errors = await stopWithPendingBatches(({ updates, signal }) => {
    signal.throwIfAborted();
    texts.push(updates[0].channel_post.text);
  });
  expect(texts).toEqual(['Post 1', 'Post 2', 'Post 3']);
  expect(errors).toEqual([null, null, null]);
});

it('waits only once for a hook that hangs during a stop', async () => {
  const errors = await stopWithPendingBatches((_, { clock }) => new Promise(() => clock.advance(MINUTE)));
  expect(errors).toEqual([
    'timed out after 30 s',
    expect.stringContaining('skipped'),
    expect.stringContaining('skipped'),
  ]);
});

it('loads modules, and names an invalid one', async () => {
  const directory = dirname((await createBotFixture()).context.config.data_dir);
  const [good, bad] = [join(directory, 'good.mjs'), join(directory, 'bad.mjs')];
  await writeFile(good, "export default (hooks) => hooks.register('mine', () => {});");
  await writeFile(bad, 'export default 1;');
  expect((await loadHooks([good])).names()).toEqual(['mine']);
  await expect(loadHooks([bad])).rejects.toThrow(/bad\.mjs.*default export/);
  await expect(loadHooks([good, good])).rejects.toThrow('already registered');
});
