import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { afterAll, expect, test, vi } from 'vitest';
import type { JobQueue } from '../src/index.ts';
import { PrivateRedis } from '../src/redis/private-redis.ts';
import { collectJobs, openTestQueue, startBlockingWorker, waitUntil } from './support.ts';

const root = mkdtempSync(join(tmpdir(), 'tgmirror-'));
afterAll(() => rmSync(root, { recursive: true }));

async function expectJobDelivery(producer: JobQueue, consumer: JobQueue): Promise<void> {
  const jobs = collectJobs(consumer, 'ingest');
  await waitUntil(() => {
    producer.add('ingest', { name: 'ingest' });
    expect(jobs).not.toEqual([]);
  });
}

test.for(['short', 'long'.repeat(30)])(
  'is shared within a data directory, has mode 0700, and stops with its owner: %s',
  async (name) => {
    const data_dir = join(root, name);
    const owner = await openTestQueue({ data_dir }, { startPrivate: true });
    const client = await openTestQueue({ data_dir });
    await expectJobDelivery(client, owner);
    const server = new PrivateRedis(data_dir);
    expect(client.description).toBe(`a private Redis at ${server.socket}`);
    expect(statSync(server.socket).mode & 0o777).toBe(0o700);
    await owner.close();
    expect(await server.isListening()).toBe(false);
  },
);

test('two processes that start concurrently use one server, and each keeps working after the other exits', async () => {
  const startQueue = (): Promise<JobQueue> =>
    openTestQueue({ data_dir: join(root, 'concurrent') }, { startPrivate: true });
  const [first, second] = await Promise.all([startQueue(), startQueue()]);
  await expectJobDelivery(second, first);
  await first.close();
  await expectJobDelivery(await startQueue(), second);
});

test('is restarted after a crash', async () => {
  const data_dir = join(root, 'crash');
  const jobQueue = await openTestQueue({ data_dir }, { startPrivate: true });
  const reconnected = new Promise<void>((resolve) => jobQueue.onReconnect(resolve));
  const client = new Redis(new PrivateRedis(data_dir).socket);
  const pid = /process_id:(\d+)/.exec(await client.info('server'))?.[1];
  client.disconnect();
  process.kill(Number(pid), 'SIGKILL');
  await reconnected;
  await expectJobDelivery(jobQueue, jobQueue);
});

test('stops when its parent process is killed', async () => {
  const data_dir = join(root, 'orphan');
  const kill = await startBlockingWorker({ data_dir });
  const server = new PrivateRedis(data_dir);
  expect(await server.isListening()).toBe(true);
  await kill();
  await waitUntil(async () => expect(await server.isListening()).toBe(false));
});

test('falls back to the in-process queue if no server is installed', async () => {
  vi.stubEnv('PATH', root);
  const jobQueue = await openTestQueue({ data_dir: join(root, 'none') }, { startPrivate: true }).finally(() =>
    vi.unstubAllEnvs(),
  );
  expect(jobQueue.description).toBe('in this process, without Redis');
});
