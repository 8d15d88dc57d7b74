import { expect, test } from 'vitest';
import { ingestMessages } from '../support/updates.ts';
import { CREATE, createManualEnvironment, RECONCILE_MS } from './fixture.ts';

/** Creates a held post on X. `applyWrite` makes X apply its original request. */
async function createHeldPost() {
  const environment = await createManualEnvironment('bird');
  const applyWrite = environment.deferWrite({ operation: 'create' });
  const message = await environment.post('Hello');
  await environment.advanceClock(RECONCILE_MS);
  const resolve = (choice: object) =>
    environment.call('publications.resolve', { ...environment.toSelector(message), ...choice });
  return { ...environment, message, applyWrite, resolve };
}

test('a held post is linked to a URL, and later edits apply to that remote post', async () => {
  const { bird, message, applyWrite, resolve, edit } = await createHeldPost();
  await applyWrite();
  expect(await resolve({ url: bird.getTimeline()[0]?.url })).toMatchObject([{ status: 'published' }]);
  await edit(message, 'Hello again');
  expect(bird.getTexts()).toEqual(['Hello again']);
});

test('a URL that is linked to another post is rejected', async () => {
  const { bird, post, resolve } = await createHeldPost();
  await post('Other');
  const url = bird.getTimeline()[0]?.url;
  await expect(resolve({ url })).rejects.toMatchObject({
    code: 'conflict',
    message: expect.stringContaining(url.split('/').at(-1)),
  });
});

test('a post held with an unknown outcome is sent again by resolve --resend, and not by retry', async () => {
  const { bird, call, toSelector, message, resolve } = await createHeldPost();
  await expect(call('publications.retry', toSelector(message))).rejects.toMatchObject({
    code: 'conflict',
    message: expect.stringContaining('resolve'),
  });
  expect(await resolve({ resend: true })).toMatchObject([{ status: 'published' }]);
  expect(bird.getTexts()).toEqual(['Hello']);
});

test('a resend reads back once more before it sends', async () => {
  const { applyWrite, resolve, countRequests } = await createHeldPost();
  await applyWrite();
  expect(await resolve({ resend: true })).toMatchObject([{ status: 'published' }]);
  expect(countRequests('create')).toBe(1);
});

test('a rejected resend leaves the post held, since the first request may have caused the rejection', async () => {
  const { bird, applyWrite, resolve } = await createHeldPost();
  bird.settings.timelineLagMs = RECONCILE_MS;
  await applyWrite();
  expect(await resolve({ resend: true })).toMatchObject([{ status: 'held', cause: 'unknown' }]);
  expect(bird.history).toHaveLength(1);
});

test('a dropped post stays dropped, even when it is edited', async () => {
  const { bird, message, resolve, edit, getPublication } = await createHeldPost();
  await resolve({ drop: true });
  await edit(message, 'Hello again');
  expect((await getPublication(message))?.status).toBe('skipped');
  expect(bird.getTexts()).toEqual([]);
});

test('a permanently rejected post blocks no other, and retry sends it again', async () => {
  const { toot, network, post, getPublication, call, toSelector } = await createManualEnvironment('toot');
  network.faults.once({ operation: 'create' }, { kind: 'status', status: 422 });
  const message = await post('First');
  await post('Second');
  expect(await getPublication(message)).toMatchObject({
    status: 'failed',
    cause: 'rejected',
    reason: expect.stringContaining('422'),
  });
  expect(await call('publications.retry', toSelector(message))).toMatchObject([{ status: 'published' }]);
  expect(toot.getTexts()).toEqual(['Second', 'First']);
});

/**
 * Two identical posts are held on Mastodon with one status between them. `original` created the status, but the
 * operator has linked it to `identical`.
 */
async function createMislinkedPosts() {
  const environment = await createManualEnvironment('toot', { chats: ['sport'] });
  const { channel, chats, network, toot, call, toSelector } = environment;
  const [original, identical] = [channel.post('Goal'), chats[0].post('Goal')];
  const applyWrite = environment.deferWrite(CREATE);
  network.faults.once(CREATE, { kind: 'status', status: 502 });
  await ingestMessages(environment, original, identical);
  await environment.publishDue();
  await applyWrite();
  await environment.advanceClock(RECONCILE_MS);
  await call('publications.resolve', { ...toSelector(identical), url: toot.getTimeline()[0]?.url });
  return {
    ...environment,
    original,
    identical,
    resend: () => call('publications.resolve', { ...toSelector(original), resend: true }),
  };
}

test('a resend does not accept the replay of a status that is linked to an identical post', async () => {
  const { toot, original, resend, getPublication } = await createMislinkedPosts();
  await resend();
  expect(toot.getTexts()).toEqual(['Goal', 'Goal']);
  expect(await getPublication(original)).toMatchObject({ status: 'published', urls: [toot.getTimeline()[1]?.url] });
});

test('a resend is published although its first status was retracted with the identical post', async () => {
  const { toot, identical, resend, call, toSelector } = await createMislinkedPosts();
  await call('publications.retract', toSelector(identical));
  expect(await resend()).toMatchObject([{ status: 'published' }]);
  expect(toot.getTexts()).toEqual(['Goal']);
});

test('a replay that finds its status deleted fails, and the reason names publications retry', async () => {
  const { toot, network, original, identical, resend, call, toSelector, advanceClock, getPublication } =
    await createMislinkedPosts();
  await call('publications.retract', toSelector(identical));
  network.faults.once(CREATE, { kind: 'status', status: 502 });
  await resend();
  await advanceClock(RECONCILE_MS);
  expect(await getPublication(original)).toMatchObject({
    status: 'failed',
    cause: 'deleted-unconfirmed',
    reason: expect.stringContaining('publications retry'),
  });
  await call('publications.retry', toSelector(original));
  expect(toot.getTexts()).toEqual(['Goal']);
});
