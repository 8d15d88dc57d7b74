import { HOUR, MINUTE, SECOND } from '@tgmirror/base';
import { createImage } from '@tgmirror/sandbox';
import { describe, expect, test, vi } from 'vitest';
import { getUndatedTexts } from '../support/content.ts';
import { ingestMessages } from '../support/updates.ts';
import { ACCOUNT_NAMES, CREATE, createManualEnvironment, RECONCILE_MS } from './fixture.ts';

const JITTER = 1.25;

describe.each(ACCOUNT_NAMES)('on %s', (name) => {
  test('one 429 suspends only that account until the stated time, for all workers', async () => {
    const { network, account, accounts, clock, openProcess, post, advanceClock, countRequests, getAccount } =
      await createManualEnvironment(name);
    const until = clock.now() + 10 * MINUTE;
    network.faults.add(CREATE, { kind: 'rate-limit', until });
    await post('First');
    await post('Second');
    await advanceClock(9 * MINUTE);
    await (await openProcess()).publishDue();
    expect(countRequests('create')).toBe(1);
    expect(accounts.filter((other) => other.history.length < 2)).toEqual([account]);
    expect(Math.abs(Date.parse(String((await getAccount())?.retry_at)) - until)).toBeLessThan(5 * SECOND);
    await advanceClock(2 * MINUTE);
    expect(account.getTexts()).toEqual(['First', 'Second']);
  });

  test('429 responses do not count as failed attempts', async () => {
    const { network, post, advanceClock, getPublication, countRequests } = await createManualEnvironment(name);
    network.faults.add({ ...CREATE, times: 12 }, { kind: 'status', status: 429 });
    const message = await post('Hello');
    for (let round = 0; round < 12; round++) await advanceClock(2 * MINUTE);
    expect(countRequests('create')).toBe(13);
    expect((await getPublication(message))?.status).toBe('published');
  });

  test('a revoked token pauses the account with a reason, and its posts wait until it is resumed', async () => {
    const { account, network, post, advanceClock, getPublication, getAccount, call } =
      await createManualEnvironment(name);
    await post('First');
    account.revoke();
    const message = await post('Second');
    const { requestCount: requestCountBefore } = network;
    await post('Third');
    await advanceClock(HOUR);
    expect(network.requestCount).toBe(requestCountBefore);
    expect(await getAccount()).toMatchObject({ state: 'paused', paused_by: 'network' });
    expect(await getPublication(message)).toMatchObject({
      status: 'waiting',
      reason: expect.stringMatching(/paused\. \w+/),
    });
    account.restore();
    await call('accounts.resume', { account: name });
    await advanceClock(0);
    expect(account.getTexts()).toEqual(['First', 'Second', 'Third']);
  });

  test('corrected credentials resume the account automatically', async () => {
    const { config, account, channel, openProcess, getAccount } = await createManualEnvironment(name);
    const secretKey = name === 'sky' ? 'password' : 'access_token';
    Object.assign(config.accounts ?? {}, { [name]: { ...account.config, [secretKey]: 'mistyped-secret' } });
    const misconfigured = await openProcess();
    await ingestMessages(misconfigured, channel.post('Hello'));
    await misconfigured.publishDue();
    expect((await getAccount())?.state).toBe('paused');
    Object.assign(config.accounts ?? {}, { [name]: account.config });
    await (await openProcess()).publishDue();
    expect(account.getTexts()).toEqual(['Hello']);
  });
});

test('depleted credit pauses the account with a reason', async () => {
  const { bird, post, advanceClock, getAccount, call } = await createManualEnvironment('bird');
  bird.depleteCredit();
  await post('Hello');
  expect(await getAccount()).toMatchObject({ state: 'paused', reason: expect.stringMatching(/credit/i) });
  bird.addCredit();
  await call('accounts.resume', { account: 'bird' });
  await advanceClock(0);
  expect(bird.getTexts()).toEqual(['Hello']);
});

test('an outage backs off from one second with jitter, counts no failed attempt, and resets after a success', async () => {
  const { toot, network, clock, post, advanceClock, runtime } = await createManualEnvironment('toot');
  const getBackoffUntil = () => runtime.store.social.accounts.findByName('toot')?.backoffUntil ?? 0;
  /** Asserts that `runSession` ends with a backoff of `seconds` plus the maximum jitter. */
  async function expectBackoff(seconds: number, runSession: () => Promise<unknown>): Promise<void> {
    const start = Math.max(clock.now(), getBackoffUntil());
    await runSession();
    expect(getBackoffUntil()).toBeGreaterThanOrEqual(start + seconds * JITTER * SECOND);
    expect(getBackoffUntil()).toBeLessThanOrEqual(clock.now() + seconds * JITTER * SECOND);
  }
  const runAfterBackoff = () => advanceClock(getBackoffUntil() - clock.now());

  await post('Before');
  await network.stop();
  await expectBackoff(1, () => post('First'));
  for (const seconds of [2, 4, 8, 16, 32, 60, 60, 60, 60, 60, 60]) await expectBackoff(seconds, runAfterBackoff);
  await post('Second');
  await network.start();
  network.faults.add({ skip: 1 }, { kind: 'status', status: 503 });
  await expectBackoff(1, runAfterBackoff);
  expect(toot.getTexts()).toEqual(['Before', 'First']);
});

test('a publish session that throws suspends the account with a reason, and is not retried immediately', async () => {
  const { toot, runtime, post, advanceClock, getAccount } = await createManualEnvironment('toot');
  const { provider, publisher } = await runtime.mirroring.publishers.get('toot');
  const formatSpy = vi.spyOn(provider, 'getFormat').mockRejectedValue(new TypeError('limits is not iterable'));
  await expect(post('First')).rejects.toThrow('limits is not iterable');
  expect(await publisher.run()).toMatchObject({ outcome: 'idle' });
  expect((await getAccount())?.reason).toContain('limits is not iterable');
  formatSpy.mockRestore();
  await advanceClock(JITTER * SECOND);
  expect(toot.getTexts()).toEqual(['First']);
});

test('posts older than max_age_seconds are held, and one command releases them all, in order', async () => {
  const { toot, network, post, advanceClock, getPublication, call } = await createManualEnvironment('toot');
  await network.stop();
  const stale = await post('First');
  await post('Second');
  await advanceClock(25 * HOUR);
  await post('Fresh');
  await network.start();
  await advanceClock(2 * MINUTE);
  expect(toot.getTexts()).toEqual(['Fresh']);
  expect(await getPublication(stale)).toMatchObject({ status: 'held', cause: 'max-age' });
  expect(await call('publications.release')).toEqual({ released: 2, dropped: 0 });
  await advanceClock(0);
  expect(getUndatedTexts(toot)).toEqual(['Fresh', 'First', 'Second']);
});

test.each(['sky', 'toot'] as const)('on %s, a post that keeps failing is held after ten attempts', async (name) => {
  const { account, network, post, advanceClock, getPublication, countRequests, call, toSelector } =
    await createManualEnvironment(name);
  const when = ({ body }: { body: object }) => JSON.stringify(body).includes('Failing');
  const failureRule = network.faults.add({ ...CREATE, when }, { kind: 'status', status: 500 });
  const message = await post('Failing');
  await post('Next');
  for (let round = 0; round < 25; round++) await advanceClock(RECONCILE_MS);
  expect(await getPublication(message)).toMatchObject({ status: 'held', cause: 'tries' });
  expect(countRequests('create')).toBe(11);
  expect(account.getTexts()).toEqual(['Next']);
  failureRule.remove();
  await call('publications.retry', toSelector(message));
  expect(account.history.map(({ text }) => text)).toEqual(['Next', 'Failing']);
});

test('a file that keeps failing is omitted after ten attempts', async () => {
  const { toot, network, post, advanceClock, getPublication, countRequests } = await createManualEnvironment('toot');
  network.faults.add({ operation: 'upload' }, { kind: 'status', status: 500 });
  const message = await post({ text: 'Look', photo: await createImage() });
  for (let round = 0; round < 10; round++) await advanceClock(2 * MINUTE);
  expect(countRequests('upload')).toBe(10);
  expect(toot.getTexts()).toEqual(['Look\n\nPhoto on Telegram: https://t.me/news/1']);
  expect(await getPublication(message)).toMatchObject({ status: 'published', media_omissions: { length: 1 } });
});

test('workers share one Bluesky login, and one refresh', async () => {
  const { sky, channel, openProcess, ...mirror } = await createManualEnvironment('sky');
  const workers = await Promise.all(Array.from({ length: 4 }, openProcess));
  const entries = await Promise.all(workers.map(({ runtime }) => runtime.mirroring.publishers.get('sky')));
  await Promise.all(entries.map(({ provider }) => provider.ping()));
  sky.expireAccessTokens();
  await Promise.all(entries.map(({ provider }) => provider.ping()));
  for (const [index, worker] of workers.entries()) {
    await ingestMessages(mirror, channel.post(`Post ${index}`));
    await worker.publishDue();
  }
  expect(sky.history).toHaveLength(4);
  expect(sky.logins).toBe(1);
  expect(sky.refreshes).toBe(1);
});
