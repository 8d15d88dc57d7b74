import { MINUTE } from '@tgmirror/base';
import { describe, expect, test } from 'vitest';
import { listNetworkRequests } from '../support/networks.ts';
import { openReleasedStore } from './fixture.ts';

type ReleasedStore = Awaited<ReturnType<typeof openReleasedStore>>;

const listPublications = (store: ReleasedStore) => store.call('publications.list', { limit: 100 });

/** Opens the store with its unfinished posts disabled, so that any request concerns a finished post. */
async function openWithFinishedPostsOnly(format: string) {
  const store = await openReleasedStore(format);
  store.executeSql("UPDATE social_publications SET status = 'held' WHERE status = 'waiting'");
  store.executeSql('DELETE FROM social_media_groups');
  return store;
}

describe.each(['format-1'])('a store in %s', (format) => {
  test('lists the same publications and messages as the build that wrote it', async () => {
    const store = await openReleasedStore(format);
    const { publications, messages } = store.snapshot.listings;
    // The wording of a reason may change, and a slow host passes a retry time before the listing.
    const expected = publications.map(({ reason, retry_at, ...row }) => ({
      ...row,
      reason: reason && expect.any(String),
    }));

    expect(await listPublications(store)).toMatchObject(expected);
    expect(await store.call('messages.list', { limit: 100 })).toMatchObject(messages);
    expect(await store.call('messages.search', { query: 'harbour' })).toMatchObject([{ message_id: 2 }]);
  });

  test('reconciles its open attempts, and publishes its waiting posts once from the stored media', async () => {
    const store = await openReleasedStore(format);
    for (let round = 0; round < 3; round++) await store.publishAfter(3 * MINUTE);

    const waiting = ['A waiting photo', 'An incomplete album'];
    expect(store.sky.getTexts()).toEqual(['An open attempt', ...waiting]);
    expect(store.toot.getTexts()).toEqual(['An open attempt', ...waiting]);
    expect(store.bird.getTexts()).toEqual(waiting);
    for (const account of store.accounts) {
      const mediaCounts = account.getTimeline().map((post) => post.media.length);
      expect(mediaCounts.slice(-2)).toEqual([1, 2]);
    }
    expect(await store.call('publications.list', { status: 'held' })).toMatchObject([
      { account: 'bird', text: 'An open attempt', cause: 'unknown' },
      { account: 'bird', text: 'Held on X', cause: 'unknown' },
    ]);
  });

  test('causes no request when every post gets a reaction', async () => {
    const store = await openWithFinishedPostsOnly(format);
    const before = await listPublications(store);
    const editDate = Math.ceil(store.snapshot.savedAt / 1000);
    const updates = store.snapshot.messages
      .filter((message) => message.message_id <= 14)
      .map((message, index) => ({ update_id: 9000 + index, edited_channel_post: { ...message, edit_date: editDate } }));
    await store.call('ingest', { updates, mirror: true });
    await store.publishAfter(MINUTE);

    expect(listNetworkRequests(store.sandbox)).toEqual([]);
    expect(await listPublications(store)).toEqual(before);
  });

  test('has the fingerprints that this build computes for its published posts', async () => {
    const store = await openWithFinishedPostsOnly(format);
    const published = await store.call('publications.list', { status: 'published', limit: 100 });
    store.executeSql("UPDATE social_publications SET status = 'waiting', track = 'upkeep' WHERE status = 'published'");
    await store.publishAfter(MINUTE);

    expect(listNetworkRequests(store.sandbox)).toEqual([]);
    expect(await store.call('publications.list', { status: 'published', limit: 100 })).toMatchObject(
      published.map(({ id, urls }) => ({ id, urls })),
    );
  });
});

test('an album that format-1 started on X with four photos in a part is finished in that layout', async () => {
  // The waiting photo becomes an album of six, whose first request X has rejected once.
  const store = await openReleasedStore(
    'format-1',
    `UPDATE social_sources SET post = json_set(post, '$.items', json_array(${Array(6).fill("post -> '$.items[0]'")}))
     WHERE message_id = 14;
     INSERT INTO social_progress (publication_id, progress)
     SELECT id, '{"parts":[],"generation":1}' FROM social_publications WHERE message_id = 14`,
  );
  for (let round = 0; round < 3; round++) await store.publishAfter(3 * MINUTE);
  expect(store.bird.getTimeline().map((post) => post.media.length)).toEqual([4, 2, 2]);
});

test('a reason that format-1 stored names its command once', async () => {
  const store = await openReleasedStore('format-1');
  const [held] = await store.call('publications.list', { status: 'held' });
  expect(held.reason.match(/tgmirror publications resolve/g)).toHaveLength(1);
});

test('a retry that format-1 stored is exempt from max_age_seconds', async () => {
  const retrySql = "UPDATE social_publications SET track = 'upkeep', waiting_since = 1 WHERE message_id = 14";
  const store = await openReleasedStore('format-1', retrySql);
  await store.publishAfter(MINUTE);
  expect(store.toot.getTexts()).toContain('A waiting photo');
});
