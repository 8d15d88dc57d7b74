import { startDaemon } from '@tgmirror/daemon';
import { InProcessJobQueue, openJobQueue, type QueueName } from '@tgmirror/queue';
import { loadOrCreateHttpToken, QUEUE_NAMES } from '@tgmirror/runtime';
import { OffsetClock } from '@tgmirror/sandbox';
import { startWorker } from '@tgmirror/worker';
import { onTestFinished } from 'vitest';
import { createDaemonClient } from '../support/daemon-client.ts';
import { openMirror } from '../support/mirror.ts';
import { startTestRedis } from '../support/redis.ts';
import {
  createTestEnvironment,
  type TestEnvironment,
  type TestEnvironmentOptions,
} from '../support/test-environment.ts';

export const EXTERNAL_INTAKE = { telegram: { intake: 'external' } } as const;

interface DaemonOptions {
  roles?: readonly QueueName[];
  clock?: OffsetClock;
}

/** Starts a daemon and a worker in this process, as `tgmirror run` does. */
export async function startDaemonAndWorker(
  environment: TestEnvironment,
  { roles = QUEUE_NAMES, clock = new OffsetClock() }: DaemonOptions = {},
) {
  const { runtime } = await openMirror(environment, { clock });
  const { config, log } = runtime;
  const jobQueue = config.redis_url
    ? await openJobQueue({ config, log, startPrivate: false })
    : new InProcessJobQueue(log);
  const daemon = await startDaemon(runtime, jobQueue);
  const worker = await startWorker(runtime, jobQueue, roles);
  onTestFinished(() => daemon.close().then(worker.close));
  return { ...createDaemonClient(daemon.url, loadOrCreateHttpToken(config)), runtime, jobQueue, clock };
}

/** A test environment with a daemon and a worker on the in-process queue. */
export async function createDaemonEnvironment({
  roles,
  ...options
}: TestEnvironmentOptions & Pick<DaemonOptions, 'roles'> = {}) {
  const clock = new OffsetClock();
  const environment = await createTestEnvironment({ ...options, clock });
  return { ...environment, ...(await startDaemonAndWorker(environment, { roles, clock })) };
}

/** Like `createDaemonEnvironment`, with its own Redis. */
export async function createRedisDaemonEnvironment({
  config,
  ...options
}: Parameters<typeof createDaemonEnvironment>[0] = {}) {
  const redis = await startTestRedis();
  return { redis, ...(await createDaemonEnvironment({ ...options, config: { ...config, redis_url: redis.url } })) };
}
