import { cpSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startCommand, waitUntilReady } from '../test/support/command.ts';
import { EXAMPLE_DIRECTORY, EXAMPLE_PACKAGE, ROOT, startNoticeboardAccount } from '../test/support/example-plugin.ts';
import { createTempDirectory, createTestEnvironment } from '../test/support/test-environment.ts';
import { expectPoll } from '../test/support/wait.ts';
import { compileProgram, runProgram } from './support/programs.ts';

const PROGRAM = `
  import { open, type Plugin } from 'tgmirror';
  import { Producer } from 'tgmirror/producer';
  import type { Account } from './example/src/definition.js';

  const plugin: Plugin = (api) => {
    api.registerTransform('shout', async ({ text }) => ({ text: text.toUpperCase() }));
    api.registerTransform('log', ({ text }) => {
      console.error(text);
    });
    // @ts-expect-error A transform returns an object.
    api.registerTransform('wrong', ({ text }) => text);
  };
  await using mirror = await open<Account>({ plugins: [plugin] });
  console.log((await mirror.call('noticeboard.create_post', { text: 'From the library' })).status);

  export const unused = () => [
    open<Account>({ config: { accounts: { board: { provider: 'noticeboard', url: '', token: '' } } } }),
    new Producer({ redisUrl: '', pluginProviders: ['noticeboard'] }).mirror('noticeboard', { update: { update_id: 1 } }),
    // @ts-expect-error No plugin has this provider.
    mirror.call('billboard.create_post', { text: '' }),
  ];`;

test('installed beside the packed product, the example plugin conforms, is typed, and mirrors posts', async () => {
  const { directory, channel, config, saveConfig } = await createTestEnvironment();
  const tarballDirectory = createTempDirectory();
  for (const source of [ROOT, EXAMPLE_DIRECTORY]) {
    await runProgram(source, 'npm', 'pack', '--pack-destination', tarballDirectory);
  }
  const tarballs = readdirSync(tarballDirectory).map((name) => join(tarballDirectory, name));
  writeFileSync(join(directory, 'package.json'), '{ "type": "module" }');
  // An earlier zod than the bundled one, as a plugin may have.
  await runProgram(directory, 'npm', 'install', ...tarballs, 'zod@4.1', '@types/node@26');

  cpSync(EXAMPLE_DIRECTORY, join(directory, 'example'), { recursive: true });
  expect(await runProgram(join(directory, 'example'), 'npm', 'test')).toMatch(/pass \d\d/);

  const board = await startNoticeboardAccount();
  const routes = [{ from: '@news', to: ['board'] }];
  Object.assign(config, { plugins: [EXAMPLE_PACKAGE], accounts: { board: board.config }, routes });
  saveConfig();
  const bin = join(directory, 'node_modules/.bin/tgmirror');
  await waitUntilReady(startCommand(directory, ['run'], { bin }));
  channel.post('Hello');
  await expectPoll(() => board.getTexts()).toEqual(['Hello']);

  writeFileSync(join(directory, 'main.ts'), PROGRAM);
  await compileProgram(directory, 'main.ts', '--checkJs', '--noEmit');
  expect(await runProgram(directory, process.execPath, 'main.ts')).toBe('published\n');
  expect(board.getTexts()).toEqual(['Hello', 'From the library']);
});
