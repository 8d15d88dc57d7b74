import type { Update } from '@tgmirror/telegram';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { parseUpdate } from '../src/index.ts';
import { createIngestFixture } from './support/fixture.ts';
import { CHAT, createChannel, createPhoto, createPost, DATE, UNROUTED_CHAT } from './support/updates.ts';

const bold = [{ type: 'bold', offset: 0, length: 2 }];
const createBareMessage = (fields: object): Update =>
  parseUpdate({ message_id: 1, chat: createChannel(), date: DATE, ...fields });

test('the newest version wins in any order, with its entities, media and search terms', async () => {
  const { accept, store, queryRows } = await createIngestFixture({ storage_mode: 'skip' });
  let id = 0;
  const order = fc.shuffledSubarray([0, 1, 2, 3, 0, 1, 2, 3], { minLength: 8 });
  const property = fc.asyncProperty(order, fc.boolean(), async (indexes, isOneBatch) => {
    id += 1;
    const versions = [
      createPost(id, { caption: 'stale original', ...createPhoto('old') }, 900),
      createPost(id, { caption: 'stale edit', edit_date: DATE }, 901),
      createPost(id, { caption: 'stale after the ids restarted', edit_date: DATE + 5 }, 7),
      createPost(
        id,
        { caption: `newest ${id}`, caption_entities: bold, edit_date: DATE + 5, ...createPhoto('new') },
        8,
      ),
    ];
    const updates = indexes.flatMap((index) => versions[index] ?? []);
    for (const batch of isOneBatch ? [updates] : updates.map((update) => [update])) await accept(...batch);
    expect(store.telegram.messages.list({ words: `newest ${id}`, limit: 9 })).toMatchObject([{ messageId: id }]);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
  expect(store.telegram.messages.list({ words: 'stale', limit: 9 })).toEqual([]);
  expect(queryRows('SELECT text, count(*) FROM tg_message_entities GROUP BY 1')).toEqual([['ne', 30]]);
  expect(queryRows('SELECT file_key, count(*) FROM tg_message_media GROUP BY 1')).toEqual([['new', 30]]);
  expect(queryRows('SELECT message_count, (SELECT count(*) FROM tg_updates) FROM tg_chats')).toEqual([[30, 120]]);
});

test('without update ids, edits of one second are ordered by arrival', async () => {
  const { accept, store, getText } = await createIngestFixture();
  const versions: unknown[] = [];
  const edits = [
    createPost(1, { text: 'a', edit_date: DATE }, 50),
    ...['b', 'c'].map((text) => createBareMessage({ text, edit_date: DATE })),
  ];
  for (const edit of edits) {
    await accept(edit);
    versions.push(store.telegram.messages.findVersion(CHAT, 1));
  }
  await accept(createBareMessage({ text: 'original' }), ...edits);
  expect(getText(1)).toBe('c');
  expect([...new Set(versions)].sort()).toEqual(versions);
});

test('an update is stored once whether it comes by poll or by file, and a reused id is not a duplicate', async () => {
  const { enqueue, ingester, plannedRefs } = await createIngestFixture();
  await enqueue(createPost(1, { text: 'a' }, 5));
  await ingester.drain();
  const rewritten = {
    channel_post: { text: 'a', photo: null, date: DATE, chat: createChannel(), message_id: 1 },
    update_id: 5,
  };
  const counts = await ingester.accept([parseUpdate(rewritten), createPost(2, { text: 'b' }, 5)], { source: 'file' });
  expect(counts).toEqual({ stored: 1, repeated: 1, parked: 0, dropped: 0 });
  expect(plannedRefs).toEqual([`${CHAT}/1`]);
});

test('a chat keeps its newest snapshot, whichever updates share a commit', async () => {
  const { accept, queryRows } = await createIngestFixture();
  let [id, date] = [0, DATE];
  const snapshot = fc.record({ title: fc.constantFrom('One', 'Two'), second: fc.nat(4), endsBatch: fc.boolean() });
  const property = fc.asyncProperty(fc.array(snapshot, { minLength: 1 }), async (snapshots) => {
    date += 10;
    const batch: Update[] = [];
    for (const { title, second, endsBatch } of snapshots) {
      batch.push(createPost(++id, { chat: { ...createChannel(), title }, date: date + second }));
      if (endsBatch) await accept(...batch.splice(0));
    }
    await accept(...batch);
    const newest = snapshots.reduce((a, b) => (b.second >= a.second ? b : a));
    expect(queryRows('SELECT title, date, message_count FROM tg_chats')).toEqual([
      [newest.title, date + newest.second, id],
    ]);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a new chat snapshot applies immediately, even if the batch had it earlier with an old date', async () => {
  const { accept, store, planner } = await createIngestFixture();
  const seen: unknown[] = [];
  await accept(createPost(1, { chat: { ...createChannel(), title: 'Old' } }));
  planner.planMessage = () => seen.push(store.telegram.chats.find(CHAT)?.title);
  const chat = { ...createChannel(), title: 'New' };
  await accept(createPost(2, { chat, date: DATE - 9 }), createPost(3, { chat, date: DATE + 9 }));
  expect(seen).toEqual(['Old', 'New']);
});

test('a duplicate update is planned again', async () => {
  const { accept, plannedRefs } = await createIngestFixture();
  await accept(createPost(1), createPost(1));
  expect(plannedRefs).toEqual([`${CHAT}/1`, `${CHAT}/1`]);
});

test('business, guest, ephemeral and inaccessible messages replace nothing and are not planned', async () => {
  const { accept, plannedRefs, store, getText, queryRows } = await createIngestFixture();
  const conflicting = {
    message_id: 1,
    chat: { ...createChannel(), title: 'Other' },
    date: DATE + 9,
    text: 'rival',
    media_group_id: '7',
  };
  const others = [
    { business_message: { ...conflicting, business_connection_id: 'b' } },
    { guest_message: conflicting },
    { message: { ...conflicting, message_id: 0, ephemeral_message_id: 1 } },
    { message: { ...conflicting, message_id: 0, ephemeral_message_id: 2 } },
    { message: { ...conflicting, date: 0 } },
    { callback_query: { id: '9', from: { id: 5 }, message: { ...conflicting, date: 0 }, data: 'x' } },
  ];
  await accept(createPost(1, { text: 'ours' }), ...others.map((other) => parseUpdate({ update_id: 2, ...other })));
  expect(getText(1)).toBe('ours');
  expect(plannedRefs).toEqual([`${CHAT}/1`]);
  expect(store.telegram.chats.find(CHAT)).toMatchObject({ title: 'News' });
  expect(store.telegram.messages.listBySource(CHAT, { mediaGroupId: '7' })).toEqual([]);
  expect(queryRows('SELECT scope FROM tg_messages ORDER BY 1').flat()).toEqual([
    '',
    'business:b',
    'ephemeral:1',
    'ephemeral:2',
    'guest',
  ]);
  expect(queryRows('SELECT id, user_id, message_id, data FROM tg_callbacks')).toEqual([['9', 5, 1, 'x']]);
});

test('unknown kinds and fields are kept', async () => {
  const { accept, store } = await createIngestFixture();
  const unknownUpdate = { update_id: 1, hologram: { depth: 3 } };
  await accept(parseUpdate(unknownUpdate), createPost(2, { aura: 'green' }));
  expect(store.telegram.updates.list({ kind: 'hologram', limit: 9 })).toMatchObject([
    { payload: JSON.stringify(unknownUpdate) },
  ]);
  expect(store.telegram.messages.find(CHAT, 2)).toMatchObject({ aura: 'green' });
});

test('a username resolves to the chat that had it last, whatever the order of arrival', async () => {
  const { accept, store } = await createIngestFixture();
  await accept(
    createPost(1, { chat: { ...createChannel(UNROUTED_CHAT), username: 'News' }, date: DATE + 9 }),
    createPost(1, { chat: { ...createChannel(), username: 'news' } }),
  );
  expect(store.telegram.chats.findIdByUsername('NEWS')).toBe(UNROUTED_CHAT);
});

test('late reactions do not replace newer ones', async () => {
  const { accept, store } = await createIngestFixture();
  const createReaction = (date: number, emoji: string): Update =>
    parseUpdate({
      update_id: 1,
      message_reaction: {
        chat: createChannel(),
        message_id: 1,
        date,
        user: { id: 5 },
        new_reaction: [{ type: 'emoji', emoji }],
      },
    });
  await accept(createReaction(DATE + 1, '🔥'), createReaction(DATE, '👍'));
  expect(store.telegram.reactions.listByMessage(CHAT, 1)).toMatchObject([
    { actorId: 5, reactions: [{ type: { emoji: '🔥' } }] },
  ]);
});

test('albums and ranges are ordered by message id, and exclude messages that the bot deleted', async () => {
  const { accept, store } = await createIngestFixture();
  const { messages } = store.telegram;
  await accept(
    ...[4, 2, 3, 1].map((id) => createPost(id, { date: DATE + id, media_group_id: id < 4 ? 'g' : undefined })),
  );
  await store.write(({ telegram }) => telegram.messages.markDeleted(CHAT, 3));
  const toIds = (found: { message_id: number }[]): number[] => found.map((message) => message.message_id);
  expect(toIds(messages.listBySource(CHAT, { mediaGroupId: 'g' }))).toEqual([1, 2]);
  expect(toIds(messages.listRange(CHAT, { since: DATE + 2, until: DATE + 4, limit: 9 }))).toEqual([2, 4]);
  expect(toIds(messages.listRange(CHAT, { fromId: 1, toId: 2, limit: 9 }))).toEqual([1, 2]);
});

test('the planner receives the version only of a message that was just stored and is not deleted', async () => {
  const { accept, store, planner } = await createIngestFixture();
  const planMessage = vi.spyOn(planner, 'planMessage');
  const edit = createPost(1, { text: 'b', edit_date: DATE + 5 }, 3);
  await accept(createPost(1, { text: 'a' }), edit, edit, createPost(1, { text: 'older', edit_date: DATE + 1 }, 2));
  const editVersion = store.telegram.messages.findVersion(CHAT, 1);
  await store.write(({ telegram }) => telegram.messages.markDeleted(CHAT, 1));
  await accept(createPost(1, { text: 'c', edit_date: DATE + 9 }, 4));
  expect(planMessage.mock.calls.map(([, call]) => call.projectedVersion)).toEqual([
    expect.stringMatching(/^live\./),
    editVersion,
    ...Array(3).fill(undefined),
  ]);
});

test("a message's payload is its own JSON, whatever the other fields of its update", async () => {
  const { accept, queryRows } = await createIngestFixture();
  const messages = [1, 2, 3, 4].map((id) => createPost(id, { text: `"}${id}` }).channel_post);
  await accept(
    { update_id: 1, channel_post: messages[0] },
    { channel_post: messages[1], update_id: 2 },
    { update_id: 3, channel_post: messages[2], future_field: {} },
    parseUpdate(messages[3]),
  );
  expect(queryRows('SELECT payload FROM tg_messages').flat()).toEqual(messages.map((item) => JSON.stringify(item)));
});

test("a user's newest snapshot is stored with its latest date, in any order within a batch", async () => {
  const { accept, queryRows } = await createIngestFixture();
  const names = ['Old', 'Old', 'Renamed', 'Old', 'New', 'New'];
  let userId = 0;
  const property = fc.asyncProperty(fc.shuffledSubarray([0, 1, 2, 3, 4, 5], { minLength: 6 }), async (indexes) => {
    userId += 1;
    const createMessage = (index) =>
      createPost(userId * 10 + index, { date: DATE + index, from: { id: userId, first_name: names[index] } });
    await accept(...indexes.map(createMessage));
    expect(queryRows(`SELECT name, date FROM tg_users WHERE id = ${userId}`)).toEqual([['New', DATE + 5]]);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});
