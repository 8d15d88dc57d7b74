import { SECOND } from '@tgmirror/base';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runCommand, waitUntilReady } from '../support/command.ts';
import { createFleetEnvironment } from '../support/fleet-environment.ts';
import { createProcessClock } from '../support/process-clock.ts';
import { expectPoll } from '../support/wait.ts';

vi.setConfig({ testTimeout: 120_000 });

test('a remote worker replaces a post on X, and detects one that Mastodon has discarded', async () => {
  const processClock = createProcessClock();
  for (const [name, value] of Object.entries(processClock.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { directory, channel, toot, bird, startLocal, startRemoteWorker, listPublications } =
    await createFleetEnvironment({ config: { timing: { lease_seconds: 60 } } });
  bird.settings.premium = false;
  toot.settings.spammyTexts = ['spam'];
  await Promise.all([startLocal('run', '--roles', 'poll,ingest,albums'), startRemoteWorker()].map(waitUntilReady));
  const message = channel.post('15 dead');
  channel.post('Spam');
  await expectPoll(() => listPublications('status=published')).toHaveLength(6);
  channel.edit(message, '5 dead');
  await expectPoll(() => listPublications('status=waiting')).toMatchObject([
    { account: 'bird', reason: expect.stringContaining('corrected') },
  ]);

  processClock.step(31 * SECOND);
  await expectPoll(() => bird.getTexts()).toEqual(['Spam', '5 dead']);
  await expectPoll(() => listPublications('status=failed')).toMatchObject([{ account: 'toot', cause: 'dropped' }]);
  expect(toot.getTexts()).toEqual(['5 dead']);
  expect((await runCommand(directory, ['publications', 'show', '@news/2'])).stdout).toContain('spam filter');
});
