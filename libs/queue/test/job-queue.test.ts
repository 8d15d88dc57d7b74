import { once } from 'node:events';
import { UserError } from '@tgmirror/base';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import type { JobQueue } from '../src/index.ts';
import { startRedis } from './redis.ts';
import { collectJobs, openTestQueue, waitUntil } from './support.ts';

const redis = await startRedis();
afterAll(() => redis.stop());

describe.each([
  ['in process', { data_dir: 'tgmirror-absent' }],
  ['on Redis', { redis_url: redis.url }],
])('a JobQueue %s', (_, config) => {
  let jobQueue: JobQueue;
  beforeEach(async () => {
    await redis.flush();
    jobQueue = await openTestQueue(config);
  });

  test('runs jobs in order, with their id and data, and drops a duplicate id', async () => {
    for (const id of ['a', 'b', 'a', 'c']) jobQueue.add('mirror-x', { name: 'publish', id, data: { of: id } });
    const jobs = collectJobs(jobQueue, 'mirror-x');
    await waitUntil(() => expect(jobs).toMatchObject(['a', 'b', 'c'].map((id) => ({ id, data: { of: id } }))));
    expect(await jobQueue.isHealthy()).toBe(true);
  });

  test('reports a job as waiting only until it starts', async () => {
    jobQueue.add('albums', { name: 'flush', id: 'later', delayMs: 60_000 });
    jobQueue.add('albums', { name: 'flush', id: 'now' });
    expect(await jobQueue.isWaiting('albums', 'now')).toBe(true);
    const observed: boolean[] = [];
    jobQueue.consume('albums', { concurrency: 1 }, async ({ id }) =>
      observed.push(await jobQueue.isWaiting('albums', id)),
    );
    await waitUntil(() => expect(observed).toEqual([false]));
    expect(await jobQueue.isWaiting('albums', 'later')).toBe(true);
    expect(await jobQueue.isWaiting('albums', 'never')).toBe(false);
  });

  test('runs a delayed job after the others, and never merges an immediate job into it', async () => {
    jobQueue.add('albums', { name: 'flush', data: 'late', delayMs: 300 });
    jobQueue.add('albums', { name: 'flush', data: 'immediate' });
    const jobs = collectJobs(jobQueue, 'albums');
    await waitUntil(() => expect(jobs.map(({ data }) => data)).toEqual(['immediate', 'late']));
  });

  test('merges jobs without an id until one has started', async () => {
    const addMergeableJobs = async (data: number): Promise<void> => {
      jobQueue.add('ingest', { name: 'ingest', data });
      jobQueue.add('ingest', { name: 'ingest', data: -data });
      await jobQueue.isWaiting('ingest', 'sent');
    };
    await addMergeableJobs(1);
    await addMergeableJobs(2);
    const observed: unknown[] = [];
    jobQueue.consume('ingest', { concurrency: 1 }, async ({ data }) => {
      observed.push(data);
      if (data !== 1) return;
      await addMergeableJobs(3);
      await addMergeableJobs(4);
      jobQueue.add('ingest', { name: 'ingest', id: 'end', data: 'end' });
    });
    await waitUntil(() => expect(observed).toEqual([1, 3, 'end']));
  });

  test('respects its concurrency limit', async () => {
    const release = Promise.withResolvers<void>();
    let startedCount = 0;
    for (const id of ['a', 'b', 'c']) jobQueue.add('mirror-x', { name: 'publish', id });
    jobQueue.consume('mirror-x', { concurrency: 2 }, () => {
      startedCount++;
      return release.promise;
    });
    await waitUntil(() => expect(startedCount).toBe(2));
    expect(await jobQueue.isWaiting('mirror-x', 'c')).toBe(true);
    release.resolve();
    await waitUntil(() => expect(startedCount).toBe(3));
  });

  test('repeats a scheduled job', async () => {
    const jobs = collectJobs(jobQueue, 'poll');
    jobQueue.schedule('poll', 'poll', 30);
    await waitUntil(() => expect(jobs.slice(0, 3).map(({ name }) => name)).toEqual(['poll', 'poll', 'poll']));
  });

  test('runs a postponed job again, but not a failed one', async () => {
    const errors = new Map([
      ['busy', new UserError('unavailable', 'the store is busy')],
      ['bad', new UserError('invalid', 'no')],
      ['bug', new Error('oops')],
    ]);
    const observed: string[] = [];
    for (const id of errors.keys()) jobQueue.add('mirror-x', { name: 'publish', id });
    jobQueue.consume('mirror-x', { concurrency: 1 }, async ({ id }) => {
      if (observed.push(id) <= 3) throw errors.get(id);
    });
    await waitUntil(() => expect(observed).toHaveLength(3));
    expect(await jobQueue.isWaiting('mirror-x', 'busy')).toBe(true);
    await waitUntil(() => expect(observed).toEqual(['busy', 'bad', 'bug', 'busy']));
  });

  test('on closing, lets the running job finish and starts no other', async () => {
    const events: string[] = [];
    for (const id of ['a', 'b']) jobQueue.add('mirror-x', { name: 'publish', id });
    jobQueue.consume('mirror-x', { concurrency: 1 }, async ({ id }, signal) => {
      events.push(`start ${id}`);
      await once(signal, 'abort');
      await new Promise(setImmediate);
      events.push(`end ${id}`);
    });
    await waitUntil(() => expect(events).toHaveLength(1));
    await jobQueue.close();
    jobQueue.add('mirror-x', { name: 'publish', id: 'c' });
    expect(events).toEqual(['start a', 'end a']);
    expect(await jobQueue.isHealthy()).toBe(false);
  });
});
