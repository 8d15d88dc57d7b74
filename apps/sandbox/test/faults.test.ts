import { expect, test } from 'vitest';
import type { Fault } from '../src/index.ts';
import { createBearerHeader, sendRequest, startTestSandbox } from './fixture.ts';

async function setUp() {
  const { sandbox, clock } = await startTestSandbox();
  const { mastodon } = sandbox;
  const account = mastodon.addAccount();
  const createStatus = (author = account) =>
    sendRequest('POST', `${mastodon.url}/api/v1/statuses`, { status: 'a' }, createBearerHeader(author.token));
  const getOutcome = (author = account) =>
    createStatus(author).then(
      (response) => response.status,
      () => 'connection-error',
    );
  return { sandbox, mastodon, clock, account, post: createStatus, outcome: getOutcome };
}

test.each<[Fault, number | string, number]>([
  [{ kind: 'status', status: 503 }, 503, 0],
  [{ kind: 'reset' }, 'connection-error', 0],
  [{ kind: 'lose-response' }, 'connection-error', 1],
  [{ kind: 'apply-then-fail' }, 500, 1],
])('a one-time %j results in %s and %i posts', async (fault, expected, postCount) => {
  const { mastodon, account, outcome: getOutcome } = await setUp();
  mastodon.faults.once({ operation: 'create' }, fault);
  expect(await getOutcome()).toBe(expected);
  expect(account.history).toHaveLength(postCount);
  expect(await getOutcome()).toBe(200);
});

test('applies a request after responding 504', async () => {
  const { mastodon, account, outcome: getOutcome } = await setUp();
  mastodon.faults.once({}, { kind: 'apply-late', after: mastodon.waitFor(() => mastodon.requests[0]?.status) });
  expect(await getOutcome()).toBe(504);
  expect(await mastodon.waitFor(() => account.history[0])).toMatchObject({ type: 'create', text: 'a' });
});

test.each([
  ['before', 0],
  ['after', 1],
] as const)('holds a request %s it takes effect', async (stage, postCount) => {
  const { mastodon, account, outcome: getOutcome } = await setUp();
  const hold = mastodon.faults.hold({ account }, stage);
  const pending = getOutcome();
  expect(await hold.arrived).toMatchObject({ operation: 'create', body: { status: 'a' }, status: undefined });
  expect(account.history).toHaveLength(postCount);
  hold.release();
  expect(await pending).toBe(200);
  expect(account.history).toHaveLength(1);
});

test('rate-limits one account until the given time', async () => {
  const { mastodon, clock, account, outcome: getOutcome } = await setUp();
  mastodon.faults.add({ account }, { kind: 'rate-limit', until: clock.time + 5000 });
  expect(await getOutcome()).toBe(429);
  expect(await getOutcome(mastodon.addAccount())).toBe(200);
  clock.time += 5000;
  expect(await getOutcome()).toBe(200);
});

test("reports a rate limit in each network's header format", async () => {
  const { sandbox, clock } = await setUp();
  const headerNames = ['retry-after', 'ratelimit-reset', 'x-ratelimit-reset', 'x-rate-limit-reset', 'retry-after'];
  const resetValues = sandbox.networks.map(async (network, index) => {
    network.faults.add({}, { kind: 'rate-limit', until: clock.time + 5000 });
    return (await sendRequest('GET', network.url)).headers.get(String(headerNames[index]));
  });
  expect(await Promise.all(resetValues)).toEqual(['5', '1798761605', '2027-01-01T00:00:05.000000Z', '1798761605', '5']);
});

test('reports the remaining quota in the headers', async () => {
  const { mastodon, account, post: createStatus, outcome: getOutcome } = await setUp();
  mastodon.setQuota(account, 'create', 1, 60_000);
  expect((await createStatus()).headers.get('x-ratelimit-remaining')).toBe('0');
  expect(await getOutcome()).toBe(429);
});

test('rejects connections while stopped, and restarts on the same port', async () => {
  const { mastodon, account, outcome: getOutcome } = await setUp();
  await mastodon.stop();
  expect(await getOutcome()).toBe('connection-error');
  await mastodon.start();
  expect(mastodon.url).toBe(account.config.url);
  expect(await getOutcome()).toBe(200);
});
