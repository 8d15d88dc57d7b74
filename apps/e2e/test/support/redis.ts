import { startRedis } from '@tgmirror/queue/testing';
import { Redis } from 'ioredis';
import { onTestFinished } from 'vitest';

/** Starts a Redis server that is stopped when the test ends. */
export async function startTestRedis() {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  return redis;
}

/** Returns a client that is disconnected when the test ends. */
export function connectToRedis(url: string): Redis {
  const client = new Redis(url);
  onTestFinished(() => client.disconnect());
  return client;
}
