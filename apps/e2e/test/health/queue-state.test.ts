import { expect, test } from 'vitest';
import { createRedisDaemonEnvironment } from '../daemon/fixture.ts';
import { runCommand, runJsonCommand, waitUntilReady } from '../support/command.ts';
import { createDaemonClient } from '../support/daemon-client.ts';
import { createFleetEnvironment } from '../support/fleet-environment.ts';
import { connectToRedis } from '../support/redis.ts';
import { expectPoll } from '../support/wait.ts';

const SLOW = { timeout: 180_000 };

/** Starts `tgmirror run` with an alerts chat, after `prepare`. */
async function startRun(prepare = async (_fleet) => undefined) {
  const fleet = await createFleetEnvironment();
  const operator = fleet.sandbox.telegram.addUser();
  fleet.config.alerts = { chat: operator.id, batch_seconds: 0.1, behind_seconds: 2 };
  fleet.saveConfig();
  await prepare(fleet);
  const run = await waitUntilReady(fleet.startLocal('run'));
  const { request } = createDaemonClient(fleet.url, fleet.config.http.token);
  return {
    ...fleet,
    run,
    getReadiness: async () => (await request('/readyz')).body,
    getStatus: async () => (await request('/v1/status')).body,
    getAlerts: () => operator.sent.map(({ text }) => text).join('\n'),
  };
}

test('a start with Redis down mirrors, names the outage everywhere, and recovers', SLOW, async () => {
  const { directory, url, redis, channel, accounts, ...fleet } = await startRun(({ redis }) => redis.stop());
  channel.post('Without Redis');
  for (const account of accounts) await expectPoll(() => account.getTexts()).toEqual(['Without Redis']);
  expect(await fleet.getReadiness()).toEqual({ ready: false, store: true, queue: false, intake: true });
  expect((await runCommand(directory, ['status'])).stdout).toMatch(/Queue:? +Redis is unreachable/);
  expect((await runCommand(directory, ['health'])).stdout).toMatch(/^degraded\nRedis is unreachable/);
  expect(await runCommand(directory, ['health', '--store', url])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('this worker gets no jobs'),
  });
  await expectPoll(fleet.getAlerts).toContain('Redis is unavailable');

  await redis.start();
  await expectPoll(fleet.getAlerts).toContain('The job queue works again');
  channel.post('With Redis');
  for (const account of accounts) await expectPoll(() => account.getTexts()).toEqual(['Without Redis', 'With Redis']);
  expect(await runJsonCommand(directory, 'health')).toEqual({ healthy: true });
});

test('a Redis that responds but rejects writes counts as down', async () => {
  const { redis, channel, toot, request } = await createRedisDaemonEnvironment();
  await connectToRedis(redis.url).config('SET', 'maxmemory', '1');
  channel.post('Out of memory');
  await expectPoll(() => toot.getTexts()).toEqual(['Out of memory']);
  expect((await request('/readyz')).body).toMatchObject({ queue: false });
});

test('a paused queue is named as the cause, and stays paused while Redis is down', SLOW, async () => {
  const { redis, channel, sky, toot, ...fleet } = await startRun();
  const client = connectToRedis(redis.url);
  await client.hset('tgmirror:mirror-mastodon:meta', 'paused', 1);
  await client.quit();
  await expectPoll(async () => (await fleet.getStatus()).queue.paused).toEqual(['mirror-mastodon']);
  channel.post('First');
  await expectPoll(() => sky.getTexts()).toEqual(['First']);
  const reason = expect.stringContaining('The queue mirror-mastodon is paused');
  expect(await fleet.listPublications()).toContainEqual(
    expect.objectContaining({ account: 'toot', status: 'waiting', reason }),
  );
  expect((await fleet.getStatus()).accounts).toContainEqual(expect.objectContaining({ account: 'toot', reason }));
  expect(await fleet.getReadiness()).toMatchObject({ ready: false, queue: false });
  await expectPoll(fleet.getAlerts).toContain('A queue is paused');

  await redis.stop();
  channel.post('Second');
  await expectPoll(() => sky.getTexts()).toEqual(['First', 'Second']);
  expect(toot.getTexts()).toEqual([]);
  // The restarted server has no data, which ends the pause.
  await redis.start();
  await expectPoll(() => toot.getTexts()).toEqual(['First', 'Second']);
});
