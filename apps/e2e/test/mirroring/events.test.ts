import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { createLogger, DAY, MINUTE } from '@tgmirror/base';
import { EVENT_TYPES, getReceiverKey, parseConfig } from '@tgmirror/config';
import { STATUSES } from '@tgmirror/publication';
import { createHttpPublishStore } from '@tgmirror/publish-store';
import { openBaseRuntime, PROVIDERS } from '@tgmirror/runtime';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test } from 'vitest';
import { startStoreDaemon } from '../fleet/publish-stores.ts';
import { createReloadEnvironment } from '../reload/fixture.ts';
import { createAlertsEnvironment } from '../support/alerts-environment.ts';
import { openMirror } from '../support/mirror.ts';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';
import { createTestEnvironment } from '../support/test-environment.ts';
import { getMessageRef } from '../support/updates.ts';
import { waitUntil } from '../support/wait.ts';

const secret = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;

/** Checks each signature with the specification's own library. `respond` returns a status, or a promise of one. */
async function startReceiver(fields = {}) {
  const receiver = { accepted: [], requestIds: [], respond: (_event) => 200 };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': signature } = request.headers;
    const isSigned = new Webhook(secret).sign(id, new Date(timestamp * 1000), body) === signature;
    const event = JSON.parse(body);
    receiver.requestIds.push(id);
    const status = isSigned ? await receiver.respond(event) : 401;
    if (status === 200) receiver.accepted.push(event);
    response.writeHead(status).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/hook/private-path`;
  return Object.assign(receiver, {
    config: { events: [{ url, secret, ...fields }] },
    listTypes: (account, messageId = 1) =>
      receiver.accepted
        .filter(({ data }) => data.account === account && data.message_id === messageId)
        .map(({ type }) => type),
  });
}

test('every status has an event type', () => {
  expect(EVENT_TYPES).toEqual(expect.arrayContaining(STATUSES.map((status) => `publication.${status}`)));
});

test('a post, its edit and its retraction arrive in order, each as it was then', async () => {
  const receiver = await startReceiver();
  const { post, edit, call, toot, waitUntilIdle } = await createMirroringEnvironment({ config: receiver.config });
  const message = await post('Hello');
  const [{ url }] = toot.getTimeline();
  await edit(message, { text: 'Hello again' });
  await call('publications.retract', { ref: getMessageRef(message) });
  await waitUntilIdle();
  await waitUntil(() => receiver.listTypes('toot').length === 6);

  const statuses = ['waiting', 'published', 'waiting', 'published', 'waiting', 'retracted'];
  expect(receiver.listTypes('toot')).toEqual(statuses.map((status) => `publication.${status}`));
  expect(
    receiver.accepted.find(({ type, data }) => type === 'publication.published' && data.account === 'toot'),
  ).toEqual({
    type: 'publication.published',
    timestamp: expect.stringMatching(/^\d{4}-.*Z$/),
    data: {
      id: expect.any(Number),
      ref: getMessageRef(message),
      chat_id: message.chat.id,
      message_id: 1,
      account: 'toot',
      provider: 'mastodon',
      reason: null,
      status: 'published',
      previous_status: 'waiting',
      cause: null,
      revision: 1,
      urls: [url],
    },
  });
});

test('`types` selects events, such as the pause of an account and its end', async () => {
  const receiver = await startReceiver({ types: ['account.paused', 'account.resumed'] });
  const { post, call } = await createMirroringEnvironment({ config: receiver.config });
  await post('Hello');
  await call('accounts.pause', { account: 'sky' });
  await call('accounts.resume', { account: 'sky' });
  await waitUntil(() => receiver.accepted.length === 2);
  expect(receiver.accepted).toMatchObject([
    { type: 'account.paused', data: { account: 'sky', provider: 'bluesky', reason: expect.any(String) } },
    { type: 'account.resumed', data: { account: 'sky', reason: null } },
  ]);
});

test('a receiver that hangs delays no post, and gets the same events after a restart', async () => {
  const receiver = await startReceiver();
  receiver.respond = () => new Promise(() => {});
  const { post, restart, toot } = await createMirroringEnvironment({ config: receiver.config });
  await post('One');
  await post('Two');
  expect(toot.getTexts()).toEqual(['One', 'Two']);
  await waitUntil(() => receiver.requestIds.length > 0);

  await restart(() => {
    receiver.respond = () => 200;
  });
  await waitUntil(() => receiver.accepted.length === 12);
  expect(new Set(receiver.requestIds).size).toBe(12);
  expect(receiver.listTypes('toot', 2)).toEqual(['publication.waiting', 'publication.published']);
});

test('an event that is always rejected delays only its own publication', async () => {
  const receiver = await startReceiver();
  receiver.respond = ({ data }) => (data.account === 'sky' && data.message_id === 1 ? 400 : 200);
  const { post, clock, call } = await createMirroringEnvironment({ config: receiver.config });
  await post('One');
  await post('Two');
  await waitUntil(() => {
    clock.advance(100);
    return receiver.accepted.length === 10;
  });
  await waitUntil(async () => (await call('status')).events[0].pending === 2);
  expect(receiver.listTypes('sky', 1)).toEqual([]);
});

test('after an outage, events that are always rejected do not starve the others', async () => {
  const receiver = await startReceiver({ types: ['publication.published'] });
  receiver.respond = () => 503;
  const { channel, runtime, clock, pollAndPublish } = await createAlertsEnvironment({ config: receiver.config });
  for (const text of ['Rejected', 'Second', 'Third']) {
    channel.post(text);
    await pollAndPublish();
    await runtime.catchUp();
    clock.advance(2 * MINUTE);
  }

  receiver.respond = ({ data }) => (data.message_id === 1 ? 400 : 200);
  await runtime.catchUp();
  expect(receiver.accepted.map(({ data }) => data.message_id).sort()).toEqual([2, 2, 2, 3, 3, 3]);
});

test('a status that a remote worker writes is delivered, with its URL', async () => {
  const receiver = await startReceiver();
  const environment = await createTestEnvironment({ config: receiver.config });
  const { channel, config, directory, toot } = environment;
  const { runtime, call } = await openMirror(environment);
  channel.post('Hello');
  await call('poll', {});
  const workerConfig = parseConfig({ accounts: config.accounts }, { baseDir: directory, providers: PROVIDERS });
  await using worker = openBaseRuntime({ config: workerConfig, log: createLogger('silent') });
  const publishStore = createHttpPublishStore({ ...(await startStoreDaemon(runtime)), clock: worker.clock });
  const { publisher } = await worker.createPublishers(publishStore).get('toot');
  await publisher.run({});
  const [{ url }] = toot.getTimeline();

  await runtime.catchUp();
  expect(receiver.accepted.filter(({ data }) => data.account === 'toot')).toMatchObject([
    { type: 'publication.waiting' },
    { type: 'publication.published', data: { urls: [url] } },
  ]);
});

test('a reload starts delivery to an added URL, and discards the outbox of a removed one', async () => {
  const [removed, added] = [await startReceiver(), await startReceiver()];
  removed.respond = () => 503;
  const { channel, config, saveConfig, openFile, startService } = await createReloadEnvironment({
    config: removed.config,
  });
  const service = await startService();
  channel.post('Before');
  await waitUntil(async () => (await service.call('status', {})).events[0].pending === 6);

  config.events = added.config.events;
  saveConfig();
  await service.call('reload', {});
  channel.post('After');
  await waitUntil(() => added.accepted.length === 6);
  expect(added.listTypes('toot', 2)).toEqual(['publication.waiting', 'publication.published']);
  config.events = removed.config.events;
  saveConfig();
  expect((await (await openFile()).call('status', {})).events).toMatchObject([{ pending: 0 }]);
});

test('a process that has not reloaded keeps the outbox of a URL that another process added', async () => {
  const { clock, getRunningMirror } = await createMirroringEnvironment();
  const { store } = getRunningMirror().runtime;
  const addedKey = getReceiverKey({ url: 'http://127.0.0.1/added' });
  await store.write(({ events }) => {
    events.subscribe(addedKey, EVENT_TYPES, null);
    events.subscribe('listener:expired', EVENT_TYPES, clock.now());
  });
  clock.advance(2 * MINUTE);
  await waitUntil(() => !store.events.find('listener:expired'));
  expect(store.events.find(addedKey)).toBeDefined();
});

test('a receiver that stays down is retried with backoff and reported, and its backlog is bounded', async () => {
  const receiver = await startReceiver();
  receiver.respond = () => 503;
  const environment = await createAlertsEnvironment({ config: receiver.config });
  const { channel, runtime, clock, call, collectAlerts, pollAndPublish } = environment;
  channel.post('Hello');
  await pollAndPublish();
  await runtime.catchUp();
  await runtime.catchUp();
  expect(receiver.requestIds).toHaveLength(3);

  clock.advance(6 * MINUTE);
  const alerts = (await collectAlerts()).join('\n');
  expect(alerts).toMatch(/Events are not reaching http:\/\/127\.0\.0\.1:\d+\b.*HTTP 503/s);
  expect(alerts).not.toContain('private-path');

  runtime.store.db.sqlite.exec(`
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)
    INSERT INTO event_outbox (subscription_id, message_key, type, subject, created_at, account_id)
    SELECT 1, i, 'account.paused', -1, ${clock.now()}, 1 FROM n`);
  await runtime.catchUp();
  expect((await call('status')).events).toMatchObject([{ pending: 100_000, dropped: 6, error: 'HTTP 503' }]);
  clock.advance(4 * DAY);
  await runtime.catchUp();
  expect((await call('status')).events).toMatchObject([{ pending: 0, dropped: 100_006 }]);
});

test('a named listener gets each event again after it throws, and those from while it was stopped', async () => {
  const { post, clock, getRunningMirror } = await createMirroringEnvironment();
  const { runtime } = getRunningMirror();
  const options = { name: 'audit', types: ['publication.published'] };
  const calls = [];
  const listener = ({ data }, { id }) => {
    if (data.account === 'toot' && calls.push([data.message_id, id]) === 1) throw new Error('Not now');
  };
  const stop = await runtime.subscribe(listener, options);
  await post('One');
  await waitUntil(() => {
    clock.advance(100);
    return calls.length === 2;
  });
  await stop();
  await post('Two');
  await (await runtime.subscribe(listener, options))();

  expect(calls.map(([messageId]) => messageId)).toEqual([1, 1, 2]);
  expect(calls[1]).toEqual(calls[0]);
});

test('with no subscription, no event is stored', async () => {
  const { post, getRunningMirror } = await createMirroringEnvironment();
  const { runtime } = getRunningMirror();
  await (await runtime.subscribe(() => {}))();
  await post('One');
  expect(runtime.store.db.sqlite.prepare('SELECT count(*) FROM event_outbox').pluck().get()).toBe(0);
});

test('a backlog is delivered 16 events at a time, and a failure ends the round', async () => {
  const { post, clock, getRunningMirror } = await createMirroringEnvironment();
  const { runtime } = getRunningMirror();
  const options = { name: 'audit', types: ['publication.published'] };
  await (await runtime.subscribe(() => {}, options))();
  for (let index = 0; index < 12; index++) await post(`Post ${index}`);

  let rejectedCount = 0;
  const rejectEvent = () => Promise.reject(new Error(`Rejected ${++rejectedCount}`));
  await (await runtime.subscribe(rejectEvent, options))();
  expect(rejectedCount).toBe(16);

  clock.advance(MINUTE);
  const activeCounts = [];
  let activeCount = 0;
  const acceptEvent = async () => {
    activeCounts.push(++activeCount);
    await setImmediate();
    activeCount--;
  };
  await (await runtime.subscribe(acceptEvent, options))();
  expect(activeCounts).toHaveLength(36);
  expect(Math.max(...activeCounts)).toBe(16);
});
