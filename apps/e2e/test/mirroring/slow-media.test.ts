import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MINUTE } from '@tgmirror/base';
import { createClip, createPaddedClip, inspectClip } from '@tgmirror/media/testing';
import { createImage, OffsetClock } from '@tgmirror/sandbox';
import { expect, test } from 'vitest';
import { startCommand, waitUntilReady } from '../support/command.ts';
import { openMirror, startMirror } from '../support/mirror.ts';
import { listRequests } from '../support/networks.ts';
import { createTestEnvironment, type TestEnvironmentOptions } from '../support/test-environment.ts';
import { getMessageRef } from '../support/updates.ts';
import { expectPoll, waitUntil } from '../support/wait.ts';

const video = await createPaddedClip(3_000_000);

/** Routes `channel` and `otherChannel` to the account `name`. Ingest stores no media, so the publisher downloads it. */
async function createTwoChatEnvironment(name: 'sky' | 'toot' | 'bird', options: TestEnvironmentOptions = {}) {
  const config = { media: { storage_mode: 'skip' }, ...options.config } as const;
  const environment = await createTestEnvironment({ ...options, config });
  const otherChannel = environment.sandbox.telegram.addChannel({ username: 'other' });
  environment.config.routes = [environment.channel, otherChannel].map(({ id }) => ({ from: id, to: [name] }));
  environment.saveConfig();
  const listTemporaryFiles = () =>
    readdirSync(environment.directory, { recursive: true, withFileTypes: true }).filter(
      (entry) => entry.isFile() && entry.parentPath.includes(join('data', 'tmp')),
    );
  return { ...environment, otherChannel, account: environment[name], listTemporaryFiles };
}

test.each([
  ['toot', 'mastodon', 'processing'],
  ['sky', 'bluesky', 'processing'],
  ['bird', 'x', 'processing'],
  ['toot', 'mastodon', 'upload'],
  ['toot', 'telegram', 'download'],
] as const)('on %s, a stalled %s %s request delays only its own chat', async (name, server, operation) => {
  const environment = await createTwoChatEnvironment(name);
  const { sandbox, channel, otherChannel, account } = environment;
  account.settings.processingPolls = 1;
  const { call } = await startMirror(environment);
  const retracted = channel.post('Retracted');
  await sandbox.waitFor(() => account.history.length === 1);

  const hold = sandbox[server].faults.hold({ operation }, 'before');
  const file = sandbox.telegram.addFile(video);
  channel.post({ text: 'Video', video: file });
  channel.post('After the video');
  await hold.arrived;
  otherChannel.post({ text: 'Other chat', photo: await createImage() });
  await call('publications.retract', { ref: getMessageRef(retracted) });
  await expectPoll(() => account.getTexts()).toEqual(['Other chat']);

  hold.release();
  await expectPoll(() => account.getTexts()).toEqual(['Other chat', 'Video', 'After the video']);
  expect(account.getTimeline()[1]?.media[0]?.bytes.equals(video)).toBe(true);
  expect(file.downloads).toBe(1);
});

test('a slow conversion delays only its own chat', async () => {
  const { channel, otherChannel, account, directory } = await createTwoChatEnvironment('bird');
  const [startedPath, releasedPath] = [join(directory, 'started'), join(directory, 'released')];
  const script = `#!/bin/sh
    touch '${startedPath}'
    until [ -e '${releasedPath}' ] || [ ! -e '${startedPath}' ]; do sleep 0.1; done
    PATH='${process.env.PATH}' exec ffmpeg "$@"`;
  writeFileSync(join(directory, 'ffmpeg'), script, { mode: 0o755 });
  await waitUntilReady(startCommand(directory, ['run'], { env: { PATH: `${directory}:${process.env.PATH}` } }));

  channel.post({ text: 'Converted', video: await createClip({ size: '256x32' }) });
  channel.post('After the video');
  await waitUntil(() => existsSync(startedPath));
  otherChannel.post({ text: 'Other chat', video });
  await expectPoll(() => account.getTexts()).toEqual(['Other chat']);

  writeFileSync(releasedPath, '');
  await expectPoll(() => account.getTexts()).toEqual(['Other chat', 'Converted', 'After the video']);
  expect((await inspectClip(account.getTimeline()[1].media[0].bytes)).video).toMatchObject({ height: 86 });
});

test('a kill -9 during an upload counts one failure, and the next process publishes the post', async () => {
  const environment = await createTwoChatEnvironment('toot', { config: { timing: { lease_seconds: 5 } } });
  const { sandbox, channel, account, directory } = environment;
  const { runtime } = await openMirror(environment);
  const getFailureCounts = () => runtime.store.social.publications.listMatching({}).map((row) => row.failureCount);
  channel.post({ text: 'Video', video });
  channel.post('After the video');

  const upload = sandbox.mastodon.faults.hold({ operation: 'upload' }, 'before');
  const run = startCommand(directory, ['run']);
  await upload.arrived;
  expect(getFailureCounts()).toEqual([0, 0]);
  await run.stop('SIGKILL');

  const retry = sandbox.mastodon.faults.hold({ operation: 'upload' }, 'before');
  startCommand(directory, ['run']);
  await retry.arrived;
  expect(getFailureCounts()).toEqual([1, 0]);
  retry.release();
  await expectPoll(() => account.getTexts()).toEqual(['Video', 'After the video']);
}, 120_000);

test('a video that is retracted while it is processed no longer blocks its chat', async () => {
  const environment = await createTwoChatEnvironment('toot');
  const { sandbox, channel, account } = environment;
  account.settings.processingPolls = Infinity;
  const { call } = await startMirror(environment);
  const message = channel.post({ text: 'Video', video });
  channel.post('After the video');
  await sandbox.waitFor(() => listRequests(sandbox.mastodon, 'processing').length > 1);
  await call('publications.retract', { ref: getMessageRef(message) });
  await expectPoll(() => account.getTexts()).toEqual(['After the video']);
});

test('a slow upload that fails counts one failure', async () => {
  const environment = await createTwoChatEnvironment('toot');
  const { sandbox, channel, otherChannel, account } = environment;
  const { runtime } = await startMirror(environment);
  const hold = sandbox.mastodon.faults.hold({ operation: 'upload' }, 'before');
  channel.post({ text: 'Video', video });
  await hold.arrived;
  otherChannel.post('Other chat');
  await sandbox.waitFor(() => account.history.length === 1);
  const retry = sandbox.mastodon.faults.hold({ operation: 'upload' }, 'before');
  hold.drop();
  await retry.arrived;
  expect(runtime.store.social.publications.listMatching({ status: 'waiting' })).toMatchObject([{ failureCount: 1 }]);
  retry.release();
  await expectPoll(() => account.getTexts()).toEqual(['Other chat', 'Video']);
});

test('a 429 on getFile delays only its own chat, and counts no failure', async () => {
  const clock = new OffsetClock();
  const environment = await createTwoChatEnvironment('toot', { clock });
  const { sandbox, channel, otherChannel, account } = environment;
  const { runtime } = await startMirror(environment, { clock });
  const rule = sandbox.telegram.faults.once(
    { operation: 'getFile' },
    { kind: 'rate-limit', until: clock.now() + MINUTE },
  );
  channel.post({ text: 'Video', video });
  await sandbox.waitFor(() => rule.hits === 1);
  otherChannel.post({ text: 'Other chat', photo: await createImage() });
  await expectPoll(() => runtime.store.social.publications.listMatching({})).toMatchObject([
    { cause: 'media-pending', failureCount: 0 },
    { status: 'published' },
  ]);
  clock.advance(2 * MINUTE);
  await expectPoll(() => account.getTexts()).toEqual(['Other chat', 'Video']);
});

test.each(['processing', 'upload'] as const)('SIGTERM ends a stalled %s, and counts no failure', async (operation) => {
  const environment = await createTwoChatEnvironment('toot');
  const { sandbox, channel, account, directory } = environment;
  account.settings.processingPolls = Infinity;
  const hold = sandbox.mastodon.faults.hold({ operation }, 'before');
  const run = await waitUntilReady(startCommand(directory, ['run']));
  channel.post({ text: 'Video', video });
  await hold.arrived;
  expect(environment.listTemporaryFiles()).toHaveLength(1);
  await run.stop('SIGTERM');
  expect(run.child.exitCode).toBe(0);
  expect(environment.listTemporaryFiles()).toEqual([]);

  account.settings.processingPolls = 0;
  const { runtime } = await openMirror(environment);
  expect(runtime.store.social.publications.listMatching({})).toMatchObject([{ cause: 'queued', failureCount: 0 }]);
  await runtime.catchUp();
  expect(account.getTexts()).toEqual(['Video']);
});

test('a post whose preparation keeps outliving its lease is held, and the posts behind it are published', async () => {
  const clock = new OffsetClock();
  const environment = await createTwoChatEnvironment('toot', { clock });
  const { sandbox, channel, account } = environment;
  const fatalFile = sandbox.telegram.addFile(video);
  const messages = [
    channel.post({ text: 'Fatal', video: fatalFile }),
    channel.post({ text: 'Photo', photo: await createImage() }),
    channel.post('Text'),
  ];
  const survivor = await openMirror(environment, { clock });
  await survivor.call('ingest', {
    updates: messages.map((channel_post, update_id) => ({ update_id, channel_post })),
    mirror: true,
  });
  const listPublications = () => survivor.runtime.store.social.publications.listMatching({});

  for (let crashCount = 0; crashCount < 10; crashCount++) {
    // To the store, a dead process is one that makes no further call.
    const crash = Promise.withResolvers<void>();
    const neverSettle = () => new Promise<never>(() => undefined);
    const files = {
      download({ key }) {
        if (key === fatalFile.file_unique_id) {
          Object.assign(runtime.mirroring.publishStore, { write: neverSettle, load: neverSettle, renew: neverSettle });
          crash.resolve();
        }
        return neverSettle();
      },
    };
    const { runtime } = await openMirror(environment, { clock, files });
    const { publisher } = await runtime.mirroring.publishers.get('toot');
    // The first claim after a crash only counts the failure, if a backoff follows it.
    while ((await Promise.race([publisher.run(), crash.promise]))?.outcome === 'idle') clock.advance(2 * MINUTE);
    expect(listPublications().map(({ failureCount }) => failureCount)).toEqual([
      crashCount,
      Math.min(crashCount, 1),
      0,
    ]);
    clock.advance(MINUTE);
  }
  await survivor.runtime.catchUp();
  expect(listPublications()[0]).toMatchObject({ status: 'held', reason: expect.stringContaining('while preparing') });
  expect(account.getTexts()).toEqual(['Photo', 'Text']);
});
