import { MINUTE } from '@tgmirror/base';
import { createTemporaryFiles } from '@tgmirror/base/testing';
import { createImage } from '@tgmirror/sandbox';
import { assert, describe, expect, test } from 'vitest';
import {
  ATTEMPT,
  createAttemptChange,
  createPublishedChange,
  createWriteBatch,
  openPublishStore,
  REMOTE_POST,
} from './publish-stores.ts';

const LEASE_MS = 10 * MINUTE;

describe.each(['SQLite', 'HTTP'] as const)('the publish store over %s', (transport) => {
  test("grants an account to one claim at a time, with its tasks in order and the store's time", async () => {
    const { publishStore, clock, submit, tryClaim } = await openPublishStore(transport);
    expect(await tryClaim()).toBeUndefined();
    await submit('One', 'Two');
    clock.advance(LEASE_MS);
    const granted = (await Promise.all([tryClaim('a'), tryClaim('a'), tryClaim('b')])).flatMap((claim) => claim ?? []);
    expect(granted).toMatchObject([{ timing: { leaseMs: LEASE_MS }, tasks: [{ messageId: 1 }, { messageId: 2 }] }]);
    assert(granted[0]);
    expect(granted[0].now).toBeGreaterThan(Date.now() + LEASE_MS / 2);
    expect(await publishStore.load(granted[0].lease)).toEqual(granted[0].tasks);
  });

  test('lists its accounts, and grants an idle account only with evenIfIdle', async () => {
    const { publishStore, tryClaim } = await openPublishStore(transport);
    expect(await publishStore.listAccounts()).toContainEqual({ name: 'bird', provider: 'x' });
    expect(await tryClaim('first', true)).toMatchObject({ tasks: [], remoteId: null });
    await expect(publishStore.claim({ account: 'nobody', credentials: '', owner: '' })).rejects.toMatchObject({
      code: 'config',
      message: expect.stringContaining('"nobody"'),
    });
  });

  test('keeps a renewed lease, and never renews one that has expired', async () => {
    const { publishStore, clock, submit, claim, tryClaim } = await openPublishStore(transport);
    await submit('One');
    const { lease } = await claim();
    for (let renewalCount = 0; renewalCount < 3; renewalCount++) {
      clock.advance(LEASE_MS / 2);
      expect(await publishStore.renew(lease)).toBe(true);
      expect(await publishStore.renew(lease)).toBe(true);
    }
    expect(await tryClaim('second')).toBeUndefined();
    clock.advance(LEASE_MS);
    expect(await publishStore.renew(lease)).toBe(false);
    expect((await claim('second')).lease.fence).toBeGreaterThan(lease.fence);
  });

  test('rejects every write with an old fence, and passes its open attempt to the next holder', async () => {
    const { publishStore, clock, submit, claim, call } = await openPublishStore(transport);
    await submit('One');
    const expired = await claim();
    await publishStore.write(expired.lease, createWriteBatch(1, [], createAttemptChange(expired.firstTask)));
    clock.advance(LEASE_MS);
    const next = await claim('second');
    expect(next.firstTask.attempt).toEqual({ ...ATTEMPT, endedAt: expect.any(Number), abandoned: true });

    expect(
      await publishStore.write(expired.lease, createWriteBatch(2, [createPublishedChange(expired.firstTask)])),
    ).toBe('lost');
    expect(await publishStore.bind(expired.lease, { id: 'remote', handle: 'toot' })).toBe(false);
    expect(await publishStore.load(expired.lease)).toEqual([]);
    await publishStore.release(expired.lease, { kind: 'operator', reason: 'Revoked.' });
    expect(await publishStore.load(next.lease)).toEqual(next.tasks);
    expect(await call('publications.list')).toMatchObject([{ status: 'waiting', urls: [] }]);
  });

  test('stores only the remote post from an expired lease, as a late write', async () => {
    const { publishStore, clock, submit, claim, call } = await openPublishStore(transport);
    await submit('One');
    const { lease, firstTask } = await claim();
    await publishStore.write(lease, createWriteBatch(1, [], createAttemptChange(firstTask)));
    clock.advance(LEASE_MS);
    expect(await publishStore.write(lease, createWriteBatch(2, [createPublishedChange(firstTask)]))).toBe('lost');
    await publishStore.recordLateWrites(lease, [{ publicationId: firstTask.id, attempt: ATTEMPT, copy: REMOTE_POST }]);
    expect(await call('publications.list')).toMatchObject([{ status: 'waiting', urls: [] }]);
    expect((await claim('second')).tasks).toMatchObject([
      { lateWrite: { attempt: ATTEMPT, copy: REMOTE_POST, isRecorded: false } },
    ]);
  });

  test('returns the same result for a repeated call', async () => {
    const { publishStore, submit, claim, call } = await openPublishStore(transport);
    const callTwice = async <T>(sendCall: () => Promise<T>): Promise<T> => {
      const result = await sendCall();
      expect(await sendCall()).toEqual(result);
      return result;
    };
    await submit('One', 'Two');
    const { lease, firstTask, tasks } = await claim();
    assert(tasks[1]);
    const combinedBatch = createWriteBatch(2, [createPublishedChange(firstTask)], createAttemptChange(tasks[1]));
    expect(await callTwice(() => publishStore.bind(lease, { id: 'remote', handle: 'toot' }))).toBe(true);
    expect(
      await callTwice(() => publishStore.write(lease, createWriteBatch(1, [], createAttemptChange(firstTask)))),
    ).toBe('written');
    expect(await callTwice(() => publishStore.write(lease, combinedBatch))).toBe('written');
    expect(await callTwice(() => publishStore.load(lease))).toMatchObject([{ messageId: 2, attempt: ATTEMPT }]);
    expect(await callTwice(() => publishStore.lookUpRemoteIds(lease, [REMOTE_POST.id, '78']))).toEqual({
      owners: { [REMOTE_POST.id]: firstTask.id },
      lateWriteOwners: {},
      attempts: [ATTEMPT],
    });
    await callTwice(() => publishStore.release(lease, { kind: 'outage', reason: 'Down.', until: 0 }));
    expect(await claim()).toMatchObject({ remoteId: 'remote', outages: 1, spending: { dollars: 2 } });
    expect(await call('publications.list', { status: 'published' })).toMatchObject([{ urls: [REMOTE_POST.url] }]);
  });

  test('stores one late write for a repeated batch', async () => {
    const { publishStore, submit, claim } = await openPublishStore(transport);
    await submit('One');
    const { lease, firstTask } = await claim();
    const batch = createWriteBatch(1, [
      { ...createPublishedChange(firstTask), pendingWrite: { attempt: ATTEMPT, copy: REMOTE_POST, dueAt: 0 } },
    ]);
    await publishStore.write(lease, batch);
    await publishStore.write(lease, batch);
    const [task] = await publishStore.load(lease);
    assert(task?.lateWrite);
    await publishStore.write(
      lease,
      createWriteBatch(2, [{ id: task.id, rowVersion: task.rowVersion, lateWriteUpdate: { id: task.lateWrite.id } }]),
    );
    expect(await publishStore.load(lease)).toEqual([]);
  });

  test('rejects a batch with an older sequence number', async () => {
    const { publishStore, submit, claim } = await openPublishStore(transport);
    await submit('One');
    const { lease, firstTask } = await claim();
    await publishStore.write(lease, createWriteBatch(1, [], createAttemptChange(firstTask)));
    await publishStore.write(lease, createWriteBatch(2, [createPublishedChange(firstTask)]));
    expect(await publishStore.write(lease, createWriteBatch(1, [], createAttemptChange(firstTask)))).toBe('rejected');
    expect(await publishStore.lookUpRemoteIds(lease, [])).toEqual({ owners: {}, lateWriteOwners: {}, attempts: [] });
  });

  test('rejects an attempt on a post that has changed since it was loaded', async () => {
    const { publishStore, channel, claim } = await openPublishStore(transport);
    const message = channel.post('One');
    await publishStore.submit('mastodon', { message: { ...message } });
    const { lease, firstTask } = await claim();
    await publishStore.submit('mastodon', { message: { ...message, text: 'Uno', edit_date: message.date + 1 } });
    expect(await publishStore.write(lease, createWriteBatch(1, [], createAttemptChange(firstTask)))).toBe('rejected');
    expect(await publishStore.load(lease)).toMatchObject([{ revision: firstTask.revision + 1, attempt: null }]);
  });

  test('suspends an account until the time given in its release', async () => {
    const { publishStore, clock, submit, claim, tryClaim } = await openPublishStore(transport);
    await submit('One');
    const { lease, now } = await claim();
    await publishStore.release(lease, { kind: 'rate-limit', reason: 'Too many.', until: now + MINUTE });
    expect(await tryClaim()).toBeUndefined();
    clock.advance(MINUTE);
    await publishStore.release((await claim()).lease);
    expect(await claim()).toMatchObject({ outages: 0 });
  });

  test('shares a login, which one worker at a time may renew', async () => {
    const { publishStore, clock } = await openPublishStore(transport);
    const claimLogin = (stale?: { jwt: string }) =>
      publishStore.claimLogin({ credentials: 'key', owner: 'any', stale });
    const claimRenewal = async (stale?: { jwt: string }) => {
      const claim = await claimLogin(stale);
      assert(claim.kind === 'renew');
      expect(claim.stored).toEqual(stale);
      expect(await claimLogin(stale)).toEqual({ kind: 'busy' });
      return claim.lease;
    };
    await publishStore.saveLogin(await claimRenewal(), 'key');
    const firstLease = await claimRenewal();
    await publishStore.saveLogin(firstLease, 'key', { jwt: 'one' });
    expect(await claimLogin()).toEqual({ kind: 'ready', login: { jwt: 'one' } });

    const expiredLease = await claimRenewal({ jwt: 'one' });
    clock.advance(LEASE_MS);
    await publishStore.saveLogin(await claimRenewal({ jwt: 'one' }), 'key', { jwt: 'two' });
    await publishStore.saveLogin(expiredLease, 'key', { jwt: 'late' });
    await publishStore.saveLogin(firstLease, 'key', { jwt: 'one' });
    expect(await claimLogin({ jwt: 'one' })).toEqual({ kind: 'ready', login: { jwt: 'two' } });
  });

  test("returns a file's bytes, or the reason why it is unavailable", async () => {
    const { publishStore, channel, sandbox } = await openPublishStore(transport);
    const bytes = await createImage();
    const message = { ...channel.post({ photo: bytes }) };
    await publishStore.submit('mastodon', { message });
    await sandbox.telegram.stop();
    const key = String(message.photo?.at(-1)?.file_unique_id);
    const download = await publishStore.readMedia({ key }, createTemporaryFiles());
    expect(download.kind === 'file' && download.bytes.equals(bytes)).toBe(true);
    expect(await publishStore.readMedia({ key: 'other' }, createTemporaryFiles())).toMatchObject({
      kind: 'unavailable',
    });
    expect(await publishStore.readMedia({ key: 'other', fileId: 'id' }, createTemporaryFiles())).toMatchObject({
      kind: 'later',
      outage: true,
    });
  });

  test('accepts a job once, and rejects invalid data with the name of the field', async () => {
    const { publishStore, channel, call } = await openPublishStore(transport);
    const message = { ...channel.post('One') };
    const result = await publishStore.submit('x', { message });
    expect(result).toMatchObject({ action: 'x.mirror_telegram_message', publications: [{ account: 'bird' }] });
    expect(await publishStore.submit('x', { message })).toEqual(result);
    expect(await call('publications.list')).toHaveLength(1);
    for (const [data, field] of [
      [{ message, dry_run: 1 }, 'data.dry_run:'],
      [null, 'data:'],
    ] as const) {
      const expectedError = { name: 'UserError', code: 'invalid', message: expect.stringContaining(field) };
      await expect(async () => publishStore.submit('x', data)).rejects.toMatchObject(expectedError);
    }
  });
});
