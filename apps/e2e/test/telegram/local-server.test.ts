import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createPaddedClip } from '@tgmirror/media/testing';
import { createVideo } from '@tgmirror/sandbox';
import { expect, test } from 'vitest';
import { runCommand, runJsonCommand } from '../support/command.ts';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';
import { listRequests } from '../support/networks.ts';
import { createTempDirectory, createTestEnvironment } from '../support/test-environment.ts';

const largeVideo = await createPaddedClip(25_000_000);

async function createLocalServerEnvironment(storageMode: 'file' | 'blob' | 'skip') {
  const serverDirectory = createTempDirectory();
  const environment = await createMirroringEnvironment({
    config: { telegram: { local_files_root: serverDirectory }, media: { storage_mode: storageMode } },
  });
  environment.sandbox.telegram.enableLocalMode(serverDirectory);
  return { ...environment, serverDirectory };
}

test.each(['file', 'blob', 'skip'] as const)('a video over 20 MB arrives whole in storage mode %s', async (mode) => {
  const { post, accounts, serverDirectory } = await createLocalServerEnvironment(mode);
  await post({ text: 'Large', video: largeVideo });
  for (const account of accounts) expect(account.getTimeline()[0]?.media[0]?.bytes.equals(largeVideo)).toBe(true);
  expect(readdirSync(serverDirectory, { recursive: true }).filter((name) => name.includes('AgAC'))).toHaveLength(1);
});

test('a file that the server has deleted is requested again', async () => {
  const { post, toot, sandbox, serverDirectory } = await createLocalServerEnvironment('skip');
  const video = sandbox.telegram.addFile(await createPaddedClip(2_000_000));
  await post({ text: 'First', video });
  rmSync(join(serverDirectory, sandbox.telegram.token), { recursive: true });
  await post({ text: 'Second', video });
  expect(toot.getTimeline().map(({ media }) => media.length)).toEqual([1, 1]);
});

test('a file over 2 GB is not requested', async () => {
  const { post, toot, sandbox } = await createLocalServerEnvironment('file');
  await post({ text: 'Huge', document: { bytes: createVideo(), mimeType: 'image/png', fileSize: 3e9 } });
  expect(toot.getTimeline()).toMatchObject([{ media: [] }]);
  expect(listRequests(sandbox.telegram, 'getFile')).toEqual([]);
});

test('without a local server, the reason for a video over 20 MB points to one', async () => {
  const { post, sandbox, getPublication } = await createMirroringEnvironment();
  const message = await post({ text: 'Large', video: largeVideo });
  expect((await getPublication(message, 'toot'))?.reason).toMatch(/local Bot API server.*large-files\.md/);
  expect(listRequests(sandbox.telegram, 'getFile')).toEqual([]);
});

test('`bot logout` needs confirmation, and can be repeated', async () => {
  const { directory, sandbox } = await createTestEnvironment();
  await runCommand(directory, ['bot', 'logout']);
  expect(sandbox.telegram.isLoggedOut).toBe(false);
  for (let count = 0; count < 2; count++) {
    expect(await runJsonCommand(directory, 'bot', 'logout', '--yes')).toEqual({ server: sandbox.telegram.url });
    expect(sandbox.telegram.isLoggedOut).toBe(true);
  }
});
