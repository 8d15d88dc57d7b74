import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ConfigInput } from '@tgmirror/config';
import type { PublicationResult } from '@tgmirror/queue';
import { findFreePort } from '@tgmirror/queue/testing';
import { type RunningCommand, startCommand } from './command.ts';
import { createDaemonClient } from './daemon-client.ts';
import { startTestRedis } from './redis.ts';
import { createTempDirectory, createTestEnvironment, type TestEnvironmentOptions } from './test-environment.ts';

/** A test environment with its own Redis, and a daemon URL that stays the same across restarts. */
export async function createFleetEnvironment({ config, ...options }: TestEnvironmentOptions = {}) {
  const redis = await startTestRedis();
  const http = { port: await findFreePort(), token: 'fleet-token-0123456789' };
  const timing = { lease_seconds: 2, reconcile_seconds: 0.5, ...config?.timing };
  const environment = await createTestEnvironment({
    ...options,
    config: { ...config, redis_url: redis.url, http, timing },
  });
  const url = `http://127.0.0.1:${http.port}`;

  /** Starts a command in the directory that has the database. */
  const startLocal = (...args: string[]): RunningCommand => startCommand(environment.directory, args);

  /** Starts a remote worker in a directory that has only a configuration, with no bot token and no route. */
  function startRemoteWorker(overrides: ConfigInput = {}, ...args: string[]) {
    const directory = createTempDirectory();
    const { accounts, worker } = environment.config;
    const workerConfig = { redis_url: redis.url, http: { token: http.token }, timing, accounts, worker, ...overrides };
    writeFileSync(join(directory, 'tgmirror.yaml'), JSON.stringify(workerConfig));
    return { directory, ...startCommand(directory, ['worker', '--store', url, ...args]) };
  }

  async function listPublications(query = ''): Promise<PublicationResult[]> {
    return (await createDaemonClient(url, http.token).request(`/v1/publications?limit=1000&${query}`)).body;
  }
  return { ...environment, redis, url, startLocal, startRemoteWorker, listPublications };
}
