import { UserError } from '@tgmirror/base';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { createMirrorJobId, createPublishJobId, parseJobData } from '../src/index.ts';
import { JobProducer } from '../src/producer.ts';
import { startRedis } from './redis.ts';
import { openTestQueue } from './support.ts';

const redis = await startRedis();
const message = { message_id: 7, date: 1_800_000_000, chat: { id: -100_123 }, text: 'Hello' };
let producer: JobProducer<string>;
beforeEach(async () => {
  await redis.start().then(redis.flush);
  producer = new JobProducer({ redisUrl: redis.url, providerNames: ['bluesky', 'mastodon', 'x'] });
  return () => producer.close();
});
afterAll(() => redis.stop());

test('a duplicate is the same job, with the same result', async () => {
  const jobs = await Promise.all([producer.mirror('x', { message }), producer.mirror('x', { message })]);
  let runCount = 0;
  const jobQueue = await openTestQueue({ redis_url: redis.url });
  jobQueue.consume('mirror-x', { concurrency: 1 }, async ({ name, data }) => ({ name, data, run: ++runCount }));
  for (const job of jobs)
    expect(await job.result()).toEqual({ name: 'mirror_telegram_message', data: { message }, run: 1 });
});

test('a failure reaches the producer, and the job can be sent again', async () => {
  let runCount = 0;
  const jobQueue = await openTestQueue({ redis_url: redis.url });
  jobQueue.consume('mirror-x', { concurrency: 1 }, async () => {
    if (++runCount === 1) throw new UserError('not_found', 'no account is named bird');
    return { status: 'waiting' };
  });
  await expect((await producer.mirror('x', { message })).result()).rejects.toThrow('no account is named bird');
  expect(await (await producer.mirror('x', { message })).result()).toEqual({ status: 'waiting' });
});

test('throws unknown_outcome without a worker, and unavailable without Redis', async () => {
  const job = await producer.mirror('bluesky', { message });
  await expect(job.result({ timeoutMs: 10 })).rejects.toMatchObject({
    code: 'unknown_outcome',
    message: expect.stringContaining('mirror-bluesky'),
  });
  await redis.stop();
  await expect(producer.mirror('x', { message })).rejects.toMatchObject({ code: 'unavailable' });
});

test('`await using` closes the producer, which ends a pending result', async () => {
  let pendingResult: Promise<unknown>;
  {
    await using scopedProducer = new JobProducer({ redisUrl: redis.url, providerNames: ['bluesky', 'mastodon', 'x'] });
    pendingResult = (await scopedProducer.mirror('x', { message }))
      .result({ timeoutMs: 600_000 })
      .catch((error) => error);
  }
  expect(await pendingResult).toMatchObject({ code: 'unknown_outcome' });
});

test('ids differ with content and options, but not with the order of keys', () => {
  const options = [{}, { account: 'bird' }, { dry_run: true }, { media_required: true }, { media_required: false }];
  const ids = [...options.map((option) => ({ message, ...option })), { message: { ...message, text: 'Bye' } }];
  expect(new Set(ids.map(createMirrorJobId)).size).toBe(6);
  const reordered = Object.fromEntries(Object.entries(message).reverse());
  expect(createMirrorJobId({ message: reordered, dry_run: false })).toBe(createMirrorJobId({ message }));
  expect(createPublishJobId({ accountId: 3, sourceKey: '-100:album:9', revision: 2, jobSequence: 5 })).toBe(
    'publish_3_-100.album.9_r2_w5',
  );
});

test.for([
  [{}, 'data: set exactly one of "update" and "message"'],
  [{ message: 'hello' }, 'data.message: must be an object'],
  [{ message, dry_run: 'yes' }, 'data.dry_run: '],
  [{ message, dryrun: true }, 'dryrun'],
] as const)('invalid data is rejected with the field name: %j', ([data, reason]) => {
  expect(() => parseJobData('mirror_telegram_message', data)).toThrow(reason);
});
