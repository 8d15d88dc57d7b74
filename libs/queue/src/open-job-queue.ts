import { getErrorMessage, type Logger, SECOND } from '@tgmirror/base';
import type { Config } from '@tgmirror/config';
import { InProcessJobQueue } from './in-process-job-queue.ts';
import type { JobQueue } from './job-queue.ts';
import { listQueueNames } from './queues.ts';
import { PrivateRedis } from './redis/private-redis.ts';
import type { RedisEndpoint } from './redis/redis-job-queue.ts';

interface JobQueueOptions {
  config: Config;
  log: Logger;
  /** Whether this process may start the data directory's private Redis, now or after the process that runs it exits. */
  startPrivate: boolean;
}

/** Uses `redis_url` if it is set, even if that server is down; else the private Redis; else the in-process queue. */
export async function openJobQueue(options: JobQueueOptions): Promise<JobQueue> {
  const { config, log } = options;
  const endpoint = config.redis_url ? getConfiguredEndpoint(config.redis_url) : await findPrivateEndpoint(options);
  if (!endpoint) return new InProcessJobQueue(log);
  const { RedisJobQueue } = await import('./redis/redis-job-queue.ts');
  return RedisJobQueue.open(endpoint, {
    log,
    leaseMs: config.timing.lease_seconds * SECOND,
    queueNames: listQueueNames(config.providers.names),
  });
}

function getConfiguredEndpoint(url: string): RedisEndpoint {
  const { protocol, host, pathname } = new URL(url);
  return { address: url, description: `Redis at ${protocol}//${host}${pathname}` };
}

async function findPrivateEndpoint({ config, log, startPrivate }: JobQueueOptions): Promise<RedisEndpoint | undefined> {
  try {
    const server = new PrivateRedis(config.data_dir);
    if (!(await (startPrivate ? server.ensureRunning() : server.isListening()))) return undefined;
    const description = `a private Redis at ${server.socket}`;
    return { address: server.socket, description, server: startPrivate ? server : undefined };
  } catch (error) {
    log.warn({ reason: getErrorMessage(error) }, 'a private Redis cannot be used; set redis_url to use another');
    return undefined;
  }
}
