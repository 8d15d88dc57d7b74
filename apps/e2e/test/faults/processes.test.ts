import { expect, test } from 'vitest';
import { waitUntilReady } from '../support/command.ts';
import { generatePostTexts } from '../support/content.ts';
import { createFleetEnvironment } from '../support/fleet-environment.ts';
import { openMirror } from '../support/mirror.ts';
import { getWriteTypes } from '../support/networks.ts';
import { connectToRedis } from '../support/redis.ts';
import { waitUntil } from '../support/wait.ts';

const SLOW_TEST_OPTIONS = { timeout: 120_000 };

test('after a kill -9, another worker takes over polling and publishing', SLOW_TEST_OPTIONS, async () => {
  const { sandbox, channel, accounts, startLocal } = await createFleetEnvironment();
  const firstWorker = await waitUntilReady(startLocal('worker'));
  const hold = sandbox.mastodon.faults.hold({ operation: 'create' }, 'after');
  channel.post('First');
  await hold.arrived;
  await sandbox.waitFor(() => accounts.every(({ history }) => history.length > 0));
  await firstWorker.stop('SIGKILL');

  startLocal('worker');
  channel.post('Second');
  await sandbox.waitFor(() => accounts.every(({ history }) => history.length > 1));
  for (const account of accounts) expect(account.getTexts()).toEqual(['First', 'Second']);
});

test(
  'a worker under SIGSTOP is replaced, and its duplicate is deleted when it resumes',
  SLOW_TEST_OPTIONS,
  async () => {
    const fleet = await createFleetEnvironment();
    const { sandbox, channel, toot, startLocal } = fleet;
    fleet.config.routes = [{ from: channel.id, to: ['toot'] }];
    fleet.saveConfig();
    toot.settings.idempotency = 'ignored';
    const { runtime } = await openMirror(fleet);
    const stoppedWorker = await waitUntilReady(startLocal('worker'));
    const hold = sandbox.mastodon.faults.hold({ operation: 'create' }, 'before');
    for (const text of generatePostTexts(2)) channel.post(text);
    await hold.arrived;
    // A process that stops inside a transaction would keep the write lock, so this one holds it meanwhile.
    await runtime.store.write(() => stoppedWorker.child.kill('SIGSTOP'));

    startLocal('worker');
    await sandbox.waitFor(() => toot.history.length === 2);
    const expectedTimeline = toot.getTimeline();
    hold.release();
    await sandbox.waitFor(() => toot.history.length === 3);
    stoppedWorker.child.kill('SIGCONT');
    await stoppedWorker.waitForOutput(/lease-lost/);
    await sandbox.waitFor(() => toot.history.length > 3);
    expect(getWriteTypes(toot)).toEqual(['create', 'create', 'create', 'delete']);
    expect(toot.getTimeline()).toEqual(expectedTimeline);
  },
);

test(
  'with Redis flushed, restarted or down, nothing is lost or duplicated, and no worker needs a restart',
  SLOW_TEST_OPTIONS,
  async () => {
    const fleet = await createFleetEnvironment({ latencyMs: 10, config: { timing: { lease_seconds: 5 } } });
    const { sandbox, channel, accounts, redis, startLocal } = fleet;
    const { call } = await openMirror(fleet);
    const [worker] = await Promise.all([waitUntilReady(startLocal('worker')), waitUntilReady(startLocal('worker'))]);
    const texts = generatePostTexts(60);
    const outages = [
      () => redis.flush(),
      () => redis.stop().then(redis.start),
      async () => {
        await redis.stop();
        await worker.waitForOutput(/Redis is unreachable/);
        const updates = texts.splice(0, 15).map((text) => channel.post(text));
        await call('ingest', { updates, mirror: true });
        await redis.start();
      },
    ];
    const countPublished = () => Math.min(...accounts.map(({ history }) => history.length));
    for (const causeOutage of outages) {
      const countBefore = countPublished();
      for (const text of texts.splice(0, 15)) channel.post(text);
      await sandbox.waitFor(() => countPublished() > countBefore);
      await causeOutage();
      await sandbox.waitFor(() => countPublished() >= 60 - texts.length);
    }
    for (const account of accounts) expect(account.getTexts()).toEqual(generatePostTexts(60));

    const client = connectToRedis(redis.url);
    await waitUntil(() => client.exists('tgmirror:poll:repeat'));
  },
);
