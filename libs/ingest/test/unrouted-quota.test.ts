import { expect, test } from 'vitest';
import { createIngestFixture } from './support/fixture.ts';
import { createChannel, createPhoto, createPost, UNROUTED_CHAT } from './support/updates.ts';

const MB = 2 ** 20;
const createStrangerPost = (id: number, fields: object) =>
  createPost(id, { chat: createChannel(UNROUTED_CHAT), ...fields });
const createLongText = (id: number) => Array.from({ length: 400 }, (_, index) => `w${id}x${index}`).join(' ');

test('concurrent downloads do not exceed the quota, and routed chats are exempt', async () => {
  const fixture = await createIngestFixture({ unrouted_quota_mb: 2.5 });
  const posts = [1, 2, 3, 4, 5].map((id) => createStrangerPost(id, createPhoto(`stranger${id}`, MB)));
  await fixture.accept(...posts, createPost(6, createPhoto('routed', 5 * MB)));

  expect(fixture.files.requestedKeys).toEqual(['stranger1', 'routed', 'stranger2']);
  expect(fixture.queryRows("SELECT count(*) FROM tg_message_media WHERE omission LIKE '%unrouted_quota_mb'")).toEqual([
    [3],
  ]);
});

test("strangers' text stops at the quota, within the real size of the database, and routed chats go on", async () => {
  const fixture = await createIngestFixture({ unrouted_quota_mb: 2 });
  const getDatabaseBytes = () =>
    fixture.queryRows('SELECT page_count * page_size FROM pragma_page_count, pragma_page_size')[0][0];
  const emptyBytes = getDatabaseBytes();
  const posts = Array.from({ length: 600 }, (_, index) =>
    createStrangerPost(index + 1, { text: createLongText(index) }),
  );
  const { stored, dropped } = await fixture.accept(...posts);

  expect(stored).toBeGreaterThan(50);
  expect(stored + dropped).toBe(600);
  expect(getDatabaseBytes() - emptyBytes).toBeLessThan(2 * MB);
  expect(fixture.store.telegram.usage.get().droppedCount).toBe(dropped);
  expect(await fixture.accept(posts[0], createPost(1000, { text: createLongText(0) }))).toEqual({
    stored: 1,
    repeated: 1,
    parked: 0,
    dropped: 0,
  });
});

test('a dropped update leaves the inbox', async () => {
  const fixture = await createIngestFixture();
  fixture.config.telegram.record = 'routed';
  await fixture.enqueue(createStrangerPost(1, createPhoto('stranger')), createPost(2, { text: 'Routed' }));

  expect(await fixture.ingester.drain()).toBe(2);
  expect(fixture.files.requestedKeys).toEqual([]);
  expect(fixture.queryRows('SELECT count(*) FROM tg_inbox')).toEqual([[0]]);
  expect(fixture.queryRows('SELECT text FROM tg_messages')).toEqual([['Routed']]);
  expect(fixture.queryRows('SELECT count(*) FROM tg_chats')).toEqual([[1]]);
});

test('an archive that the operator loads is not limited', async () => {
  const fixture = await createIngestFixture();
  fixture.config.telegram.record = 'routed';
  const counts = await fixture.ingester.accept([createStrangerPost(1, { text: 'Archive' })], { source: 'ingest' });
  expect(counts).toMatchObject({ stored: 1 });
});
