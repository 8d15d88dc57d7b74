import { HOUR, MINUTE, SECOND } from '@tgmirror/base';
import { createImage } from '@tgmirror/sandbox';
import { expect, test } from 'vitest';
import { ACCOUNT_NAMES, CREATE, createManualEnvironment, RECONCILE_MS } from '../faults/fixture.ts';
import { openMirror } from '../support/mirror.ts';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';
import { listNetworkRequests } from '../support/networks.ts';
import { getMessageRef, ingestMessages, toUpdate } from '../support/updates.ts';

test('posts that wait on a private route are not published, or uploaded, once the route is removed', async () => {
  const { sandbox, accounts, config, post, restart, advanceClock, listPublications } = await createMirroringEnvironment(
    { route: { visibility: 'private', delay_seconds: 60 } },
  );
  const messages = [await post('Members only'), await post({ text: 'A photo', photo: await createImage() })];
  await restart(() => Object.assign(config, { routes: [] }));
  await advanceClock(2 * MINUTE);
  for (const account of accounts) expect(account.history).toEqual([]);
  expect(listNetworkRequests(sandbox).filter(({ operation }) => operation === 'upload')).toEqual([]);
  for (const message of messages) {
    expect(await listPublications(message)).toMatchObject(Array(3).fill({ status: 'skipped', cause: 'unrouted' }));
  }
});

test('a filter that is added while posts wait applies to them, as does a new visibility', async () => {
  const { toot, config, post, restart, advanceClock, getPublication } = await createMirroringEnvironment({
    route: { delay_seconds: 60 },
  });
  const advert = await post('Buy #ad');
  await post('News');
  await restart(() => Object.assign(config.routes[0], { hashtags: { exclude: ['ad'] }, visibility: 'private' }));
  await advanceClock(2 * MINUTE);
  expect(toot.getTimeline()).toMatchObject([{ text: 'News', visibility: 'private' }]);
  expect(await getPublication(advert, 'toot')).toMatchObject({ status: 'skipped', cause: 'hashtag' });
});

test('without its route, a waiting edit is not sent, a backfill is rejected, and a retraction works', async () => {
  const { channel, toot, config, post, edit, call, restart, waitUntilIdle, getPublication } =
    await createMirroringEnvironment();
  const message = await post('One');
  await call('accounts.pause', { account: 'toot' });
  await edit(message, 'Uno');
  await restart(() => Object.assign(config, { routes: [] }));
  await call('accounts.resume', { account: 'toot' });
  await waitUntilIdle();
  expect(toot.getTexts()).toEqual(['One']);
  expect(await getPublication(message, 'toot')).toMatchObject({ status: 'outdated', cause: 'unrouted' });
  await expect(call('backfill', { chat: channel.id, account: 'toot', yes: true })).rejects.toMatchObject({
    code: 'config',
  });
  await call('publications.retract', { ref: getMessageRef(message) });
  expect(toot.getTexts()).toEqual([]);
});

test.each(ACCOUNT_NAMES)('a request that never arrived is not resent to %s once the route is removed', async (name) => {
  const { account, network, config, clock, post, close, openProcess } = await createManualEnvironment(name);
  const fault = network.faults.add(CREATE, { kind: 'status', status: 504 });
  await post('Private');
  fault.remove();
  await close();
  config.routes = [];
  const restarted = await openProcess();
  for (let round = 0; round < 3; round++) {
    clock.advance(RECONCILE_MS);
    await restarted.publishDue();
  }
  expect(account.history).toEqual([]);
  // X cannot prove that a post is absent.
  const cause = name === 'bird' ? 'unknown' : 'unrouted';
  expect(await restarted.call('publications.list', { account: name })).toMatchObject([{ cause }]);
});

test.each([
  [{ visibility: 'private' }, { visibility: 'private' }],
  [{ footer: 'Subscribe' }, { text: expect.stringContaining('Subscribe') }],
])('a request that never arrived is resent in the current style: %j', async (style, expected) => {
  const { account, network, config, clock, post, close, openProcess } = await createManualEnvironment('toot');
  network.faults.once(CREATE, { kind: 'status', status: 504 });
  await post('News');
  await close();
  Object.assign(config.routes[0], style);
  const restarted = await openProcess();
  clock.advance(RECONCILE_MS);
  await restarted.publishDue();
  expect(account.getTimeline()).toMatchObject([expected]);
});

test('a post that a producer submits to an account needs no route, also after a restart', async () => {
  const { sandbox, toot, call, restart, waitUntilIdle } = await createMirroringEnvironment();
  const other = sandbox.telegram.addChannel({ username: 'other' });
  const submit = (message) => call('mastodon.mirror_telegram_message', { update: toUpdate(message), account: 'toot' });
  await call('accounts.pause', { account: 'toot' });
  const message = other.post('Direct');
  await submit(message);
  await restart(() => undefined);
  await call('accounts.resume', { account: 'toot' });
  await waitUntilIdle();
  await submit(other.edit(message, 'Direct, edited'));
  expect(toot.history.map(({ text }) => text)).toEqual(['Direct', 'Direct, edited']);
});

test('a post whose route only a newer process has waits for that process', async () => {
  const environment = await createManualEnvironment('toot');
  const { sandbox, toot, config, post, publishDue, clock, openProcess, getPublication } = environment;
  await post('First');
  const sport = sandbox.telegram.addChannel();
  config.routes.push({ from: sport.id, to: ['toot'] });
  const newer = await openProcess();
  const message = sport.post('Goal');
  await ingestMessages(newer, message);
  await publishDue();
  expect(await getPublication(message)).toMatchObject({ status: 'waiting', cause: 'route-pending' });
  clock.advance(MINUTE);
  await newer.publishDue();
  expect(toot.getTexts()).toEqual(['First', 'Goal']);
});

test('a typo fix is applied to a post whose hashtag was excluded later, and only an added hashtag retracts', async () => {
  const { accounts, toot, config, post, edit, restart } = await createMirroringEnvironment();
  const message = await post('Helo #promo');
  await restart(() => Object.assign(config.routes[0], { hashtags: { exclude: ['promo', 'nomirror'] } }));
  await edit(message, 'Hello #promo');
  expect(toot.getTexts()).toEqual(['Hello #promo']);
  for (const account of accounts) expect(account.getTexts()).toHaveLength(1);
  await edit(message, 'Hello #promo #nomirror');
  for (const account of accounts) expect(account.getTexts()).toEqual([]);
});

test('an edit that adds an excluded hashtag retracts when it is submitted to each network in turn', async () => {
  const { channel, accounts, post, call } = await createManualEnvironment('toot', {
    route: { hashtags: { exclude: ['nomirror'] } },
  });
  const update = toUpdate(channel.edit(await post('Oops'), 'Oops #nomirror'));
  for (const provider of ['bluesky', 'mastodon', 'x']) await call(`${provider}.mirror_telegram_message`, { update });
  for (const account of accounts) expect(account.getTexts()).toEqual([]);
});

test.each([
  ['the same selector', () => '@news'],
  ['its chat id', (channel) => channel.id],
])('a route that is added again by %s publishes nothing from the gap', async (_, getSelector) => {
  const { channel, accounts, config, clock, post, edit, restart } = await createMirroringEnvironment();
  const [route] = config.routes;
  await post('Before');
  await restart(() => Object.assign(config, { routes: [] }));
  const [reacted, edited] = [await post('Gap 1'), await post('Gap 2')];
  await restart(() => {
    channel.post({ text: 'Gap 3', date: Math.floor(clock.now() / SECOND) - 1 });
    config.routes = [{ ...route, from: getSelector(channel) }];
  });
  await edit(reacted);
  await edit(edited, 'Gap 2, edited');
  await edit(edited, 'Gap 2, edited again');
  await post('After');
  for (const account of accounts) expect(account.getTexts()).toEqual(['Before', 'After']);
});

test('replacing a username by its chat id keeps the posts that were made during the restart', async () => {
  const { channel, toot, config, clock, restart } = await createMirroringEnvironment();
  await restart(() => {
    clock.advance(HOUR);
    channel.post('While stopped');
    clock.advance(HOUR);
    config.routes[0].from = channel.id;
  });
  expect(toot.getTexts()).toEqual(['While stopped']);
});

test('a username is resolved when the route starts, so a stranger who takes it later is not mirrored', async () => {
  const { sandbox, channel, toot, post, restart } = await createMirroringEnvironment();
  channel.username = 'renamed';
  await restart(() => sandbox.telegram.addGroup({ username: 'news' }).post('From a stranger'));
  await post('From the owner');
  expect(toot.getTexts()).toEqual(['From the owner']);
});

test("while getChat fails, posts wait, and then only the username's owner is mirrored", async () => {
  const { sandbox, toot, config, call, restart, waitUntilIdle, advanceClock, getPublication } =
    await createMirroringEnvironment();
  const stranger = sandbox.telegram.addGroup({ username: 'sport' });
  const fault = sandbox.telegram.faults.add(
    { when: ({ path }) => path.endsWith('getChat') },
    { kind: 'status', status: 502 },
  );
  await restart(() => config.routes.push({ from: '@sport', to: ['toot'] }));
  const spam = stranger.post('From a stranger');
  const message = sandbox.telegram.addChannel({ username: 'sport' }).post('From the owner');
  await waitUntilIdle();
  expect(toot.getTexts()).toEqual([]);
  expect(await getPublication(message, 'toot')).toMatchObject({ status: 'waiting', cause: 'route-pending' });
  expect(await call('status')).toMatchObject({ unresolved_routes: [{ from: '@sport' }] });

  fault.remove();
  await advanceClock(2 * MINUTE);
  await sandbox.waitFor(() => toot.history[0]);
  await waitUntilIdle();
  expect(toot.getTexts()).toEqual(['From the owner']);
  expect(await getPublication(spam, 'toot')).toMatchObject({ status: 'skipped', cause: 'unrouted' });
});

test('without a bot token, a username goes to the first chat that is seen with it', async () => {
  const environment = await createManualEnvironment('toot');
  const { sandbox, channel, toot, config } = environment;
  config.telegram.token = undefined;
  const mirror = await openMirror(environment);
  await ingestMessages(mirror, channel.post('First'), sandbox.telegram.addChannel({ username: 'news' }).post('Second'));
  await mirror.runtime.catchUp();
  expect(toot.getTexts()).toEqual(['First']);
});

test('an album whose account is removed during its debounce period is published only by a backfill', async () => {
  const environment = await createManualEnvironment('toot');
  const { channel, toot, config, clock, openProcess } = environment;
  const { accounts, routes } = config;
  await environment.post('Before');
  const photo = await createImage();
  const album = channel.postAlbum([{ photo, text: 'Album' }, { photo }]);
  await ingestMessages(environment, ...album);
  await environment.close();

  Object.assign(config, { accounts: { sky: accounts.sky }, routes: [{ from: channel.id, to: ['sky'] }] });
  const withoutAccount = await openProcess();
  clock.advance(10 * SECOND);
  await withoutAccount.publishDue();
  await withoutAccount.close();

  Object.assign(config, { accounts, routes });
  clock.advance(10 * SECOND);
  const restored = await openProcess();
  await ingestMessages(restored, channel.edit(album[0], 'Edited album'));
  await restored.publishDue();
  expect(toot.getTexts()).toEqual(['Before']);
  expect(await restored.call('publications.list', { account: 'toot', status: 'skipped' })).toMatchObject([
    { cause: 'old', reason: expect.stringContaining('tgmirror backfill') },
  ]);

  await restored.call('backfill', { chat: channel.id, account: 'toot', yes: true });
  await restored.publishDue();
  expect(toot.getTexts()).toEqual(['Before', 'Edited album']);
});
