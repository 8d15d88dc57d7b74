import { HOUR } from '@tgmirror/base';
import { REPEATABLE, StoreUnavailableError } from '@tgmirror/store';
import { expect, test, vi } from 'vitest';
import { MAX_ROUTED_PER_COMMIT } from '../src/drain-pacing.ts';
import { Ingester } from '../src/index.ts';
import { DOWNLOAD_WAIT_TIMEOUT_MS } from '../src/media/downloads.ts';
import { createIngestFixture } from './support/fixture.ts';
import { CHAT, createChannel, createPhoto, createPost, UNROUTED_CHAT } from './support/updates.ts';

const createPosts = (from: number, count: number) =>
  Array.from({ length: count }, (_, index) => createPost(from + index));

test('a single update costs one write, including the lease', async () => {
  const { enqueue, ingester, store } = await createIngestFixture();
  await enqueue(createPost(1));
  const write = vi.spyOn(store, 'write');
  expect(await ingester.drain()).toBe(1);
  expect(await ingester.drain()).toBe(0);
  expect(write).toHaveBeenCalledTimes(1);
  expect(store.leases.getState('ingest')).toBe('free');
});

test('a backlog of routed updates is committed in short transactions, and an unrouted one in long ones', async () => {
  const { enqueue, ingester, store } = await createIngestFixture();
  const posts = createPosts(1, 5 * MAX_ROUTED_PER_COMMIT);
  const write = vi.spyOn(store, 'write');
  async function countDrainWrites(updates) {
    await enqueue(...updates);
    write.mockClear();
    expect(await ingester.drain()).toBe(updates.length);
    return write.mock.calls.length;
  }
  expect(await countDrainWrites(posts)).toBe(5);
  const chat = createChannel(UNROUTED_CHAT);
  expect(await countDrainWrites(posts.map((_, index) => createPost(1000 + index, { chat })))).toBe(1);
});

test('a stalled download blocks its own chat, in order, and no other', async () => {
  const { enqueue, ingester, plannedRefs, files, store } = await createIngestFixture();
  await enqueue(
    createPost(1, { ...createPhoto('slow'), media_group_id: 'g' }),
    createPost(2, createPhoto('quick')),
    ...createPosts(3, 2000),
  );
  const draining = ingester.drain();
  await ingester.waitUntilProcessed(
    await enqueue(createPost(1, { chat: createChannel(UNROUTED_CHAT), ...createPhoto('other') })),
  );
  expect(plannedRefs).toEqual([`${UNROUTED_CHAT}/1`]);
  expect(files.requestedKeys).toEqual(['slow', 'quick', 'other']);
  expect(store.telegram.inbox.hasAlbumPart(CHAT, 'g')).toBe(true);
  files.finish();
  expect(await draining).toBe(2003);
  expect(plannedRefs.slice(1)).toEqual(Array.from({ length: 2002 }, (_, index) => `${CHAT}/${index + 1}`));
});

test('downloads run concurrently, up to a limit', async () => {
  const { enqueue, ingester, files, listMediaFiles } = await createIngestFixture();
  await enqueue(...Array.from({ length: 30 }, (_, index) => createPost(index + 1, createPhoto(`slow${index}`))));
  const draining = ingester.drain();
  await vi.waitUntil(() => files.requestedKeys.length > 0);
  expect(files.requestedKeys).toHaveLength(10);
  files.finish();
  await draining;
  expect(listMediaFiles()).toHaveLength(30);
});

test('a download blocks its chat only until the timeout', async () => {
  const { enqueue, ingester, state, queryRows } = await createIngestFixture();
  await enqueue(createPost(1, createPhoto('slow')), createPost(2));
  const draining = ingester.drain();
  state.clockOffsetMs += DOWNLOAD_WAIT_TIMEOUT_MS;
  expect(await draining).toBe(2);
  expect(queryRows('SELECT omission FROM tg_message_media')).toEqual([['the download took over 15 s']]);
});

test('one drain runs at a time, and it processes the rows that triggered a concurrent call', async () => {
  const fixture = await createIngestFixture();
  const { enqueue, ingester, files } = fixture;
  await enqueue(createPost(1, createPhoto('slow')));
  const draining = ingester.drain();
  await enqueue(createPost(2));
  expect(await new Ingester({ ...fixture, owner: 'b' }).drain()).toBe(0);
  expect(await ingester.drain()).toBe(0);
  files.finish();
  expect(await draining).toBe(2);
});

test('a row that is added by the commit that ends a drain is not lost', async () => {
  const { enqueue, ingester } = await createIngestFixture();
  await enqueue(createPost(1));
  const counts = await Promise.all([ingester.drain(), enqueue(createPost(2)).then(() => ingester.drain())]);
  expect(counts[0] + counts[1]).toBe(2);
});

test('a drain whose lease another process has claimed commits nothing more', async () => {
  const { enqueue, ingester, files, store, state, plannedRefs } = await createIngestFixture();
  await enqueue(createPost(1, createPhoto('slow')));
  const draining = ingester.drain();
  await store.write(({ leases }) => {
    state.clockOffsetMs += HOUR;
    leases.claim('ingest', 'b', HOUR);
  });
  files.finish();
  expect(await draining).toBe(0);
  expect(plannedRefs).toEqual([]);
  expect(store.telegram.inbox.getCounts().waiting).toBe(1);
});

test('an aborted drain frees the lease and leaves the rest waiting', async () => {
  const { enqueue, ingester, store } = await createIngestFixture();
  await enqueue(createPost(1), createPost(2, createPhoto('slow')));
  const controller = new AbortController();
  const draining = ingester.drain(controller.signal);
  controller.abort();
  expect(await draining).toBe(1);
  expect(store.leases.getState('ingest')).toBe('free');
  expect(store.telegram.inbox.hasWaiting()).toBe(true);
});

test('an update that cannot be projected is parked once with its error, and blocks nothing', async () => {
  const { enqueue, ingester, store, plannedRefs, getText } = await createIngestFixture();
  const poison = createPost(2, { text: 'poison' });
  await ingester.waitUntilProcessed(
    await enqueue(createPost(1), poison, createPost(3, { entities: 'none' }), createPost(4), poison),
  );
  expect(plannedRefs).toEqual([`${CHAT}/1`, `${CHAT}/4`]);
  expect(getText(2)).toBeUndefined();
  expect(store.telegram.inbox.listParked({ limit: 9 }).map(({ error }) => error)).toEqual([
    'poisoned',
    expect.stringContaining('channel_post.entities'),
  ]);
  expect(store.telegram.inbox.hasWaiting()).toBe(false);
});

test('a full database parks nothing, and leaves the update waiting', async () => {
  const { enqueue, ingester, store } = await createIngestFixture();
  await enqueue(createPost(1, { text: 'long '.repeat(50_000) }));
  store.db.sqlite.pragma('max_page_count = 1');
  await expect(ingester.drain()).rejects.toBeInstanceOf(StoreUnavailableError);
  expect(store.telegram.inbox.getCounts()).toEqual({ waiting: 1, parked: 0 });
  store.db.sqlite.pragma('max_page_count = 100000');
  expect(await ingester.drain()).toBe(1);
});

test('each chat starts its next download before any chat starts a later one', async () => {
  const { enqueue, ingester, files } = await createIngestFixture();
  const chats = [0, 1, 2].map((index) => createChannel(CHAT - 10 - index));
  await enqueue(
    ...chats.flatMap((chat, chatIndex) =>
      [1, 2].map((id) => createPost(id, { chat, ...createPhoto(`slow${chatIndex}.${id}`) })),
    ),
  );
  const draining = ingester.drain();
  await vi.waitUntil(() => files.requestedKeys.length === 6);
  expect(files.requestedKeys).toEqual(['slow0.1', 'slow1.1', 'slow2.1', 'slow0.2', 'slow1.2', 'slow2.2']);
  files.finish();
  await draining;
});

test.each([
  { chatId: CHAT, writeCount: 3 },
  { chatId: UNROUTED_CHAT, writeCount: 1 },
])('100 updates of chat $chatId take $writeCount writes', async ({ chatId, writeCount }) => {
  const { enqueue, ingester, store } = await createIngestFixture();
  await enqueue(...Array.from({ length: 100 }, (_, index) => createPost(index + 1, { chat: createChannel(chatId) })));
  const write = vi.spyOn(store, 'write');
  expect(await ingester.drain()).toBe(100);
  expect(write).toHaveBeenCalledTimes(writeCount);
});

test.each([
  { kind: 'a text', updates: createPosts(1, 1), projectedCount: 1 },
  { kind: 'a text after a photo', updates: [createPost(1, createPhoto('a')), createPost(2)], projectedCount: 0 },
  { kind: 'a text that fails', updates: [createPost(1), createPost(2, { text: 'poison' })], projectedCount: 0 },
  { kind: 'a burst', updates: createPosts(1, 11), projectedCount: 0 },
])('the commit that receives $kind projects $projectedCount updates', async ({ updates, projectedCount }) => {
  const { ingester, store, plannedRefs } = await createIngestFixture();
  await store.write(({ telegram }) => {
    telegram.inbox.add(updates, { source: 'poll', mirror: { via: 'poll' } });
    ingester.projectInSameCommit();
  }, REPEATABLE);
  expect(plannedRefs).toHaveLength(projectedCount);
  expect(await ingester.drain()).toBe(updates.length - projectedCount);
});
