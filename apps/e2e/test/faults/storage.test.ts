import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MINUTE } from '@tgmirror/base';
import { restoreDatabase } from '@tgmirror/planning';
import { getDatabasePath } from '@tgmirror/runtime';
import { createImage } from '@tgmirror/sandbox';
import { backUpDatabase } from '@tgmirror/store';
import { expect, test } from 'vitest';
import { runCommand, runJsonCommand, startCommand, waitUntilReady } from '../support/command.ts';
import { generateWords } from '../support/content.ts';
import { extractWords } from '../support/networks.ts';
import { createTestEnvironment } from '../support/test-environment.ts';
import { ingestMessages } from '../support/updates.ts';
import { createManualEnvironment } from './fixture.ts';

test('a full disk acknowledges nothing, and work resumes when space is available', async () => {
  const { accounts, channel, publishDue, ...mirror } = await createManualEnvironment('toot');
  const { sqlite } = mirror.runtime.store.db;
  const message = channel.post(generateWords('word', 500));
  sqlite.pragma('max_page_count = 1');
  await expect(ingestMessages(mirror, message)).rejects.toMatchObject({
    code: 'unavailable',
    message: expect.stringMatching(/disk is full/),
  });
  await publishDue();
  expect(await mirror.call('updates.list')).toEqual([]);
  sqlite.pragma('max_page_count = 1000000');
  await ingestMessages(mirror, message);
  await publishDue();
  for (const account of accounts) expect(extractWords(account.getTimeline())).toBe(generateWords('word', 500));
});

test('while SQLite is busy nothing is acknowledged or sent, and a response is kept until it is stored', async () => {
  const { toot, network, channel, publishDue, countRequests, openProcess, ...mirror } = await createManualEnvironment(
    'toot',
    {
      config: { timing: { lease_seconds: 60 } },
    },
  );
  const { sqlite } = (await openProcess()).runtime.store.db;
  await ingestMessages(mirror, channel.post('First'), channel.post('Second'));
  const hold = network.faults.hold({ operation: 'create' }, 'after');
  const session = (await mirror.runtime.mirroring.publishers.get('toot')).publisher.run();
  await hold.arrived;
  sqlite.exec('BEGIN IMMEDIATE');
  hold.release();
  await expect(ingestMessages(mirror, channel.post('Third'))).rejects.toMatchObject({
    code: 'unavailable',
    message: expect.stringMatching(/locked/),
  });
  expect(toot.getTexts()).toEqual(['First']);
  sqlite.exec('COMMIT');
  await session;
  await publishDue();
  expect(toot.getTexts()).toEqual(['First', 'Second']);
  expect(countRequests('read')).toBe(0);
});

test('the data directory and its files are private, and restore is rejected while a process runs', {
  timeout: 90_000,
}, async () => {
  const { directory, sandbox, channel, toot } = await createTestEnvironment({ config: { http: { port: 0 } } });
  const run = await waitUntilReady(startCommand(directory, ['run']));
  channel.post({ text: 'Look', photo: await createImage() });
  await sandbox.waitFor(() => toot.history[0]);
  await runJsonCommand(directory, 'backup', 'copy.db');

  const dataPaths = readdirSync(join(directory, 'data'), { recursive: true }).map((name) => join('data', String(name)));
  expect(dataPaths.length).toBeGreaterThan(4);
  expect(['data', 'copy.db', ...dataPaths].filter((name) => statSync(join(directory, name)).mode & 0o077)).toEqual([]);

  const rejectedRestore = await runCommand(directory, ['restore', 'copy.db', '--json']);
  expect(rejectedRestore.code).toBe(1);
  expect(JSON.parse(rejectedRestore.stdout).error.code).toBe('conflict');
  await run.stop();
  await runJsonCommand(directory, 'restore', 'copy.db');
  expect(await runJsonCommand(directory, 'messages', 'search', 'look')).toMatchObject([{ text: 'Look' }]);
});

test('after a restore, nothing published since the backup is published again', async () => {
  const { directory, accounts, toot, network, channel, clock, post, publishDue, close, ...mirror } =
    await createManualEnvironment('toot');
  const file = join(directory, 'copy.db');
  const early = await post('Early');
  const [inFlight, waiting] = [channel.post('In flight'), channel.post('Waiting')];
  const hold = network.faults.hold({ operation: 'create' }, 'before');
  const album = channel.postAlbum([{ photo: await createImage(), text: 'Album' }, { photo: await createImage() }]);
  await ingestMessages(mirror, inFlight, waiting, ...album);
  const session = (await mirror.runtime.mirroring.publishers.get('toot')).publisher.run();
  await hold.arrived;
  backUpDatabase(mirror.runtime.store, file);
  hold.release();
  await session;
  await publishDue();
  const later = await post('Later');
  await close();

  clock.advance(2000);
  expect(await restoreDatabase(file, getDatabasePath(mirror.runtime.config), clock)).toMatchObject({ held: 6 });
  const restored = await mirror.openProcess();
  expect(restored.runtime.store.leases.listHolders()).toEqual([]);
  await ingestMessages(restored, later, channel.edit(waiting, 'Waiting still'), channel.post('New'));
  await restored.publishDue();
  for (const account of accounts) {
    expect(account.getTexts()).toEqual(['Early', 'In flight', 'Waiting', 'Album', 'Later', 'New']);
  }

  clock.advance(5 * MINUTE);
  await restored.call('publications.resolve', { ...mirror.toSelector(inFlight), resend: true });
  await restored.call('publications.resolve', {
    ...mirror.toSelector(waiting),
    url: toot.getTimeline()[2]?.url,
    yes: true,
  });
  expect(toot.getTexts()[2]).toBe('Waiting still');
  await ingestMessages(restored, channel.edit(early, 'Early, edited'), channel.edit(waiting, 'Done'));
  await restored.publishDue();
  expect(toot.getTexts()).toEqual(['Early, edited', 'In flight', 'Done', 'Album', 'Later', 'New']);
});

test('restoring a file that is not a backup changes nothing', async () => {
  const { directory, runtime, clock, post, close, openProcess } = await createManualEnvironment('toot');
  await post('Hello');
  await close();
  writeFileSync(join(directory, 'copy.db'), 'Not a database');
  await expect(
    restoreDatabase(join(directory, 'copy.db'), getDatabasePath(runtime.config), clock),
  ).rejects.toMatchObject({
    code: 'invalid',
    message: expect.stringContaining('copy.db'),
  });
  expect(await (await openProcess()).call('publications.list')).toHaveLength(3);
});
