import { expect, test } from 'vitest';
import { createImages } from '../support/content.ts';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';
import { getWriteTypes } from '../support/networks.ts';
import { getMessageRef } from '../support/updates.ts';
import { expectPoll } from '../support/wait.ts';

const RETRACTED = { sky: 'retracted', toot: 'retracted', bird: 'retracted' };
const route = { hashtags: { exclude: ['nomirror'] } };

test('retracting removes every part, and no edit, retry or backfill undoes it', async () => {
  const { channel, accounts, post, edit, call, getStatuses, waitUntilIdle } = await createMirroringEnvironment();
  const message = await post('A long story. '.repeat(80));
  const ref = getMessageRef(message);
  expect((await call('publications.retract', { ref })).map((row) => row.status)).toEqual(Array(3).fill('retracted'));
  await edit(message, 'Short');
  const conflict = { code: 'conflict', message: expect.stringContaining('retracted') };
  await expect(call('publications.retry', { ref })).rejects.toMatchObject(conflict);
  await expect(call('publications.replace', { ref })).rejects.toMatchObject(conflict);
  expect(await call('backfill', { chat: channel.id, yes: true })).toMatchObject({ posts: 0 });
  await waitUntilIdle();
  for (const account of accounts) expect(account.getTexts()).toEqual([]);
  expect(await getStatuses(message)).toEqual(RETRACTED);
});

test('adding an excluded hashtag retracts the post, and removing it again changes nothing', async () => {
  const { accounts, post, edit, getStatuses } = await createMirroringEnvironment({ route });
  const message = await post('Oops');
  await edit(message, 'Oops #nomirror');
  await edit(message, 'Oops');
  for (const account of accounts) expect(account.getTexts()).toEqual([]);
  expect(await getStatuses(message)).toEqual(RETRACTED);
});

test('retracting a waiting post cancels it', async () => {
  const { toot, post, call, waitUntilIdle } = await createMirroringEnvironment();
  await call('accounts.pause', { account: 'toot' });
  await call('publications.retract', { ref: getMessageRef(await post('Oops')) });
  await call('accounts.resume', { account: 'toot' });
  await waitUntilIdle();
  expect(toot.history).toEqual([]);
});

test('a post that is retracted while its request is in flight is deleted afterwards', async () => {
  const { sandbox, channel, accounts, call, waitUntilIdle, getStatuses } = await createMirroringEnvironment();
  const networks = [sandbox.bluesky, sandbox.mastodon, sandbox.x];
  const holds = networks.map(({ faults }) => faults.hold({ operation: 'create' }, 'before'));
  const message = channel.post('Oops');
  await Promise.all(holds.map((hold) => hold.arrived));
  const retracting = call('publications.retract', { ref: getMessageRef(message) });
  await expectPoll(async () => (await call('publications.list'))[0]?.cause).toBe('retracting');
  for (const hold of holds) hold.release();
  await retracting;
  await waitUntilIdle();
  for (const account of accounts) expect(getWriteTypes(account)).toEqual(['create', 'delete']);
  expect(await getStatuses(message)).toEqual(RETRACTED);
});

test("the bot's own posts are mirrored, and deleting one retracts it or revises its album", async () => {
  const { channel, toot, call, waitUntilIdle } = await createMirroringEnvironment();
  const album = (await createImages(3)).map((bytes) => ({ base64: bytes.toString('base64'), name: 'a.jpg' }));
  await call('send', { chat: channel.id, text: 'By the bot' });
  await call('send', { chat: channel.id, text: 'Views', album });
  await waitUntilIdle();
  expect(toot.getTimeline().map((post) => post.media.length)).toEqual([0, 3]);
  for (const message of [channel.sent[0], channel.sent[3]])
    await call('delete', { ref: message && getMessageRef(message) });
  await waitUntilIdle();
  expect(toot.getTimeline().map((post) => [post.text, post.media.length])).toEqual([['Views', 2]]);
});
