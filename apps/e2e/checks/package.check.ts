import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createHeic } from '@tgmirror/media/testing';
import { expect, test } from 'vitest';
import { startCommand } from '../test/support/command.ts';
import { ROOT } from '../test/support/example-plugin.ts';
import { runMirrorScenario } from '../test/support/mirror-scenario.ts';
import { createTempDirectory, createTestEnvironment } from '../test/support/test-environment.ts';
import { compileProgram, runProgram } from './support/programs.ts';

const PROGRAM = `
  import { open } from 'tgmirror';
  import { Producer } from 'tgmirror/producer';

  const mirror = await open();
  const found = await mirror.call('messages.search', { query: 'album' });
  await mirror.close();
  console.log(found[0]?.text, typeof Producer);
  // @ts-expect-error The types know each operation's input.
  export const wrong = () => mirror.call('messages.search', { words: 'album' });`;

async function expectMirroring(bin: string): Promise<string> {
  const environment = await createTestEnvironment({ route: { exclude: [{ text: '/^Advert/' }] } });
  const command = startCommand(environment.directory, ['run'], { bin });
  const [, url] = await command.waitForOutput(/"url":"(.*?)".*"msg":"ready"/);
  await runMirrorScenario(environment);
  // A pattern loads re2js, and a HEIC loads libheif-js. Neither is bundled.
  const { channel, toot, sandbox } = environment;
  const writeCount = toot.history.length;
  channel.post('Advert');
  channel.post({ text: 'HEIC', document: { bytes: await createHeic({}), mimeType: 'image/heic' } });
  await sandbox.waitFor(() => toot.history.length > writeCount);
  expect(toot.getTimeline().at(-1)).toMatchObject({ text: 'HEIC', media: [{ mimeType: 'image/jpeg' }] });
  const headers = { authorization: `Bearer ${environment.config.http?.token}` };
  for (const page of ['/', '/admin/queues']) expect((await fetch(url + page, { headers })).status).toBe(200);
  expect((await command.stop()).code).toBe(0);
  return environment.directory;
}

test('installed globally from `npm pack`, the command mirrors posts', async () => {
  const [clone, prefix] = [createTempDirectory(), createTempDirectory()];
  await runProgram(clone, 'git', 'clone', '--quiet', ROOT, '.');
  await runProgram(clone, 'npm', 'pack', '--pack-destination', prefix);
  await runProgram(prefix, 'npm', 'install', '--global', '--prefix', prefix, `./${readdirSync(prefix)[0]}`);
  await expectMirroring(join(prefix, 'bin/tgmirror'));
});

test('installed in a project from a git+file URL, the command mirrors posts, and the library is typed', async () => {
  const project = createTempDirectory();
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  await runProgram(project, 'npm', 'install', `git+${pathToFileURL(ROOT)}`, '@types/node@26');
  const mirrorDirectory = await expectMirroring(join(project, 'node_modules/.bin/tgmirror'));

  expect(readdirSync(join(project, 'node_modules/tgmirror/dist/types'), { recursive: true }).length).toBeLessThan(10);
  writeFileSync(join(project, 'main.ts'), PROGRAM);
  await compileProgram(project, 'main.ts');
  expect(await runProgram(mirrorDirectory, process.execPath, join(project, 'main.js'))).toBe(
    'Album, edited function\n',
  );
});
