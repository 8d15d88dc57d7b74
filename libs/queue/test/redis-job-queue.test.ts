import { once } from 'node:events';
import { registerSecret, UserError } from '@tgmirror/base';
import { QUEUE_NAMES } from '@tgmirror/runtime';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { startRedis } from './redis.ts';
import {
  collectJobs,
  createRecordingLogger,
  openBullQueue,
  openTestQueue,
  startBlockingWorker,
  waitUntil,
} from './support.ts';

const redis = await startRedis();
const config = { redis_url: redis.url, timing: { lease_seconds: 0.5 } };
beforeEach(() => redis.start().then(redis.flush));
afterAll(() => redis.stop());

test("keeps a job's result, log and failure for Bull Board, without secrets", async () => {
  registerSecret('hunter2-hunter2');
  const queue = openBullQueue(redis.url, 'mirror-x');
  await queue.add('good', {}, { jobId: 'good' });
  await queue.add('bad', {}, { jobId: 'bad', attempts: 5 });
  await queue.add('bug', {}, { jobId: 'bug', attempts: 2 });
  const jobQueue = await openTestQueue(config);
  jobQueue.consume('mirror-x', { concurrency: 1 }, async ({ name, log }) => {
    if (name === 'bad') throw new UserError('invalid', 'data.update: is missing');
    if (name === 'bug') throw new Error('sent hunter2-hunter2');
    log('used hunter2-hunter2');
    return { status: 'published' };
  });
  await waitUntil(async () => expect(await queue.getFailedCount()).toBe(2));
  expect((await queue.getJob('good'))?.returnvalue).toEqual({ status: 'published' });
  expect((await queue.getJobLogs('good')).logs).toEqual(['used [secret]']);
  expect(await queue.getJob('bad')).toMatchObject({ failedReason: 'data.update: is missing', attemptsMade: 1 });
  expect(await queue.getJob('bug')).toMatchObject({ failedReason: 'sent [secret]', attemptsMade: 2 });
  expect(JSON.stringify(await queue.getJob('bug'))).not.toContain('hunter2');
  expect(jobQueue.getBullQueues().map(({ name }) => name)).toEqual(QUEUE_NAMES);
  expect(await jobQueue.getEvictionPolicy()).toBe('noeviction');
});

test('records the result of a job that ends during closing', async () => {
  const jobQueue = await openTestQueue(config);
  const queue = openBullQueue(redis.url, 'poll');
  jobQueue.add('poll', { name: 'poll', id: 'last' });
  const started = Promise.withResolvers<void>();
  jobQueue.consume('poll', { concurrency: 1 }, (_, signal) => {
    started.resolve();
    return once(signal, 'abort').then(() => 'done');
  });
  await started.promise;
  await jobQueue.close();
  expect((await queue.getJob('last'))?.returnvalue).toBe('done');
});

test('restores a schedule that a flush erased', async () => {
  const jobQueue = await openTestQueue(config);
  const jobs = collectJobs(jobQueue, 'poll');
  jobQueue.schedule('poll', 'poll', 60_000);
  await waitUntil(() => expect(jobs).toHaveLength(1));
  await redis.flush();
  await jobQueue.restore();
  await waitUntil(() => expect(jobs).toHaveLength(2));
});

test('runs its own queues in process during an outage, resumes after it, and logs each once', async () => {
  const { log, messages } = createRecordingLogger();
  const jobQueue = await openTestQueue(config, { log });
  const polls = collectJobs(jobQueue, 'poll');
  const jobs = collectJobs(jobQueue, 'mirror-x');
  jobQueue.schedule('poll', 'poll', 60_000);
  jobQueue.onReconnect(() => jobQueue.add('mirror-x', { name: 'publish', id: 'swept' }));
  await waitUntil(() => expect(polls).toHaveLength(1));
  await redis.stop();
  await waitUntil(async () => expect((await jobQueue.checkState()).isAvailable).toBe(false));
  jobQueue.add('mirror-x', { name: 'publish', id: 'local' });
  expect([jobQueue.canRun('mirror-x'), jobQueue.canRun('mirror-bluesky')]).toEqual([true, false]);
  await jobQueue.restore();
  await redis.start();
  await waitUntil(() =>
    expect({ pollCount: polls.length, jobIds: jobs.map(({ id }) => id) }).toEqual({
      pollCount: 2,
      jobIds: ['local', 'swept'],
    }),
  );
  expect(messages).toEqual([
    "Redis is unreachable; remote workers and producers' jobs wait until it reconnects",
    'Redis reconnected',
  ]);
});

test('opens and closes while Redis is down', async () => {
  await redis.stop();
  const jobQueue = await openTestQueue(config);
  const jobs = collectJobs(jobQueue, 'poll');
  jobQueue.schedule('poll', 'poll', 60_000);
  await redis.start();
  await waitUntil(() => expect(jobs).toHaveLength(1));
  await redis.stop();
  await jobQueue.close();
});

test('recovers the job of a worker that was killed twice', async () => {
  await (await startBlockingWorker(config))();
  await (await startBlockingWorker(config))();
  const jobs = collectJobs(await openTestQueue(config), 'mirror-x');
  await waitUntil(() => expect(jobs.map(({ id }) => id)).toEqual(['held']));
});
