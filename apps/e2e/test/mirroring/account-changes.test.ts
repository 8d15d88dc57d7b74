import { expect, test } from 'vitest';
import { runCommand, runJsonCommand } from '../support/command.ts';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';
import { getMessageRef } from '../support/updates.ts';

test.each([
  ['every account', undefined, ['Kept']],
  ['one of two accounts', 'sky', ['Retracted', 'Kept']],
])('a backfill to an account that is added after a retraction from %s', async (_, account, expected) => {
  const { channel, toot, config, post, call, restart, waitUntilIdle } = await createMirroringEnvironment();
  await restart(() => Object.assign(config.routes[0], { to: ['sky', 'bird'], backfill_interval_seconds: 0 }));
  const message = await post('Retracted');
  await post('Kept');
  await call('publications.retract', { ref: getMessageRef(message), account });
  await restart(() => config.routes[0].to.push('toot'));
  expect(await call('backfill', { chat: channel.id, yes: true })).toMatchObject({ posts: expected.length });
  await waitUntilIdle();
  expect(toot.getTexts()).toEqual(expected);
});

test("a removed account's waiting posts are in status, and retract exits with 1 until its copy is deleted", async () => {
  const environment = await createMirroringEnvironment();
  const { directory, sky, toot, config, saveConfig, post, call, getRunningMirror } = environment;
  const message = await post('False story');
  await call('accounts.pause', { account: 'toot' });
  await post('Waiting');
  await getRunningMirror().close();
  const { toot: removedAccount, ...accounts } = config.accounts;
  Object.assign(config, { accounts, routes: [{ from: '@news', to: ['sky', 'bird'] }] });
  saveConfig();

  expect((await runCommand(directory, ['status'])).stdout).toMatch(/toot.* no longer in the configuration.*1 waiting/);
  const retractArguments = ['publications', 'retract', getMessageRef(message), '--yes'];
  const { code, stdout } = await runCommand(directory, retractArguments);
  expect(code).toBe(1);
  expect(stdout).toMatch(/toot +waiting +http\S+\s+A copy may still be public/);
  expect(sky.getTexts()).toEqual(['Waiting']);
  expect(toot.getTexts()).toEqual(['False story']);

  config.accounts.toot = removedAccount;
  saveConfig();
  await runJsonCommand(directory, 'accounts', 'resume', 'toot');
  expect((await runCommand(directory, retractArguments)).code).toBe(0);
  expect(toot.getTexts()).toEqual([]);
});
