import { createSandboxConfig } from '@tgmirror/sandbox';
import { expect, test, vi } from 'vitest';
import { waitUntilReady } from '../support/command.ts';
import { generatePostTexts } from '../support/content.ts';
import { createFleetEnvironment } from '../support/fleet-environment.ts';

vi.setConfig({ testTimeout: 120_000 });

test('workers serve only their roles, and can start and stop at any time', async () => {
  const { sandbox, channel, sky, toot, bird, accounts, startLocal } = await createFleetEnvironment({ latencyMs: 20 });
  const startWorker = (roles: string) => waitUntilReady(startLocal('worker', '--roles', roles));
  const texts = generatePostTexts(20);
  for (const text of texts.slice(0, 10)) channel.post(text);
  const heldRequest = sandbox.x.faults.hold({ operation: 'create', skip: 3 }, 'before');
  const [intakeWorker, xWorker] = await Promise.all([startWorker('poll,ingest,albums'), startWorker('mirror-x')]);

  await heldRequest.arrived;
  expect(sky.history).toEqual([]);
  expect(toot.history).toEqual([]);
  await startWorker('mirror');
  const exits = [xWorker.stop(), intakeWorker.stop()];
  heldRequest.release();
  expect((await Promise.all(exits)).map(({ code }) => code)).toEqual([0, 0]);

  for (const text of texts.slice(10)) channel.post(text);
  await startWorker('poll,ingest');
  await sandbox.waitFor(() => accounts.every(({ history }) => history.length >= texts.length));
  for (const account of [sky, toot, bird]) expect(account.history.map(({ text }) => text)).toEqual(texts);
});

test('a process with another data directory cannot use the same Redis while the first one runs', async () => {
  const { startLocal, config, saveConfig } = await createFleetEnvironment();
  const firstWorker = await waitUntilReady(startLocal('worker'));
  config.data_dir = './other';
  saveConfig();
  const { code, stdout } = await startLocal('worker', '--json').exited;
  expect(code).toBe(1);
  expect(JSON.parse(stdout).error).toMatchObject({ code: 'config', message: expect.stringMatching(/Redis.*\/other/) });
  await firstWorker.stop('SIGKILL');
  await waitUntilReady(startLocal('worker'));
});

test('a busy account starves no other, even with a concurrency of 1', async () => {
  const { sandbox, channel, toot, config, saveConfig, startLocal } = await createFleetEnvironment({
    latencyMs: 50,
    config: { worker: { concurrency: 1 } },
  });
  const otherChannel = sandbox.telegram.addChannel({ username: 'quiet' });
  const otherAccount = sandbox.mastodon.addAccount('quiet');
  const routes = [
    { from: channel, to: [toot] },
    { from: otherChannel, to: [otherAccount] },
  ];
  Object.assign(config, createSandboxConfig(sandbox, routes));
  saveConfig();
  const backlog = generatePostTexts(600);
  for (const text of backlog) channel.post(text);
  startLocal('worker');
  await sandbox.waitFor(() => toot.history.length > 0);

  otherChannel.post('Hello');
  await sandbox.waitFor(() => otherAccount.history.length > 0);
  const publishedCount = toot.history.length;
  expect(publishedCount).toBeLessThan(backlog.length);
  await sandbox.waitFor(() => toot.history.length > publishedCount + 1);
});
