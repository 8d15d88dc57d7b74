import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createImage } from '@tgmirror/sandbox';
import { expect, test } from 'vitest';
import { BIN_PATH } from '../support/command.ts';
import { getUndatedTexts } from '../support/content.ts';
import { createTestEnvironment } from '../support/test-environment.ts';
import { toUpdateLines } from '../support/updates.ts';

const markdown = readFileSync(new URL('../../../../docs/commands.md', import.meta.url), 'utf8');
const examples = markdown.match(/^tgmirror .*/gm) ?? [];

/** Creates the chats and files that the examples refer to. */
async function createExampleEnvironment() {
  const environment = await createTestEnvironment();
  const { directory, sandbox, channel, config, saveConfig } = environment;
  channel.username = 'my_channel';
  config.routes = [{ from: '@my_channel', to: ['sky', 'toot', 'bird'] }];
  saveConfig();
  const archive = sandbox.telegram.addChannel({ username: 'my_archive' });
  for (let id = 1; id < 42; id++) channel.addFromBot({ text: 'Earlier' });
  const message = channel.addFromBot({ text: 'The ridge trail opens on Saturday.' });
  const exportedMessage = { id: 1, type: 'message', date: '2020-05-31T18:30:00', text: 'Long ago' };
  const files = {
    'updates.jsonl': toUpdateLines([message]),
    'result.json': JSON.stringify({ id: 777, type: 'public_channel', name: 'Old', messages: [exportedMessage] }),
    'params.json': JSON.stringify({ message: { ...message, message_id: 900, text: 'Submitted' }, account: 'sky' }),
    'actions.json': JSON.stringify([{ action: 'x.create_post', params: { text: 'Listed' } }]),
    'dawn.jpg': await createImage({ hue: 20 }),
    'lake.jpg': await createImage({ hue: 200 }),
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(directory, name), content);
  return { ...environment, archive };
}

test('the examples in docs/commands.md run unchanged, in order', { timeout: 180_000 }, async () => {
  const { directory, sky, toot, bird, archive } = await createExampleEnvironment();
  const script = `set -e; tgmirror() { "$NODE" "$BIN" "$@"; }\n${examples.join('\n')}`;
  const env = { ...process.env, NODE: process.execPath, BIN: BIN_PATH };
  const { stdout } = await promisify(execFile)('sh', ['-c', script], { cwd: directory, env });

  const mirroredTexts = ['First light', 'Two views', 'It is open now.'];
  expect(sky.getTexts()).toEqual([...mirroredTexts, 'Submitted']);
  expect(getUndatedTexts(toot)).toEqual([...mirroredTexts, 'Hello']);
  expect(getUndatedTexts(bird)).toEqual([...mirroredTexts, 'Listed']);
  expect(archive.listMessages().map(({ text }) => text)).toEqual(Array(2).fill('The ridge trail opens on Sunday.'));
  expect(stdout).not.toMatch(/undefined|NaN|\[object/);
});
