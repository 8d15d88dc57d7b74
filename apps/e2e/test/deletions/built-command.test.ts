import { expect, test } from 'vitest';
import { runCommand, runJsonCommand, startCommand, waitUntilReady } from '../support/command.ts';
import { createTestEnvironment } from '../support/test-environment.ts';

test('`run` retracts a deleted post, and `deletions confirm` does so where the route asks', async () => {
  const routes = [
    { from: '@news', to: ['sky'] },
    { from: '@news', to: ['toot'], deletions: 'ask' },
  ];
  const { directory, sandbox, channel, sky, toot } = await createTestEnvironment({ config: { routes } });
  const service = await waitUntilReady(startCommand(directory, ['run']));
  for (const text of ['True', 'False']) channel.post(text);
  const countProbes = () =>
    sandbox.telegram.requests.filter(({ path, status }) => status && /Reaction$/.test(path)).length;
  await sandbox.waitFor(() => countProbes() >= 2 && sky.getTexts().length === 2 && toot.getTexts().length === 2);
  channel.delete(2);
  await sandbox.waitFor(() => sky.getTexts().length === 1);

  expect((await runCommand(directory, ['status'])).stdout).toMatch(/Deletions.*1 possible/);
  expect((await runCommand(directory, ['deletions', 'list'])).stdout).toMatch(/\/2 .*route-asks +False/);
  expect((await runCommand(directory, ['deletions', 'confirm', '@news/2'])).code).not.toBe(0);
  expect(toot.getTexts()).toEqual(['True', 'False']);
  expect(await runJsonCommand(directory, 'deletions', 'confirm', '@news/2', '--yes')).toMatchObject({ posts: 1 });
  expect([sky.getTexts(), toot.getTexts()]).toEqual([['True'], ['True']]);
  expect(await service.stop()).toMatchObject({ code: 0 });
});
