import { allowSend, expectDone } from '@tgmirror/provider-sdk/testing';
import { expect, test } from 'vitest';
import { createFixture } from './fixture.ts';
import { createDraft, createSerializedLogin } from './support.ts';

test('workers share one login, regardless of the letter case and @ of the handle', async () => {
  const { createProvider, account } = await createFixture();
  const workers = [createProvider({ identifier: '@News.test' }), createProvider(), createProvider()];
  const identities = await Promise.all(workers.map((worker) => expectDone(worker.getIdentity())));
  expect(identities).toEqual(Array(3).fill({ id: account.did, handle: 'news.test' }));
  expect(account.logins).toBe(1);
});

test('an expired token is refreshed once for all workers, and the write succeeds', async () => {
  const { provider, createProvider, account } = await createFixture();
  const other = createProvider();
  await Promise.all([provider.ping(), other.ping()]);
  account.expireAccessTokens();
  await Promise.all([
    expectDone(provider.ping()),
    expectDone(other.ping()),
    expectDone(other.create(createDraft({ text: 'Hi' }), allowSend)),
  ]);
  expect(account).toMatchObject({ logins: 1, refreshes: 1 });
  expect(account.getTexts()).toEqual(['Hi']);
});

test('an idle worker renews a stored login that has also expired', async () => {
  const { provider, createProvider, account } = await createFixture();
  await expectDone(provider.ping());
  account.expireAccessTokens();
  await expectDone(createProvider().ping());
  account.expireAccessTokens();
  await expectDone(provider.ping());
  expect(account).toMatchObject({ logins: 1, refreshes: 2 });
});

test('the password is used again when a refresh is rejected, but not after a transient failure', async () => {
  const { provider, account, network } = await createFixture();
  await expectDone(provider.ping());
  account.expireSessions();
  network.faults.once({ operation: 'refresh' }, { kind: 'status', status: 503 });
  expect(await provider.create(createDraft({ text: 'Hi' }), allowSend)).toMatchObject({ kind: 'not-sent' });
  expect(account.logins).toBe(1);
  await expectDone(provider.ping());
  expect(account.logins).toBe(2);
});

test('a wrong password is sent once, and a login with the right one is shared with all workers', async () => {
  const { createProvider, account } = await createFixture();
  const wrong = createProvider({ password: 'not-the-password' });
  const expectedFailure = { kind: 'operator', reason: expect.stringContaining('app password') };
  expect(await wrong.checkAccess()).toEqual(expectedFailure);
  expect(await wrong.create(createDraft({ text: 'Hi' }), allowSend)).toEqual(expectedFailure);
  expect(account.logins).toBe(1);
  await expectDone(createProvider().checkAccess());
  await expectDone(wrong.checkAccess());
});

test('a rejected login is an account failure, not a post failure', async () => {
  const { provider, network } = await createFixture();
  network.faults.once({ operation: 'login' }, { kind: 'status', status: 400 });
  expect(await provider.create(createDraft({ text: 'Hi' }), allowSend)).toMatchObject({ kind: 'operator' });
});

test('a stored login that cannot be read is replaced', async () => {
  const { createProvider } = await createFixture();
  await expectDone(createProvider({}, createSerializedLogin({ token: 'of another shape' })).ping());
});

test('writes go to the server that the DID document names', async () => {
  const [entryway, pds] = await Promise.all([createFixture(), createFixture()]);
  const { identifier, password } = pds.account.config;
  const session = await fetch(`${pds.network.url}/xrpc/com.atproto.server.createSession`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ identifier, password }),
  });
  entryway.network.faults.once({ operation: 'login' }, { kind: 'status', status: 200, body: await session.json() });
  await expectDone(entryway.provider.create(createDraft({ text: 'Hi' }), allowSend));
  expect(pds.account.getTexts()).toEqual(['Hi']);
  expect(entryway.network.requests).toHaveLength(1);
});

test('checkAccess detects a deactivated account', async () => {
  const { provider, network } = await createFixture();
  const body = { active: false, status: 'deactivated' };
  network.faults.once({ operation: 'info' }, { kind: 'status', status: 200, body });
  expect(await provider.checkAccess()).toEqual({ kind: 'operator', reason: expect.stringContaining('deactivated') });
});

test('the format needs no request', async () => {
  const { createProvider, network } = await createFixture();
  const format = await expectDone(createProvider({ max_image_bytes: 1_000_000 }).getFormat());
  expect(format.media.image.maxBytes).toBe(1_000_000);
  expect(format.fits('a'.repeat(300))).toBe(true);
  expect(format.fits('a'.repeat(301))).toBe(false);
  expect(network.requests).toEqual([]);
});
