import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DAY } from '@tgmirror/base';
import { createClip } from '@tgmirror/media/testing';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { runCommand, runJsonCommand } from '../support/command.ts';
import { createImages } from '../support/content.ts';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';
import { getMessageRef } from '../support/updates.ts';
import { waitUntil } from '../support/wait.ts';

async function createEnvironment(retention = {}) {
  const environment = await createMirroringEnvironment();
  const { config } = environment.getRunningMirror().runtime;
  Object.assign(config.retention, retention);
  const listFiles = (directory = '') =>
    readdirSync(join(config.data_dir, directory), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name));
  return {
    ...environment,
    retention: config.retention,
    listFiles,
    openDatabase() {
      const database = new Sqlite(join(config.data_dir, 'tgmirror.db'));
      onTestFinished(() => void database.close());
      return database;
    },
    countMediaFiles: () => listFiles('media').length,
    /** The files of the data directory that contain `text`. */
    findOnDisk: (text: string) => listFiles().filter((path) => readFileSync(path).includes(text)),
    listTexts: async () => (await environment.call('messages.list')).map(({ text }) => text),
  };
}

const toUpdate = (id: number, kind: string, message: object) => ({ update_id: 9000 + id, [kind]: message });

test('without retention, prune removes nothing', async () => {
  const { post, clock, call } = await createEnvironment();
  await post('Kept');
  clock.advance(4000 * DAY);
  expect(await call('prune')).toEqual({ messages: 0, updates: 0, files: 0 });
});

test('a running worker prunes a post, which is not published again or rewritten, and can be edited and retracted', async () => {
  const environment = await createEnvironment({ message_days: 30 });
  const { post, edit, channel, clock, call, toot, accounts, waitUntilIdle } = environment;
  const photos = await createImages(2);
  const original = structuredClone(await post('First version'));
  await edit(original, { text: 'Second version' });
  const album = structuredClone(channel.postAlbum([{ photo: photos[0], text: 'Album' }, { photo: photos[1] }]));
  await waitUntilIdle();
  clock.advance(31 * DAY);
  await post('Recent');

  await waitUntil(async () => (await call('updates.list')).length === 1);
  expect(await environment.listTexts()).toEqual(['Recent']);
  expect(await call('messages.search', { query: 'version' })).toEqual([]);
  expect(await call('status')).toMatchObject({ storage: { media_mb: 0 } });
  expect(environment.countMediaFiles()).toBe(0);

  const histories = accounts.map(({ history }) => history.length);
  const reaction = { ...album[1], edit_date: Math.floor(clock.now() / 1000) };
  const updates = [toUpdate(1, 'channel_post', original), toUpdate(2, 'edited_channel_post', reaction)];
  await call('ingest', { updates, mirror: true });
  await waitUntilIdle();
  expect(accounts.map(({ history }) => history.length)).toEqual(histories);

  await edit(original, { text: 'Third version' });
  expect(toot.getTexts()).toEqual(['Third version', 'Album', 'Recent']);
  await call('publications.retract', { ref: getMessageRef(album[1]) });
  await waitUntilIdle();
  expect(toot.getTexts()).toEqual(['Third version', 'Recent']);
});

test('a post that still waits keeps its message and its file', async () => {
  const { post, clock, call, countMediaFiles } = await createEnvironment({ message_days: 1, media_days: 1 });
  await call('accounts.pause', { account: 'toot' });
  await post({ text: 'Waiting', photo: (await createImages(1))[0] });
  clock.advance(2 * DAY);
  expect(await call('prune')).toMatchObject({ messages: 0, files: 0 });
  expect(countMediaFiles()).toBe(1);
});

test('media_days removes an old file, unless a newer message has it too', async () => {
  const { post, clock, call, countMediaFiles, listTexts, retention } = await createEnvironment();
  const [photo, otherPhoto] = await createImages(2);
  const shared = await post({ text: 'Shared', photo });
  await post({ text: 'Old', photo: otherPhoto });
  clock.advance(8 * DAY);
  const repost = { ...shared, message_id: 50, date: Math.floor(clock.now() / 1000) };
  await call('ingest', { updates: [toUpdate(1, 'channel_post', repost)] });

  retention.media_days = 7;
  expect(await call('prune')).toEqual({ messages: 0, updates: 0, files: 1 });
  expect(countMediaFiles()).toBe(1);
  expect(await listTexts()).toHaveLength(3);
});

test('forget erases a chat from every file, and its routes go on', async () => {
  const environment = await createEnvironment();
  const { post, edit, clock, call, toot, findOnDisk, waitUntilIdle } = environment;
  const secret = structuredClone(await post({ text: 'zebrafirst', photo: (await createImages(1))[0] }));
  await edit(secret, { text: 'zebrasecond' });
  expect(await call('forget', { chat: '@news' })).toMatchObject({ erased: false, messages: 1, public_copies: 3 });
  expect(findOnDisk('zebra')).not.toEqual([]);

  clock.advance(5000);
  expect(await call('forget', { chat: '@news', yes: true })).toMatchObject({ erased: true, messages: 1, files: 1 });
  expect(findOnDisk('zebra')).toEqual([]);
  expect(environment.countMediaFiles()).toBe(0);
  expect(await call('publications.list')).toEqual([]);
  expect(await call('updates.list')).toEqual([]);

  const reaction = { ...secret, edit_date: Math.floor(clock.now() / 1000) };
  const updates = [toUpdate(1, 'channel_post', secret), toUpdate(2, 'edited_channel_post', reaction)];
  await call('ingest', { updates, mirror: true });
  await waitUntilIdle();
  await post('Afterwards');
  expect(toot.history).toHaveLength(3);
  expect(toot.getTexts()).toEqual(['zebrasecond', 'Afterwards']);
});

test("forget erases a sender from other people's replies, forwards, mentions and reactions", async () => {
  const { call, findOnDisk, listTexts, clock } = await createEnvironment();
  const date = Math.floor(clock.now() / 1000);
  const chat = { id: -1009, type: 'supergroup', title: 'Group' };
  const user = { id: 7770001, is_bot: false, first_name: 'Zebraname', username: 'zebrauser' };
  const other = { id: 77700012, is_bot: false, first_name: 'Other' };
  const own = { message_id: 1, date, chat, from: user, text: 'zebratext' };
  const createOther = (message_id, fields) => ({ message_id, date, chat, from: other, ...fields });
  const messages = [
    own,
    createOther(2, { text: 'Reply', reply_to_message: own, quote: { text: 'zebratext', position: 0 } }),
    createOther(3, { text: 'zebratext', forward_origin: { type: 'user', date, sender_user: user } }),
    createOther(4, { text: 'Mention', entities: [{ type: 'text_mention', offset: 0, length: 7, user }] }),
    { ...own, chat: { id: user.id, type: 'private', first_name: user.first_name } },
  ];
  const reaction = {
    chat,
    message_id: 2,
    user,
    date,
    old_reaction: [],
    new_reaction: [{ type: 'emoji', emoji: '👍' }],
  };
  const updates = [
    ...messages.map((message, index) => toUpdate(index, 'message', message)),
    toUpdate(8, 'message_reaction', reaction),
    toUpdate(9, 'callback_query', { id: 'a', from: user, chat_instance: 'a', data: 'zebradata' }),
  ];
  await call('ingest', { updates });

  expect(await call('forget', { sender: '@zebrauser', yes: true })).toMatchObject({ messages: 3, updates: 5 });
  for (const text of ['zebra', 'Zebra']) expect(findOnDisk(text)).toEqual([]);
  expect(await listTexts()).toEqual(['Mention', 'Reply']);
  expect(await call('messages.search', { query: 'reply' })).toHaveLength(1);
  expect(await call('chats.list')).toMatchObject([{ chat_id: chat.id, message_count: 2 }]);
});

test("forget erases a chat from another post's quotation, without editing or losing that post", async () => {
  const { post, call, clock, toot, accounts, findOnDisk, waitUntilIdle } = await createEnvironment();
  const chat = { id: -1008, type: 'channel', title: 'Zebratitle', username: 'zebrachat' };
  const origin = { type: 'channel', chat, message_id: 1, date: Math.floor(clock.now() / 1000) };
  const quotation = { external_reply: { origin, chat, message_id: 1 }, quote: { text: 'zebratext', position: 0 } };
  await call('accounts.pause', { account: 'toot' });
  await post({ text: 'Reply', ...quotation });
  expect(accounts[0].getTexts()[0]).toContain('zebratext');

  await call('forget', { chat: chat.id, yes: true });
  for (const text of ['zebra', 'Zebra']) expect(findOnDisk(text)).toEqual([]);
  await call('accounts.resume', { account: 'toot' });
  await waitUntilIdle();
  expect(toot.getTexts()).toEqual(['Reply']);
  expect(accounts.map(({ history }) => history.length)).toEqual([1, 1, 1]);
});

test('forget erases the drafts of unconfirmed writes, and a retraction then needs a confirmation', async () => {
  const { post, call, findOnDisk, openDatabase, getPublication, toot, waitUntilIdle } = await createEnvironment();
  const from = { id: 7770001, is_bot: false, first_name: 'Zebraname' };
  const message = await post({ text: 'zebratext', from });
  const draft = { part: { text: 'zebratext', facets: [], media: [] }, uploads: [], card: { title: 'zebracard' } };
  const attempt = JSON.stringify({ id: 'a', write: { op: 'create', index: 0, draft } });
  const database = openDatabase();
  database
    .prepare("UPDATE social_remote_states SET remote_state = json_set(remote_state, '$.unconfirmedCreates', json(?))")
    .run(`[${attempt}]`);
  database
    .prepare(`INSERT INTO social_late_writes (publication_id, account_id, due_at, late_write)
      SELECT id, account_id, 9e15, ? FROM social_publications`)
    .run(`{"attempt":${attempt},"copy":{"id":"1","url":""}}`);

  await call('forget', { sender: from.id, yes: true });
  for (const text of ['zebra', 'Zebra']) expect(findOnDisk(text)).toEqual([]);
  await call('publications.retract', { ref: getMessageRef(message) });
  await waitUntilIdle();
  expect(toot.getTexts()).toEqual([]);
  expect(await getPublication(message, 'toot')).toMatchObject({
    status: 'held',
    reason: expect.stringContaining('the stored post was erased'),
  });
});

test("the forget command deletes a running worker's cached conversions of that sender only", async () => {
  const { post, directory, listFiles, bird, sandbox } = await createEnvironment();
  const video = sandbox.telegram.addFile(await createClip({ size: '256x32' }));
  const from = { id: 7770001, is_bot: false, first_name: 'Zebraname' };
  await post({ text: 'Forgotten', video, from });
  await post({ text: 'Kept', video: await createClip({ size: '256x40' }) });
  await waitUntil(() => bird.history.length === 2);
  const listConversions = () => listFiles('tmp').filter((path) => path.endsWith('.mp4'));
  expect(listConversions()).toHaveLength(2);

  expect(await runJsonCommand(directory, 'forget', '--sender', `${from.id}`, '--yes')).toMatchObject({ files: 1 });
  expect(listConversions()).toHaveLength(1);
  await post({ text: 'Posted again', video });
  await waitUntil(() => bird.history.length === 3);
  expect(bird.getTimeline()[2].media).toMatchObject([{ kind: 'video' }]);
});

test('the forget command fails while a reader keeps the erased pages, and succeeds when repeated', async () => {
  const { post, directory, channel, openDatabase, findOnDisk } = await createEnvironment();
  await post('zebratext');
  const reader = openDatabase();
  reader.exec('BEGIN; SELECT count(*) FROM tg_messages');
  const args = ['forget', '--chat', `${channel.id}`, '--yes'];
  const { code, stderr } = await runCommand(directory, args);
  expect(code).not.toBe(0);
  expect(stderr).toContain('their bytes remain on disk');

  reader.exec('COMMIT');
  expect(await runJsonCommand(directory, ...args)).toMatchObject({ erased: true });
  expect(findOnDisk('zebra')).toEqual([]);
});

test('forget removes the ended routes of a chat, and keeps the link from a group to its supergroup', async () => {
  const { post, call, channel, openDatabase } = await createEnvironment();
  await post('First');
  const database = openDatabase();
  database.exec('UPDATE social_routes SET ended_at = 1 WHERE account_id = 1');
  await call('forget', { chat: channel.id, yes: true });
  expect(database.prepare('SELECT ended_at FROM social_routes').pluck().all()).toEqual([null, null]);

  const chat = { id: -9, type: 'group', title: 'Zebratitle' };
  const migration = { message_id: 1, date: 1, chat, migrate_to_chat_id: -1009 };
  await call('ingest', { updates: [toUpdate(1, 'message', migration)], mirror: true });
  await call('forget', { chat: chat.id, yes: true });
  expect(database.prepare('SELECT title, migrated_to_chat_id, payload FROM tg_chats').raw().all()).toEqual([
    [null, -1009, '{"id":-9,"type":"group"}'],
  ]);
});

test('forget requires exactly one subject', async () => {
  const { call } = await createEnvironment();
  for (const input of [{}, { chat: 1, sender: 1 }]) await expect(call('forget', input)).rejects.toThrow(/either/);
});
