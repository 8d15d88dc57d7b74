import { HOUR } from '@tgmirror/base';
import { createImage } from '@tgmirror/sandbox';
import { describe, expect, it } from 'vitest';
import { callOperation } from '../src/call.ts';
import { createBotFixture } from './support/bot.ts';

const toFileInput = (name: string, bytes: Buffer) => ({ name, base64: bytes.toString('base64') });
const photo = toFileInput('hills.jpg', await createImage());
const notes = toFileInput('notes.txt', Buffer.from('notes'));
const narrowPhoto = toFileInput('narrow.jpg', await createImage({ width: 420, height: 20 }));
const chat = '@News';

describe('send', () => {
  it("projects and mirrors the bot's own message from the response", async () => {
    const { context, channel, listTexts, mirrorEvents, listCalls } = await createBotFixture();
    expect(await callOperation(context, 'send', { chat, text: '\ufeff<b>one</b>\r\ntwo\r\n' })).toEqual({
      ref: `${channel.id}/1`,
      message_ids: [1],
      link: 'https://t.me/news/1',
      warning: null,
    });
    expect(listTexts()).toEqual(['<b>one</b>\ntwo']);
    expect(mirrorEvents).toEqual(['offer 1 via feed']);
    await callOperation(context, 'reply', { ref: 't.me/news/1', text: 'three', quote: 'two' });
    expect(channel.sent[1]?.reply_to_message?.message_id).toBe(1);
    expect(listCalls('sendMessage').map((call) => call.chat_id)).toEqual(['@news', channel.id]);
  });

  it('sends a photo, a document and albums', async () => {
    const { context, channel, telegram, listTexts } = await createBotFixture();
    await callOperation(context, 'send', { chat, photo, text: 'view' });
    await callOperation(context, 'send', { chat, document: notes });
    const fileId = channel.sent[0]?.photo?.at(-1)?.file_id ?? '';
    expect((await callOperation(context, 'send', { chat, album: [photo, fileId], text: 'pair' })).message_ids).toEqual([
      3, 4,
    ]);
    await callOperation(context, 'send', { chat, album: [photo, notes] });
    expect(channel.sent.map((sent) => sent.document?.file_name ?? (sent.photo && 'photo'))).toEqual([
      'photo',
      'notes.txt',
      'photo',
      'photo',
      'hills.jpg',
      'notes.txt',
    ]);
    expect(String(telegram.findFile(channel.sent[1]?.document?.file_id ?? '')?.bytes)).toBe('notes');
    expect(listTexts()).toEqual(['view', undefined, 'pair', undefined, undefined, undefined]);
  });

  it('reports an unknown outcome, and does not repeat the send', async () => {
    const { context, channel, telegram } = await createBotFixture();
    telegram.faults.once({}, { kind: 'lose-response' });
    await expect(callOperation(context, 'send', { chat, text: 'once' })).rejects.toMatchObject({
      code: 'unknown_outcome',
    });
    expect(channel.sent).toHaveLength(1);
  });

  it('succeeds with a warning when the sent message cannot be stored', async () => {
    const { context } = await createBotFixture();
    context.store.db.sqlite.exec(
      "CREATE TEMP TRIGGER broken BEFORE INSERT ON tg_messages BEGIN SELECT RAISE(ABORT, 'disk full'); END",
    );
    expect((await callOperation(context, 'send', { chat, text: 'out' })).warning).toContain('is in Telegram, but');
  });

  it.each([
    ['needs some text', { text: ' \n' }],
    ['allows 4096', { text: 'a'.repeat(4097) }],
    ['allows 1024', { photo, text: 'a'.repeat(1025) }],
    ['10 MB', { photo: toFileInput('big.jpg', Buffer.alloc(10 * 2 ** 20 + 1)) }],
    ['420×20', { photo: narrowPhoto }],
    ['album', { album: [photo] }],
    ['only one', { photo, document: notes }],
    ['not base64', { document: { name: 'a.txt', base64: 'plain text!' } }],
    ['paths are not read', { document: '/srv/notes.txt' }],
    ['paths are not read', { document: 'file:///srv/notes.txt' }],
    ['64 bytes', { text: 'a', buttons: [[{ text: 'b', callback_data: 'я'.repeat(33) }]] }],
  ])('rejects the input without a request: %s', async (expectedMessage, input) => {
    const { context, telegram } = await createBotFixture();
    await expect(callOperation(context, 'send', { chat, ...input })).rejects.toThrow(expectedMessage);
    expect(telegram.requests).toEqual([]);
  });
});

describe('edit', () => {
  it('changes text or caption, keeps buttons, and treats "not modified" as success', async () => {
    const { context, channel, listTexts, mirrorEvents, listCalls } = await createBotFixture();
    const buttons = [[{ text: 'Yes', callback_data: 'y' }]];
    await callOperation(context, 'send', { chat, text: 'old', buttons });
    await callOperation(context, 'send', { chat, photo, text: 'old' });
    for (const text of ['newer', 'newest']) await callOperation(context, 'edit', { ref: '@news/1', text });
    await callOperation(context, 'edit', { ref: '@news/2', text: 'caption' });
    expect(await callOperation(context, 'edit', { ref: '@news/1', text: 'newest' })).toMatchObject({ changed: false });
    expect(listTexts()).toEqual(['newest', 'caption']);
    expect(channel.find(1)?.reply_markup).toEqual({ inline_keyboard: buttons });
    expect(mirrorEvents.slice(2)).toEqual(['edit 1 via feed', 'edit 1 via feed', 'edit 2 via feed']);
    expect(listCalls('editMessageCaption')).toHaveLength(1);
  });

  it('falls back to the caption for a message that is not stored', async () => {
    const { context, channel } = await createBotFixture();
    channel.post({ photo: await createImage(), text: 'old' });
    await callOperation(context, 'edit', { ref: '@news/1', text: 'new' });
    expect(channel.find(1)?.caption).toBe('new');
  });
});

describe('delete', () => {
  it('removes one part or the album, and notifies mirroring', async () => {
    const { context, channel, mirrorEvents } = await createBotFixture();
    await callOperation(context, 'send', { chat, album: [photo, photo, photo] });
    await callOperation(context, 'delete', { ref: '@news/2' });
    expect(channel.listMessages()).toHaveLength(2);
    await callOperation(context, 'delete', { ref: '@news/1', album: true });
    expect(channel.listMessages()).toEqual([]);
    expect(mirrorEvents.slice(3)).toEqual(['deleted 2', 'deleted 1,2,3']);
  });

  it('retracts nothing when Telegram deleted nothing', async () => {
    const { context, channel, clock, mirrorEvents } = await createBotFixture();
    const { ref } = await callOperation(context, 'send', { chat, text: 'stays' });
    channel.delete(1);
    await expect(callOperation(context, 'delete', { ref })).rejects.toMatchObject({ code: 'not_found' });
    clock.advance(49 * HOUR);
    await expect(callOperation(context, 'delete', { ref })).rejects.toMatchObject({ code: 'refused' });
    expect(mirrorEvents).toEqual(['offer 1 via feed']);
  });
});

it('forwards and copies, building the copy from the stored original', async () => {
  const { context, channel, telegram } = await createBotFixture();
  const other = telegram.addChannel({ username: 'other' });
  channel.postAlbum([{ photo: await createImage(), text: 'first' }, { photo: await createImage() }]);
  await callOperation(context, 'poll', {});
  await callOperation(context, 'forward', { ref: '@news/1', to: '@other' });
  expect(await callOperation(context, 'copy', { ref: '@news/1', to: '@other' })).toMatchObject({
    ref: `${other.id}/2`,
    warning: null,
  });
  const [forwarded, copied] = context.store.telegram.messages.listRange(other.id, { limit: 5 });
  expect(forwarded?.forward_origin).toMatchObject({ type: 'channel', message_id: 1 });
  expect(copied).toMatchObject({ chat: other.json, caption: 'first', photo: channel.find(1)?.photo });
  expect(copied?.media_group_id).toBeUndefined();
  await expect(callOperation(context, 'edit', { ref: '@other/1', text: 'no' })).rejects.toThrow('is a forward');

  channel.post('unseen');
  expect((await callOperation(context, 'copy', { ref: '@news/3', to: other.id })).warning).toContain(
    'original is not stored',
  );
});

it('sets and clears a reaction and a pin, and answers a callback query', async () => {
  const { context, channel, telegram } = await createBotFixture();
  const { ref } = await callOperation(context, 'send', { chat, text: 'hello' });
  await callOperation(context, 'react', { ref, emoji: '\u2764\ufe0f' });
  await callOperation(context, 'pin', { ref });
  expect(JSON.stringify(channel.reactions.get(1))).toContain('\u2764');
  expect([...channel.pinned]).toEqual([1]);
  expect(await callOperation(context, 'react', { ref })).toEqual({ ref, emoji: null });
  await callOperation(context, 'pin', { ref, unpin: true });
  expect(channel.pinned.size).toBe(0);
  await expect(callOperation(context, 'react', { ref, emoji: 'yes' })).rejects.toThrow('may react with one of');

  const callback_id = channel.pressButton(1, 'y');
  await callOperation(context, 'answer', { callback_id, text: 'Thanks', alert: true });
  expect(telegram.callbackAnswers.get(callback_id)).toEqual({ text: 'Thanks', showAlert: true });
  await expect(callOperation(context, 'answer', { callback_id })).rejects.toThrow('too old');
});
