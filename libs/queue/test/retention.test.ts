import { DAY, UserError } from '@tgmirror/base';
import { type JobsOptions, Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { afterAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { JOB_RETENTION } from '../src/redis/retention.ts';
import { startRedis } from './redis.ts';
import { openBullQueue, openTestQueue, waitUntil } from './support.ts';

const redis = await startRedis();
beforeEach(() => redis.flush());
afterAll(() => redis.stop());

const JOB_COUNT = 1200;

test.for<[string, 'completed' | 'failed', (index: number) => JobsOptions]>([
  ['keeps completed jobs', 'completed', () => ({ removeOnComplete: false })],
  ['keeps failed jobs for years', 'failed', () => ({ removeOnFail: { age: 1e9, count: 1e9 }, attempts: 1e9 })],
  ['deduplicates for a year', 'completed', (index) => ({ deduplication: { id: `d${index}`, ttl: 365 * DAY } })],
])('Redis stays bounded with a producer that %s', async ([, state, getJobOptions]) => {
  const connection = new Redis(redis.url);
  onTestFinished(() => connection.disconnect());
  const queue = new Queue('mirror-x', { connection, prefix: 'tgmirror', streams: { events: { maxLen: 1e9 } } });
  await queue.addBulk(
    Array.from({ length: JOB_COUNT }, (_, index) => ({ name: 'a', data: {}, opts: getJobOptions(index) })),
  );
  const jobQueue = await openTestQueue({ redis_url: redis.url });
  jobQueue.consume('mirror-x', { concurrency: 64 }, async ({ log }) => {
    log('taken');
    if (state === 'failed') throw new UserError('invalid', 'bad data');
  });
  await waitUntil(async () => expect(await queue.getJobCountByTypes('waiting', 'active')).toBe(0));
  await jobQueue.restore();
  await waitUntil(async () => expect(await queue.getJobCountByTypes(state)).toBe(JOB_RETENTION[state].count));
  // Each retained job has a second key for its log.
  await waitUntil(async () => expect(await connection.dbsize()).toBeLessThan(JOB_RETENTION[state].count * 2 + 30));
});

test('a crashing job is attempted at most 10 times', async () => {
  const queue = openBullQueue(redis.url, 'mirror-x');
  await queue.add('a', {}, { attempts: 1e9 });
  const jobQueue = await openTestQueue({ redis_url: redis.url });
  jobQueue.consume('mirror-x', { concurrency: 1 }, () => Promise.reject(new TypeError('a bug')));
  await waitUntil(async () => expect(await queue.getFailed()).toMatchObject([{ attemptsMade: 10 }]));
});
