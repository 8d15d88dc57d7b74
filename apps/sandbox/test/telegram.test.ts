import { expect, test } from 'vitest';
import { Listener } from '../src/core/listener.ts';
import { createImage } from '../src/index.ts';
import { createForm, sendRequest, startTestSandbox } from './fixture.ts';

async function setUp() {
  const { sandbox, clock } = await startTestSandbox();
  const { telegram } = sandbox;
  telegram.settings.throttles = false;
  const callMethod = async (method: string, body: object = {}) =>
    (await sendRequest('POST', `${telegram.url}/bot${telegram.token}/${method}`, body)).body;
  return { telegram, clock, call: callMethod, channel: telegram.addChannel({ username: 'news' }) };
}

test('detects entities in UTF-16 units, but not inside a link or code', async () => {
  const { channel } = await setUp();
  const text = '🎉 #тег @someone https://example.com/#part #code';
  expect(channel.post({ text, entities: [{ type: 'code', offset: 43, length: 5 }] }).entities).toEqual([
    { type: 'hashtag', offset: 3, length: 4 },
    { type: 'mention', offset: 8, length: 8 },
    { type: 'url', offset: 17, length: 25 },
    { type: 'code', offset: 43, length: 5 },
  ]);
});

test('keeps updates until an offset confirms them, and ignores a stale offset after a reset', async () => {
  const { telegram, channel, call: callMethod } = await setUp();
  channel.post('one');
  channel.post('two');
  const [first, second] = (await callMethod('getUpdates')).result;
  expect((await callMethod('getUpdates', { offset: first.update_id + 1 })).result).toEqual([second]);
  telegram.resetUpdateIds(5_000_000);
  channel.post('three');
  expect((await callMethod('getUpdates', { offset: second.update_id + 1 })).result).toMatchObject([
    { update_id: 5_000_000 },
  ]);
});

test('returns one update for a quickly repeated offset', async () => {
  const { telegram, channel, call: callMethod } = await setUp();
  telegram.settings.throttles = true;
  channel.post('one');
  channel.post('two');
  expect((await callMethod('getUpdates')).result).toHaveLength(2);
  expect((await callMethod('getUpdates')).result).toHaveLength(1);
});

test('filters by the last allowed_updates, when an update is queued', async () => {
  const { channel, call: callMethod } = await setUp();
  await callMethod('getUpdates', { allowed_updates: ['edited_channel_post'] });
  channel.edit(channel.post('one'), 'two');
  expect((await callMethod('getUpdates')).result).toMatchObject([{ edited_channel_post: { text: 'two' } }]);
});

test('ends the older poll with a 409, and resolves the newer one with a post', async () => {
  const { telegram, channel, call: callMethod } = await setUp();
  const olderPoll = callMethod('getUpdates', { timeout: 30 });
  await telegram.waitFor(() => telegram.isPolled);
  const newerPoll = callMethod('getUpdates', { timeout: 30 });
  expect(await olderPoll).toMatchObject({ error_code: 409, description: expect.stringContaining('other getUpdates') });
  channel.post('hello');
  expect((await newerPoll).result).toMatchObject([{ channel_post: { text: 'hello' } }]);
});

test('delivers to a webhook in order, retries a rejected update, and rejects polls meanwhile', async () => {
  const { telegram, channel, call: callMethod } = await setUp();
  const received: string[] = [];
  const webhookServer = new Listener(async (request, response) => {
    const update = JSON.parse(Buffer.concat(await request.toArray()).toString());
    received.push(`${request.headers['x-telegram-bot-api-secret-token']} ${update.channel_post.text}`);
    response.writeHead(received.length === 1 ? 500 : 200).end();
  });
  await webhookServer.open();
  channel.post('one');
  await callMethod('setWebhook', { url: webhookServer.url, secret_token: 'key' });
  channel.post('two');
  await telegram.waitFor(() => telegram.pendingUpdateCount === 0);
  await webhookServer.close();
  expect(received).toEqual(['key one', 'key one', 'key two']);
  expect((await callMethod('getUpdates')).description).toContain('webhook is active');
});

test('serves a file, or returns the error for each failure mode', async () => {
  const { telegram, call: callMethod } = await setUp();
  const bytes = Buffer.from('content');
  const getFile = (spec: object) => callMethod('getFile', { file_id: telegram.addFile({ bytes, ...spec }).file_id });
  const path = (await getFile({})).result.file_path;
  expect((await sendRequest('GET', `${telegram.url}/file/bot${telegram.token}/${path}`)).body).toBe('content');
  expect((await sendRequest('GET', `${telegram.url}/file/bot1:wrong/${path}`)).status).toBe(401);
  expect((await getFile({ fileSize: 20_971_521 })).description).toBe('Bad Request: file is too big');
  expect((await getFile({ failure: 'unavailable' })).description).toContain('temporarily unavailable');
  expect((await callMethod('getFile', { file_id: 'unknown' })).description).toBe('Bad Request: invalid file_id');
});

test("queues no update for the bot's own album or an administrator's edit of it", async () => {
  const { telegram, channel, call: callMethod } = await setUp();
  const media = JSON.stringify(['a', 'b'].map((name) => ({ type: 'photo', media: `attach://${name}`, caption: name })));
  const form = createForm({
    chat_id: '@News',
    media,
    a: await createImage(),
    b: await createImage({ width: 50, height: 40 }),
  });
  const [first, second] = (await callMethod('sendMediaGroup', form)).result;
  expect(second).toMatchObject({ media_group_id: first.media_group_id, caption: 'b', photo: [{ width: 50 }] });
  expect(channel.sent).toEqual([first, second]);
  expect(channel.edit(first, 'changed')).toMatchObject({ caption: 'changed', photo: first.photo });
  expect(telegram.pendingUpdateCount).toBe(0);
});

test('edits, forwards and deletes within the limits', async () => {
  const { channel, clock, call: callMethod } = await setUp();
  const target = { chat_id: channel.id, message_id: channel.post('hello').message_id };
  expect((await callMethod('editMessageText', { ...target, text: 'hello' })).description).toContain('not modified');
  expect((await callMethod('editMessageCaption', { ...target, caption: 'a' })).description).toContain('no caption');
  expect((await callMethod('forwardMessage', { ...target, from_chat_id: channel.id })).result).toMatchObject({
    text: 'hello',
    forward_origin: { type: 'channel', message_id: 1 },
  });
  clock.time += 48 * 3_600_000;
  expect((await callMethod('deleteMessage', target)).description).toContain("can't be deleted");
  channel.setMembership('kicked');
  expect((await callMethod('sendMessage', { chat_id: channel.id, text: 'a' })).error_code).toBe(403);
});

test('rejects writes to an upgraded group with the id of its supergroup, and still serves reads', async () => {
  const { telegram, call: callMethod } = await setUp();
  const group = telegram.addBasicGroup();
  const target = { chat_id: group.id, message_id: group.post('hello').message_id };
  const supergroup = telegram.upgradeGroup(group);
  for (const method of ['sendMessage', 'deleteMessage', 'pinChatMessage', 'getChatMemberCount']) {
    expect(await callMethod(method, { ...target, text: 'a' })).toMatchObject({
      error_code: 400,
      parameters: { migrate_to_chat_id: supergroup.id },
    });
  }
  expect((await callMethod('getChat', target)).result).toMatchObject({ id: group.id, type: 'group' });
  expect((await callMethod('getUpdates')).result.slice(1)).toMatchObject([
    { message: { chat: { id: group.id }, migrate_to_chat_id: supergroup.id } },
    { message: { chat: { id: supergroup.id }, message_id: 1, migrate_from_chat_id: group.id } },
  ]);
});

test('rejects clearing a reaction that is not set', async () => {
  const { channel, call: callMethod } = await setUp();
  const target = { chat_id: channel.id, message_id: channel.post('hello').message_id };
  expect((await callMethod('setMessageReaction', target)).description).toBe('Bad Request: REACTION_EMPTY');
});

test('accepts one answerCallbackQuery for a pressed button', async () => {
  const { telegram, call: callMethod } = await setUp();
  const user = telegram.addUser();
  const id = user.pressButton((await callMethod('sendMessage', { chat_id: user.id, text: 'Sure?' })).result, 'yes');
  await callMethod('answerCallbackQuery', { callback_query_id: id, text: 'Done' });
  expect(telegram.callbackAnswers.get(id)?.text).toBe('Done');
  expect((await callMethod('answerCallbackQuery', { callback_query_id: id })).error_code).toBe(400);
});
