import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCommand, runJsonCommand, waitUntilReady } from '../support/command.ts';
import { generatePostTexts } from '../support/content.ts';
import { createFleetEnvironment } from '../support/fleet-environment.ts';
import { expectPoll } from '../support/wait.ts';

test('reload and SIGHUP reach a daemon, a local worker and a remote worker, and no post is lost or doubled', async () => {
  const environment = await createFleetEnvironment({ latencyMs: 20 });
  const { directory, sandbox, channel, accounts, config, saveConfig, startLocal, startRemoteWorker } = environment;
  const [daemon, , remote] = await Promise.all(
    [startLocal('daemon'), startLocal('worker', '--roles', 'poll,ingest,albums'), startRemoteWorker()].map(
      waitUntilReady,
    ),
  );
  const texts = generatePostTexts(30);
  for (const text of texts) channel.post(text);
  const sport = sandbox.telegram.addChannel({ username: 'sport' });
  const fans = sandbox.mastodon.addAccount('fans');
  config.accounts.fans = fans.config;
  config.accounts.bird.daily_budget = 9;
  config.routes.push({ from: '@sport', to: ['fans'] });
  saveConfig();
  sport.post('Goal');

  const incomplete = await runCommand(directory, ['reload']);
  expect(incomplete).toMatchObject({ code: 1, stdout: expect.stringMatching(/Reloaded 2 processes.*Add fans/s) });
  expect((await runCommand(directory, ['status'])).stdout).toMatch(/Add fans/);

  const remoteFile = join(remote.directory, 'tgmirror.yaml');
  const remoteConfig = JSON.parse(readFileSync(remoteFile, 'utf8'));
  writeFileSync(remoteFile, JSON.stringify({ ...remoteConfig, accounts: config.accounts }));
  daemon.child.kill('SIGHUP');
  await expectPoll(() => fans.getTexts()).toEqual(['Goal']);
  for (const account of accounts) await expectPoll(() => account.getTexts()).toEqual(texts);

  config.routes[1].footer = 'Join us';
  saveConfig();
  remote.child.kill('SIGHUP');
  await expectPoll(async () => (await runJsonCommand(directory, 'status')).configuration.differs).toBe(false);
  sport.post('Final');
  await expectPoll(() => fans.getTexts()).toEqual(['Goal', 'Final\n\nJoin us']);

  writeFileSync(join(directory, 'tgmirror.yaml'), 'routes: [');
  daemon.child.kill('SIGHUP');
  await daemon.waitForOutput(/tgmirror.yaml:1.*"reload failed"/);
  sport.post('Still running');
  await expectPoll(() => fans.getTexts()).toHaveLength(3);
}, 120_000);
