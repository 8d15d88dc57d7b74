import { DAY, HOUR, MINUTE } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { listNetworkRequests } from '../support/networks.ts';
import { openReleasedStore } from './fixture.ts';

const FINISHED_ONLY_SQL = `
  UPDATE social_publications SET status = 'held' WHERE status = 'waiting';
  DELETE FROM social_media_groups;`;

const createSentences = (from, to) =>
  Array.from({ length: to - from }, (_, index) => `Sentence number ${from + index} of the long harbour story.`).join(
    ' ',
  );

const ingestEdit = (store, messageId, changes, editIndex = 0) => {
  const message = store.snapshot.messages.find(({ message_id }) => message_id === messageId);
  const edited = { ...message, ...changes, edit_date: Math.ceil(store.snapshot.savedAt / 1000) + editIndex };
  return store.call('ingest', {
    updates: [{ update_id: 9000 + editIndex, edited_channel_post: edited }],
    mirror: true,
  });
};

test('a thread that format-1 half published keeps its breaks, and gets no date', async () => {
  const store = await openReleasedStore('format-1', FINISHED_ONLY_SQL);
  const expected = [createSentences(0, 11), createSentences(11, 21), createSentences(21, 24)];
  // The new fake server gets the first of the three parts on Mastodon, and only that part remains recorded.
  await store.call('mastodon.create_post', { text: expected[0] });
  const [{ id, url }] = store.toot.getTimeline();
  const publication = (await store.call('publications.show', { ref: '@news/2' })).find((row) => row.account === 'toot');
  store.executeSql(`
    UPDATE social_publications SET status = 'waiting', track = 'upkeep' WHERE id = ${publication.id};
    UPDATE social_remote_states
    SET remote_state = json_set(
      json_remove(remote_state, '$.complete', '$.parts[2]', '$.parts[1]'), '$.parts[0].copy', json('${JSON.stringify({ id, url })}'))
    WHERE publication_id = ${publication.id}`);
  const [{ parts }] = await store.call('preview', { ref: '@news/2', account: 'toot' });
  expect(parts.map(({ text }) => text)).toEqual(expected);

  await store.publishAfter(7 * HOUR);
  expect(store.toot.getTexts()).toEqual(expected);
  expect(store.toot.history).toHaveLength(3);
});

test('a repeated update and a backfill of everything cause no request', async () => {
  const store = await openReleasedStore('format-1', FINISHED_ONLY_SQL);
  const published = store.snapshot.messages.filter(({ message_id }) => message_id <= 8);
  const updates = published.map((message, index) => ({ update_id: 9000 + index, channel_post: message }));
  await store.call('ingest', { updates, mirror: true });
  await store.call('backfill', { chat: '@news', to_id: 9, yes: true });
  await store.publishAfter(7 * HOUR);
  expect(listNetworkRequests(store.sandbox)).toEqual([]);
});

test('a reaction to a pruned post that format-1 published is not an edit', async () => {
  const store = await openReleasedStore('format-1', FINISHED_ONLY_SQL);
  const messageIds = [1, 2, 3, 4, 5, 6, 7, 8];
  const getRevisions = async () => (await store.call('publications.list', { limit: 100 })).map((row) => row.revision);
  const revisions = await getRevisions();
  store.clock.advance(2 * DAY);
  store.runtime.config.retention.message_days = 1;
  expect((await store.call('prune')).messages).toBeGreaterThanOrEqual(messageIds.length - 2);

  for (const messageId of messageIds) {
    const entities = messageId === 2 && { entities: [{ type: 'blockquote', offset: 0, length: 44 }] };
    await ingestEdit(store, messageId, { ...entities }, messageId);
  }
  await store.publishAfter(MINUTE);
  expect(await getRevisions()).toEqual(revisions);
  expect(revisions).toContain(1);
  expect(listNetworkRequests(store.sandbox)).toEqual([]);
});

test('a quotation that format-1 did not record is not an edit, but new words are', async () => {
  const store = await openReleasedStore('format-1', FINISHED_ONLY_SQL);
  const entities = [{ type: 'blockquote', offset: 0, length: 44 }];
  await ingestEdit(store, 2, { entities });
  store.executeSql("UPDATE social_publications SET status = 'waiting', track = 'upkeep' WHERE message_id = 2");
  await store.publishAfter(MINUTE);
  expect(listNetworkRequests(store.sandbox)).toEqual([]);

  await ingestEdit(store, 2, { entities, text: `${createSentences(0, 24)} More.` }, 1);
  const [{ parts }] = await store.call('preview', { ref: '@news/2', account: 'toot' });
  expect(parts.map(({ text }) => text)).toEqual([
    `“${createSentences(0, 1)}” ${createSentences(1, 11)}`,
    createSentences(11, 21),
    `${createSentences(21, 24)} More.`,
  ]);
});
