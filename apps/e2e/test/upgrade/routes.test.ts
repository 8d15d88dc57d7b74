import { MINUTE } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { openMirror } from '../support/mirror.ts';
import { ingestMessages } from '../support/updates.ts';
import { openReleasedStore } from './fixture.ts';

/** Opens the closed `store` with its current configuration, and reconciles and publishes its unfinished posts. */
async function reopenAndPublish(store) {
  const { runtime } = await openMirror(store, { clock: store.clock });
  for (let round = 0; round < 3; round++) {
    store.clock.advance(3 * MINUTE);
    await runtime.catchUp();
  }
}

test("format-1's chat id for a username is kept after another chat has taken that name", async () => {
  const store = await openReleasedStore('format-1');
  store.channel.username = 'renamed';
  const stranger = store.sandbox.telegram.addChannel({ username: 'news' });
  await ingestMessages(store, stranger.post('From a stranger'), store.channel.post({ text: 'Ours', message_id: 99 }));
  for (let round = 0; round < 3; round++) await store.publishAfter(3 * MINUTE);
  expect(store.toot.getTexts()).toContain('Ours');
  expect(store.toot.getTexts()).not.toContain('From a stranger');
});

test('a retraction that format-1 stored covers an account that is added later', async () => {
  const store = await openReleasedStore('format-1', 'DELETE FROM social_media_groups');
  await store.close();
  const added = store.sandbox.mastodon.addAccount('added');
  store.config.accounts.added = added.config;
  store.config.routes[0].to.push('added');
  const { call, runtime } = await openMirror(store, { clock: store.clock });
  await call('backfill', { chat: store.channel.id, account: 'added', from_id: 9, to_id: 10, yes: true });
  await runtime.catchUp();
  expect(added.getTexts()).toEqual(['No typo in the text']);
});

test.each([
  ['a removed route is skipped', '', false],
  ['no route is published', 'DELETE FROM social_routes', true],
])('a waiting post of format-1 with %s', async (_, setUpSql, isPublished) => {
  const store = await openReleasedStore('format-1', setUpSql);
  await store.close();
  store.config.routes = [];
  await reopenAndPublish(store);
  expect(store.toot.getTexts().includes('A waiting photo')).toBe(isPublished);
});

test("format-1's waiting post in a forum gets its topic", async () => {
  const store = await openReleasedStore(
    'format-1',
    `UPDATE tg_chats SET payload = json_set(payload, '$.is_forum', json('true'));
     UPDATE tg_messages SET payload = json_set(payload, '$.is_topic_message', json('true'), '$.message_thread_id', 7)
     WHERE message_id = 14;
     DELETE FROM social_media_groups`,
  );
  await store.close();
  store.config.routes[0].from = 'https://t.me/news/7';
  await reopenAndPublish(store);
  expect(store.toot.getTexts()).toEqual(['A waiting photo']);
});
