import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { HOUR, MINUTE } from '@tgmirror/base';
import { restoreDatabase } from '@tgmirror/planning';
import { getDatabasePath } from '@tgmirror/runtime';
import { backUpDatabase } from '@tgmirror/store';
import { expect, test } from 'vitest';
import { ingestMessages } from '../support/updates.ts';
import { createManualEnvironment } from './fixture.ts';

const MAY_BE_PUBLIC = { status: 'held', reason: expect.stringContaining('may still be public') };

async function createRestoreEnvironment(route = {}) {
  const environment = await createManualEnvironment('toot', { route });
  const { directory, clock, openProcess } = environment;
  environment.config.routes[0].to = ['toot'];
  const mirror = await openProcess();
  const { runtime } = mirror;
  await environment.close();
  const [file, databasePath] = [join(directory, 'copy.db'), getDatabasePath(runtime.config)];
  await runtime.syncConfiguration();
  async function ingestAndPublish(message) {
    await ingestMessages(mirror, message);
    await mirror.publishDue();
    return message;
  }
  return {
    ...environment,
    ...mirror,
    post: (text) => ingestAndPublish(environment.channel.post(text)),
    edit: (message, text) => ingestAndPublish(environment.channel.edit(message, text)),
    backUp: () => backUpDatabase(runtime.store, file),
    /** Restores the backup a minute later, and opens it. With `isDiskLost`, there is no database to replace. */
    async restore({ isDiskLost = false } = {}) {
      await mirror.close();
      if (isDiskLost) rmSync(databasePath);
      clock.advance(MINUTE);
      await restoreDatabase(file, databasePath, clock);
      return openProcess();
    },
  };
}

test('retracting a post that was waiting in the backup says that a copy may be public, until it is linked', async () => {
  const { channel, toot, publishDue, backUp, restore, toSelector, call } = await createRestoreEnvironment();
  const message = channel.post('False story');
  await ingestMessages({ call }, message);
  backUp();
  await publishDue();
  const restored = await restore();

  expect(await restored.call('publications.retract', toSelector(message))).toMatchObject([MAY_BE_PUBLIC]);
  expect(toot.getTexts()).toEqual(['False story']);
  const url = toot.getTimeline()[0].url;
  expect(await restored.call('publications.resolve', { ...toSelector(message), url })).toMatchObject([
    { status: 'retracted' },
  ]);
  expect(toot.getTexts()).toEqual([]);
});

test('retracting a post from after the backup is not a success until the operator confirms it', async () => {
  const { channel, toot, post, backUp, restore, toSelector } = await createRestoreEnvironment();
  backUp();
  const message = await post('False story');
  const restored = await restore();
  await expect(restored.call('publications.retract', toSelector(message))).rejects.toMatchObject({
    code: 'not_found',
    message: expect.stringContaining('may still be public'),
  });

  await ingestMessages(restored, channel.edit(message));
  expect(await restored.call('publications.retract', toSelector(message))).toMatchObject([MAY_BE_PUBLIC]);
  expect(toot.getTexts()).toEqual(['False story']);
  toot.deleteManually(toot.getTimeline()[0].id);
  expect(await restored.call('publications.resolve', { ...toSelector(message), drop: true })).toMatchObject([
    { status: 'retracted' },
  ]);
});

test.each([{ isDiskLost: false }, { isDiskLost: true }])(
  'retracting a post that was replaced after the backup says that a copy may be public: %j',
  async (options) => {
    const { toot, clock, post, edit, backUp, restore, toSelector } = await createRestoreEnvironment({
      edits: 'replace',
    });
    const message = await post('First version');
    backUp();
    clock.advance(HOUR);
    await edit(message, 'Second version');
    const restored = await restore(options);
    expect(await restored.call('publications.retract', toSelector(message))).toMatchObject([MAY_BE_PUBLIC]);
    expect(toot.getTexts()).toEqual(['Second version']);
  },
);

test('a post that has not changed since the backup is retracted, and a later retraction is kept', async () => {
  const { toot, post, call, backUp, restore, toSelector } = await createRestoreEnvironment();
  const [unchanged, retracted] = [await post('Unchanged'), await post('Retracted')];
  backUp();
  await call('publications.retract', toSelector(retracted));
  const restored = await restore();
  await restored.call('publications.retract', toSelector(unchanged));
  await restored.publishDue();
  expect(toot.getTexts()).toEqual([]);
  expect(await restored.call('publications.list')).toMatchObject(Array(2).fill({ status: 'retracted' }));
});

test("a post from a restore's downtime is held, and a resend or a backfill publishes it", async () => {
  const { channel, toot, post, backUp, restore, toSelector } = await createRestoreEnvironment();
  await post('Before');
  backUp();
  const [first, second] = [channel.post('Downtime 1'), channel.post('Downtime 2')];
  const restored = await restore();
  await ingestMessages(restored, first, second, channel.post('After'));
  await restored.publishDue();
  expect(toot.getTexts()).toEqual(['Before', 'After']);
  expect(await restored.call('status')).toMatchObject({ accounts: [{}, { publications: { held: 2 } }, {}] });

  await restored.call('publications.resolve', { ...toSelector(first), resend: true });
  await restored.call('backfill', { chat: channel.id, yes: true });
  await restored.publishDue();
  expect(toot.getTexts()).toEqual(['Before', 'After', 'Downtime 1', 'Downtime 2']);
});

test('retracting a post that was backfilled to another account after the backup is not a success', async () => {
  const { channel, sky, config, post, backUp, restore, openProcess, toSelector } = await createRestoreEnvironment();
  const message = await post('False story');
  backUp();
  config.routes[0].to.push('sky');
  const other = await openProcess();
  await other.call('backfill', { chat: channel.id, yes: true });
  await other.publishDue();
  await other.close();
  const restored = await restore();
  expect(await restored.call('publications.retract', { ref: toSelector(message).ref })).toMatchObject([MAY_BE_PUBLIC]);
  expect(sky.getTexts()).toEqual(['False story']);
});
