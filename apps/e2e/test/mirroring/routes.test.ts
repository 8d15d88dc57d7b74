import { DAY, HOUR, MINUTE } from '@tgmirror/base';
import { createImage, createSandboxConfig } from '@tgmirror/sandbox';
import { expect, test } from 'vitest';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';
import { getMessageRef } from '../support/updates.ts';

test('each chat reaches its own accounts, in its own order', async () => {
  const { sandbox, channel, sky, toot, bird, config, restart, waitUntilIdle } = await createMirroringEnvironment();
  const privateChannel = sandbox.telegram.addChannel();
  const routes = [
    { from: channel, to: [sky, toot] },
    { from: privateChannel, to: [toot, bird] },
  ];
  await restart(() => Object.assign(config, createSandboxConfig(sandbox, routes)));
  const photo = await createImage();
  const generateTexts = (name: string) => Array.from({ length: 40 }, (_, index) => `${name} ${index}`);
  for (const [index, text] of generateTexts('news').entries()) {
    channel.post({ text, photo: index % 3 === 0 ? photo : undefined });
    privateChannel.post(`secret ${index}`);
  }
  await waitUntilIdle();
  expect(sky.getTexts()).toEqual(generateTexts('news'));
  expect(bird.getTexts()).toEqual(generateTexts('secret'));
  for (const name of ['news', 'secret']) {
    expect(toot.getTexts().filter((text) => text.startsWith(name))).toEqual(generateTexts(name));
  }
});

test("a private message is stored and never published, even from a user with the channel's username", async () => {
  const { sandbox, waitUntilIdle, countRequests, getPublication, call } = await createMirroringEnvironment();
  const requestCount = countRequests();
  const message = sandbox.telegram.addUser({ username: 'news' }).post('Publish me');
  sandbox.telegram.addChannel({ username: 'other' }).post('And me');
  await waitUntilIdle();
  expect(countRequests()).toBe(requestCount);
  expect(await call('messages.list')).toHaveLength(2);
  expect(await getPublication(message, 'sky')).toMatchObject({
    status: 'skipped',
    id: null,
    reason: expect.stringMatching(/route/i),
  });
});

test('a route follows its chat id when the username moves to another chat', async () => {
  const { sandbox, channel, toot, post, restart, waitUntilIdle } = await createMirroringEnvironment();
  await post('Before');
  channel.username = 'renamed';
  await post('After');
  await restart(() => sandbox.telegram.addChannel({ username: 'news' }).post('New holder of the username'));
  await waitUntilIdle();
  expect(toot.getTexts()).toEqual(['Before', 'After']);
});

test('hashtags filter in any letter case, and nothing of a filtered post is uploaded', async () => {
  const hashtags = { include: ['#Новости'], exclude: ['NoMirror'] };
  const { toot, post, getPublication, countRequests } = await createMirroringEnvironment({ route: { hashtags } });
  const requestCount = countRequests();
  const plain = await post({ text: 'Plain', photo: await createImage() });
  const excluded = await post('Both #новости #nomirror');
  expect(countRequests()).toBe(requestCount);
  await post('Yes #НОВОСТИ');
  expect(toot.getTexts()).toEqual(['Yes #НОВОСТИ']);
  expect(await getPublication(plain, 'sky')).toMatchObject({
    cause: 'hashtag',
    reason: expect.stringMatching(/#новости/i),
  });
  expect(await getPublication(excluded, 'sky')).toMatchObject({
    cause: 'hashtag',
    reason: expect.stringContaining('#nomirror'),
  });
});

test('adding an included hashtag publishes a post only while it is under a day old', async () => {
  const { toot, clock, post, edit, restart, getStatuses } = await createMirroringEnvironment({
    route: { hashtags: { include: ['go'] } },
  });
  const stale = await post('Stale');
  await restart(() => clock.advance(DAY + HOUR));
  const fresh = await post('Fresh');
  await edit(stale, 'Stale #go');
  await edit(fresh, 'Fresh #go');
  expect(toot.getTexts()).toEqual(['Fresh #go']);
  expect(await getStatuses(stale)).toEqual({ sky: 'skipped', toot: 'skipped', bird: 'skipped' });
});

test('posts from before the route began are stored and skipped, edited or not', async () => {
  const { toot, clock, post, edit, getPublication } = await createMirroringEnvironment();
  const oldMessage = await post({ text: 'Old', date: Math.floor((clock.now() - 2 * MINUTE) / 1000) });
  await edit(oldMessage, 'Old, edited');
  await post({ text: 'Just before', date: Math.floor(clock.now() / 1000) - 20 });
  expect(toot.getTexts()).toEqual(['Just before']);
  expect(await getPublication(oldMessage, 'sky')).toMatchObject({
    status: 'skipped',
    cause: 'old',
    reason: expect.stringContaining('backfill'),
  });
});

test.each([
  ['a discussion copy', { text: 'Copy', is_automatic_forward: true }],
  ['a service message', { new_chat_title: 'News' }],
  ['paid media', { caption: 'Pay', paid_media: { star_count: 5, paid_media: [] } }],
  ['protected content', { text: 'Ours', has_protected_content: true }],
  ['a post with nothing to show', { dice: { emoji: '🎲', value: 3 } }],
])('%s is skipped, with a reason', async (_, input) => {
  const { accounts, post, listPublications } = await createMirroringEnvironment();
  const message = await post(input);
  expect(accounts.flatMap((account) => account.history)).toEqual([]);
  for (const row of await listPublications(message))
    expect(row).toMatchObject({ status: 'skipped', reason: expect.any(String) });
});

test('a route may allow protected content', async () => {
  const { toot, post } = await createMirroringEnvironment({ route: { protected_content: true } });
  await post({ text: 'Ours', has_protected_content: true });
  expect(toot.getTexts()).toEqual(['Ours']);
});

test('renaming an account republishes nothing, and later edits are applied', async () => {
  const { sandbox, channel, toot, config, post, edit, restart, listPublications } = await createMirroringEnvironment();
  const message = await post('One');
  await restart(() => {
    Object.assign(config, { accounts: { masto: toot.config }, routes: [{ from: channel.id, to: ['masto'] }] });
    sandbox.telegram.push({ channel_post: message });
  });
  await edit(message, 'Uno');
  expect(toot.history.map(({ type, text }) => [type, text])).toEqual([
    ['create', 'One'],
    ['edit', 'Uno'],
  ]);
  expect((await listPublications(message)).find((row) => row.provider === 'mastodon')?.account).toBe('masto');
});

test('a name that is reassigned to another account publishes new posts there, and no old ones', async () => {
  const { sandbox, toot, config, clock, post, edit, restart } = await createMirroringEnvironment();
  const other = sandbox.mastodon.addAccount('other');
  const first = await post('One');
  await restart(() => {
    clock.advance(HOUR);
    Object.assign(config.accounts ?? {}, { toot: other.config });
  });
  await edit(first, 'Uno');
  await post('Two');
  expect(toot.getTexts()).toEqual(['One']);
  expect(other.getTexts()).toEqual(['Two']);
});

test('two names for one account post once', async () => {
  const { channel, toot, config, post, restart } = await createMirroringEnvironment();
  const accounts = { a: toot.config, b: toot.config };
  await restart(() => Object.assign(config, { accounts, routes: [{ from: channel.id, to: ['a', 'b'] }] }));
  await post('Once');
  expect(toot.getTexts()).toEqual(['Once']);
});

test('a paused account keeps its posts, and resuming publishes them or skips them permanently', async () => {
  const { sky, toot, bird, post, edit, call, waitUntilIdle, getPublication } = await createMirroringEnvironment();
  for (const account of ['toot', 'bird']) await call('accounts.pause', { account });
  const message = await post('While paused');
  expect(sky.getTexts()).toEqual(['While paused']);
  expect(await getPublication(message, 'toot')).toMatchObject({
    status: 'waiting',
    reason: expect.stringContaining('paused'),
  });
  await call('accounts.resume', { account: 'toot' });
  await call('accounts.resume', { account: 'bird', skip: true });
  await waitUntilIdle();
  await edit(message, 'Edited');
  await expect(call('publications.retry', { ref: getMessageRef(message) })).rejects.toMatchObject({
    code: 'conflict',
    message: expect.stringContaining('bird: skipped'),
  });
  expect(toot.getTexts()).toEqual(['Edited']);
  expect(bird.getTexts()).toEqual([]);
});
