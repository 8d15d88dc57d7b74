import { HOUR, SECOND } from '@tgmirror/base';
import { Redis } from 'ioredis';
import { expect, onTestFinished, test } from 'vitest';
import { repairClockStep } from '../src/redis/clock-steps.ts';
import { openQueue } from '../src/redis/open-queue.ts';
import { startRedis } from './redis.ts';

test("after a step back, postponed jobs run and crashed workers' locks expire, but a producer's delay stays", async () => {
  const redis = await startRedis();
  const connection = new Redis(redis.url);
  const queue = openQueue('mirror-x', connection);
  onTestFinished(async () => {
    await queue.close();
    connection.disconnect();
    await redis.stop();
  });
  const addDelayedJob = () => queue.add('mirror_telegram_message', {}, { delay: HOUR });
  const [postponed, delayed] = [await addDelayedJob(), await addDelayedJob()];
  await connection.hset(queue.toKey(postponed.id), 'processedOn', Date.now() + HOUR);
  await connection.lpush(queue.toKey('active'), 'crashed');
  await connection.set(queue.toKey('crashed:lock'), 'token', 'PX', HOUR);

  await repairClockStep(queue, connection, 10 * SECOND);
  expect([await postponed.getState(), await delayed.getState()]).toEqual(['waiting', 'delayed']);
  expect(await connection.pttl(queue.toKey('crashed:lock'))).toBeLessThanOrEqual(10 * SECOND);
});
