import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MINUTE } from '@tgmirror/base';
import { catchUp } from '@tgmirror/operations';
import { createVideo, OffsetClock } from '@tgmirror/sandbox';
import { expect, test } from 'vitest';
import { createOnboardingEnvironment, toInputLines } from '../onboarding/fixture.ts';
import { runCommand, startCommand, waitUntilReady } from '../support/command.ts';
import { createEntity, createImages, generateWords } from '../support/content.ts';
import { openMirror } from '../support/mirror.ts';
import { getMediaBytes, getWriteTypes, listNetworkRequests, listRequests } from '../support/networks.ts';
import { createTestEnvironment } from '../support/test-environment.ts';
import { getMessageRef, ingestMessages } from '../support/updates.ts';
import { waitUntil } from '../support/wait.ts';

const photos = await createImages(3);

/** Routes the test channel to the webhook `room` too. */
async function createDiscordEnvironment({ route = {} } = {}) {
  const clock = new OffsetClock();
  const environment = await createTestEnvironment({ clock, route });
  const { sandbox, config } = environment;
  const room = sandbox.discord.addAccount('room');
  config.accounts.room = room.config;
  config.routes[0].to.push('room');
  environment.saveConfig();
  const mirror = await openMirror(environment, { clock });
  async function publish(...messages) {
    await ingestMessages(mirror, ...messages);
    await catchUp(mirror.runtime);
    return messages[0];
  }
  const toSelector = (message) => ({ ref: getMessageRef(message), account: 'room' });
  const getPublication = async (message) =>
    (await mirror.call('publications.show', { ref: getMessageRef(message) })).find(({ account }) => account === 'room');
  return { ...environment, ...mirror, clock, room, server: sandbox.discord, publish, toSelector, getPublication };
}

test.each(['auto', 'reply'])('with edits: %s, a change of formatting reaches only Discord', async (edits) => {
  const { sandbox, channel, room, publish, call, clock, runtime } = await createDiscordEnvironment({
    route: { edits },
  });
  const text = 'The bridge is open';
  const message = await publish(channel.post(text));
  clock.advance(120 * MINUTE);
  await catchUp(runtime);
  const requestCount = listNetworkRequests(sandbox).length;

  await publish(channel.edit(message, { text, entities: [createEntity(text, 'open', { type: 'bold' })] }));
  expect(room.getContents().at(-1)).toContain('The bridge is **open**');
  expect(getWriteTypes(room)).toEqual(['create', edits === 'auto' ? 'edit' : 'create']);
  expect(listNetworkRequests(sandbox)).toHaveLength(requestCount);
  const rows = await call('publications.list');
  expect(rows.map(({ status }) => status)).toEqual(Array(4).fill('published'));
});

test('publishes a long post as consecutive messages, shortens it on an edit, and retracts it', async () => {
  const { channel, room, publish, call, runtime, toSelector } = await createDiscordEnvironment({ route: { to: [] } });
  const text = generateWords('word', 520);
  const message = await publish(channel.post(text));
  expect([room.messages.size, room.getTexts().join(' ')]).toEqual([3, text]);
  await publish(channel.edit(message, 'Short'));
  expect(room.getTexts()).toEqual(['Short']);
  await call('publications.retract', toSelector(message));
  await catchUp(runtime);
  expect(room.getTexts()).toEqual([]);
});

test('sends an album in one request, and on an edit only the file that changed', async () => {
  const { channel, room, server, publish, directory } = await createDiscordEnvironment({ route: { to: [] } });
  const album = channel.postAlbum([
    { photo: photos[0], text: 'Hills' },
    { video: createVideo(), has_media_spoiler: true },
  ]);
  await publish(...album);
  const [{ attachments }] = room.messages.values();
  expect(attachments).toMatchObject([
    { filename: 'image-1.jpg', isSpoiler: false },
    { filename: 'video-2.mp4', isSpoiler: true },
  ]);

  await publish(channel.edit(album[0], { photo: photos[1] }));
  await publish(channel.edit(album[0], 'Valleys'));
  expect(getMediaBytes(room)).toEqual([[photos[1], attachments[1].file.bytes]]);
  expect(
    listRequests(server, 'edit').map(({ body }) => Object.keys(body).filter((key) => key.startsWith('files'))),
  ).toEqual([['files[0]'], []]);
  await waitUntil(() => !readdirSync(directory, { recursive: true }).some((path) => /transfers-[^/]+\/./.test(path)));
});

test('attaches a document under its name, and replaces it when only the file changes', async () => {
  const { channel, room, toot, publish } = await createDiscordEnvironment();
  const createDocument = (text: string) => ({
    bytes: Buffer.from(text),
    fileName: 'Отчёт "1".pdf',
    mimeType: 'application/pdf',
  });
  const message = await publish(channel.post({ text: 'Report', document: createDocument('first') }));
  await publish(channel.edit(message, { document: createDocument('second') }));
  expect([...room.messages.values()]).toMatchObject([
    { content: 'Report', attachments: [{ filename: 'Отчёт _1_.pdf', file: { bytes: Buffer.from('second') } }] },
  ]);
  expect(getWriteTypes(toot)).toEqual(['create']);
});

test('holds a post whose outcome is unknown, and sends its photo again only when the operator says so', async () => {
  const environment = await createDiscordEnvironment({ route: { to: [] } });
  const { channel, room, server, publish, call, clock, runtime, toSelector, getPublication } = environment;
  server.faults.once({ operation: 'create' }, { kind: 'reset' });
  const message = await publish(channel.post({ text: 'Hills', photo: photos[0] }));
  clock.advance(10 * MINUTE);
  await catchUp(runtime);
  expect(await getPublication(message)).toMatchObject({
    status: 'held',
    reason: expect.stringContaining('check the channel'),
  });
  expect(listRequests(server, 'create')).toHaveLength(1);

  await call('publications.resolve', { ...toSelector(message), resend: true });
  await catchUp(runtime);
  expect(getMediaBytes(room)).toEqual([[photos[0]]]);
});

test('links a held post to its message, and edits that message afterwards', async () => {
  const environment = await createDiscordEnvironment({ route: { to: [] } });
  const { channel, room, server, publish, call, clock, runtime, toSelector } = environment;
  server.faults.once({ operation: 'create' }, { kind: 'lose-response' });
  const message = await publish(channel.post({ text: 'a_b', photo: photos[0] }));
  await call('publications.resolve', { ...toSelector(message), url: [room.getTimeline()[0].url] });
  await publish(channel.edit(message, 'c_d'));
  clock.advance(MINUTE);
  await catchUp(runtime);
  expect([room.getTexts(), getMediaBytes(room)]).toEqual([['c_d'], [[photos[0]]]]);
});

test('publishes a burst in order without a 429', async () => {
  const { channel, room, server, publish } = await createDiscordEnvironment({ route: { to: [] } });
  server.setQuota(room, 'create', 2, 100);
  const texts = [...'abcdefg'];
  await publish(...texts.map((text) => channel.post(text)));
  expect(room.getTexts()).toEqual(texts);
  expect(listRequests(server, 'create')).toHaveLength(texts.length);
});

test('passes formatting through a transform', async () => {
  const { sandbox, channel, directory, config, saveConfig } = await createTestEnvironment();
  const room = sandbox.discord.addAccount('room');
  const plugin = `export default (api) => api.registerTransform('sign', ({ text }) => ({ text: 'News: ' + text }));`;
  writeFileSync(join(directory, 'plugin.mjs'), plugin);
  const routes = [{ from: channel.id, to: ['room'], transforms: ['sign'] }];
  Object.assign(config, { plugins: ['./plugin.mjs'], accounts: { room: room.config }, routes });
  saveConfig();
  await waitUntilReady(startCommand(directory, ['run']));
  const text = 'Bridge open\nFinally';
  const entities = [
    createEntity(text, 'open', { type: 'bold' }),
    createEntity(text, 'Finally', { type: 'blockquote' }),
  ];
  channel.post({ text, entities });
  await sandbox.waitFor(() => room.messages.size > 0);
  expect(room.getContents()).toEqual(['News: Bridge **open**\n> Finally']);
});

test('`init` keeps the URL in .env, and no command prints its token', async () => {
  const { sandbox, channel, directory, inputs, runInit, readFile } = await createOnboardingEnvironment();
  const room = sandbox.discord.addAccount('room');
  channel.post('Hello');
  const results = [await runInit(toInputLines(inputs.bot, '@news', 'discord', room.config.webhook_url, inputs.end))];
  expect(readFile('.env')).toContain(room.config.webhook_url);
  expect(readFile('tgmirror.yaml')).toContain('DISCORD_WEBHOOK_URL');
  results.push(await runCommand(directory, ['doctor']));
  expect(results[1].stdout).toContain('@room on Discord');

  room.revoke();
  results.push(await runCommand(directory, ['doctor']));
  expect(results[2].stdout).toContain('Unknown Webhook');
  writeFileSync(join(directory, '.env'), readFileSync(join(directory, '.env'), 'utf8').replace('/webhooks/', '/'));
  results.push(await runCommand(directory, ['doctor']));
  expect(JSON.stringify(results[3])).toContain('Copy Webhook URL');
  expect(JSON.stringify(results)).not.toContain(room.token);
});
