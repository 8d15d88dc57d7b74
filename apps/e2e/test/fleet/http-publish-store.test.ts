import { randomBytes } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createLogger, UserError } from '@tgmirror/base';
import { createTemporaryFiles } from '@tgmirror/base/testing';
import type { Http, HttpResult } from '@tgmirror/http';
import { createHttpPublishStore } from '@tgmirror/publish-store';
import { createImage, OffsetClock } from '@tgmirror/sandbox';
import { expect, test, vi } from 'vitest';
import { openMirror } from '../support/mirror.ts';
import { createTestEnvironment } from '../support/test-environment.ts';
import { startStoreDaemon } from './publish-stores.ts';

const LEASE = { name: 'lane:1', fence: 1, accountId: 1, credentials: 'key' };
const CONNECTION_CLOSED: HttpResult = { kind: 'unknown', reason: 'other side closed' };

async function startRemoteStore() {
  const environment = await createTestEnvironment();
  const { runtime } = await openMirror(environment);
  const clientOptions = await startStoreDaemon(runtime);
  return {
    ...clientOptions,
    clientOptions,
    environment,
    store: runtime.mirroring.publishStore,
    publishStore: createHttpPublishStore(clientOptions),
  };
}

/** A store whose every request returns `httpResult` and advances the clock by one second. */
function createFailingStore(httpResult: HttpResult) {
  const clock = new OffsetClock();
  const send = vi.fn(async () => {
    clock.advance(1000);
    return httpResult;
  });
  const clockWithoutSleep = { now: () => clock.now(), sleep: async () => undefined };
  return {
    send,
    publishStore: createHttpPublishStore({
      url: 'http://127.0.0.1',
      token: 't',
      http: { send },
      clock: clockWithoutSleep,
    }),
  };
}

const createExpectedError = (code: string, subject: string) => ({ code, message: expect.stringContaining(subject) });

test('a wrong token, URL or protocol is a configuration error that names the fix', async () => {
  const { clientOptions, url, http } = await startRemoteStore();
  const newerProtocolHttp: Http = {
    send: (request) => http.send({ ...request, headers: { ...request.headers, 'tgmirror-ledger': '999' } }),
  };
  for (const [overrides, subject] of [
    [{ token: 'another-token' }, 'http.token'],
    [{ url: `${url}/v1` }, '--store'],
    [{ http: newerProtocolHttp }, '999'],
  ] as const) {
    const connecting = createHttpPublishStore({ ...clientOptions, ...overrides }).waitUntilReachable(
      createLogger('silent'),
    );
    await expect(connecting).rejects.toMatchObject(createExpectedError('config', subject));
  }
  expect(await createHttpPublishStore({ ...clientOptions, url: `${url}/` }).listAccounts()).toHaveLength(3);
  expect(() => createHttpPublishStore({ ...clientOptions, url: 'localhost:8787' })).toThrow(
    expect.objectContaining(createExpectedError('invalid', '--store')),
  );
});

test('an oversized or malformed call is rejected', async () => {
  const { publishStore } = await startRemoteStore();
  await expect(publishStore.submit('x', { message: 'x'.repeat(9 * 2 ** 20) })).rejects.toMatchObject({
    code: 'too_large',
  });
  await expect(publishStore.renew({ name: 'lane:1' } as never)).rejects.toMatchObject(
    createExpectedError('invalid', 'renew.0.fence'),
  );
});

test("the daemon's errors keep their class and code", async () => {
  const { publishStore, store } = await startRemoteStore();
  vi.spyOn(store, 'renew')
    .mockRejectedValueOnce(new UserError('unavailable', 'The database is busy.', { retry_at: 'soon' }))
    .mockRejectedValueOnce(new TypeError('a bug'));
  await expect(publishStore.renew(LEASE)).rejects.toMatchObject({ code: 'unavailable', details: { retry_at: 'soon' } });
  await expect(publishStore.renew(LEASE)).rejects.not.toBeInstanceOf(UserError);
});

test('a large file is transferred as raw bytes', async () => {
  const { clientOptions, store, http } = await startRemoteStore();
  const bytes = randomBytes(40 * 2 ** 20);
  vi.spyOn(store, 'readMedia').mockResolvedValue({ kind: 'file', bytes });
  const send = vi.spyOn(http, 'send');
  const download = await createHttpPublishStore(clientOptions).readMedia({ key: 'video' }, createTemporaryFiles());
  expect(download.kind === 'file' && readFileSync(download.path).equals(bytes)).toBe(true);
  expect(await send.mock.results[0]?.value).toHaveProperty('headers.content-length', String(bytes.length));
});

test('a stored file is served, also after it has been deleted from disk', async () => {
  const { environment, publishStore } = await startRemoteStore();
  const bytes = await createImage();
  const message = { ...environment.channel.post({ photo: bytes }) };
  await publishStore.submit('x', { message });
  const { file_unique_id: key = '', file_id: fileId } = message.photo?.at(-1) ?? {};
  expect(await publishStore.readMedia({ key, fileId }, createTemporaryFiles())).toEqual({ kind: 'file', bytes });
  rmSync(join(environment.directory, 'data', 'media'), { recursive: true });
  expect(await publishStore.readMedia({ key, fileId }, createTemporaryFiles())).toEqual({ kind: 'file', bytes });
});

test('saveLogin is retried after a connection error', async () => {
  const { publishStore, http } = await startRemoteStore();
  const request = { credentials: 'key', owner: 'worker' };
  const claim = await publishStore.claimLogin(request);
  vi.spyOn(http, 'send').mockResolvedValueOnce(CONNECTION_CLOSED);
  if (claim.kind === 'renew') await publishStore.saveLogin(claim.lease, 'key', { jwt: 'one' });
  expect(await publishStore.claimLogin(request)).toEqual({ kind: 'ready', login: { jwt: 'one' } });
});

test.for<HttpResult>([
  CONNECTION_CLOSED,
  { kind: 'response', status: 502, headers: {}, body: Buffer.from('Bad Gateway') },
])(
  'an unreachable daemon ($kind) is unavailable: immediately for a claim, after retries for a release',
  async (httpResult) => {
    const { publishStore, send } = createFailingStore(httpResult);
    const unavailableError = createExpectedError('unavailable', 'http://127.0.0.1');
    await expect(publishStore.claim({ account: 'toot', credentials: 'key', owner: 'me' })).rejects.toMatchObject(
      unavailableError,
    );
    expect(send).toHaveBeenCalledOnce();
    await expect(publishStore.release(LEASE)).rejects.toMatchObject(unavailableError);
    expect(send.mock.calls.length).toBeGreaterThan(2);
  },
);
