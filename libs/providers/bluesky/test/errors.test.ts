import { allowSend, expectDone } from '@tgmirror/provider-sdk/testing';
import { expect, test } from 'vitest';
import { createFixture } from './fixture.ts';
import { createDraft } from './support.ts';

const draft = createDraft({ text: 'Hello' });

test.each([
  [400, 'ExpiredToken', { kind: 'not-sent' }],
  [400, 'InvalidToken', { kind: 'operator' }],
  [401, 'AuthMissing', { kind: 'operator' }],
  [401, 'AuthenticationRequired', { kind: 'operator' }],
  [401, 'AuthFactorTokenRequired', { kind: 'operator' }],
  [400, 'AccountTakedown', { kind: 'operator' }],
  [401, 'AccountDeactivated', { kind: 'operator' }],
  [400, 'InvalidRequest', { kind: 'refused', reason: 'Bluesky returned InvalidRequest: Because' }],
  [413, 'PayloadTooLarge', { kind: 'refused' }],
  [400, 'InvalidSwap', { kind: 'not-sent' }],
  [400, 'BlobNotFound', { kind: 'refused', cause: 'stale-media' }],
  [500, 'InternalServerError', { kind: 'unknown' }],
])('a write that repeatedly gets %i %s results in %j', async (status, error, outcome) => {
  const { provider, network, account } = await createFixture();
  network.faults.add({ operation: 'create' }, { kind: 'status', status, body: { error, message: 'Because' } });
  expect(await provider.create(draft, allowSend)).toMatchObject(outcome);
  expect(account.logins).toBe(1);
});

test.each([
  [200, 'unknown'],
  [301, 'operator'],
  [404, 'operator'],
  [408, 'not-sent'],
  [502, 'unknown'],
])('a web page with status %i is %s', async (status, kind) => {
  const { provider, network } = await createFixture();
  network.faults.once({ operation: 'create' }, { kind: 'status', status, body: '<html></html>' });
  expect(await provider.create(draft, allowSend)).toMatchObject({ kind });
});

test('a rate limit ends at the time in its headers', async () => {
  const { provider, network, clock } = await createFixture();
  const createWhileLimited = (headers: Record<string, string>) => {
    network.faults.once({ operation: 'create' }, { kind: 'status', status: 429, headers });
    return provider.create(draft, allowSend);
  };
  const reset = Math.floor(clock.now() / 1000) + 600;
  const createWaitOutcome = (until?: number) => ({ kind: 'wait', reason: "Bluesky's rate limit was reached", until });
  expect(await createWhileLimited({ 'retry-after': '30' })).toEqual(createWaitOutcome(clock.now() + 30_000));
  expect(await createWhileLimited({ 'ratelimit-reset': `${reset}` })).toEqual(createWaitOutcome(reset * 1000));
  expect(await createWhileLimited({ 'ratelimit-reset': 'soon' })).toEqual(createWaitOutcome());
});

test('a write to a server that is down is not-sent', async () => {
  const { provider, network } = await createFixture();
  await network.stop();
  expect(await provider.create(draft, allowSend)).toMatchObject({ kind: 'not-sent' });
  await network.start();
  await expectDone(provider.create(draft, allowSend));
});
