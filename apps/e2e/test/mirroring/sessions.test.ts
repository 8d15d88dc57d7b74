import { MINUTE, SECOND } from '@tgmirror/base';
import { expect, test, vi } from 'vitest';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';
import { expectPoll, waitUntil } from '../support/wait.ts';

/** Resolves after the sessions in which the accounts log in. */
async function createEnvironment() {
  const environment = await createMirroringEnvironment({
    config: { timing: { lease_seconds: (10 * MINUTE) / SECOND } },
  });
  const { accounts } = environment.getRunningMirror().runtime.store.social;
  await waitUntil(() => accounts.list().every(({ remoteId }) => remoteId !== null));
  await environment.waitUntilIdle();
  return environment;
}

test("a lone post's lease is claimed in the commit that receives it, and its job follows the session", async () => {
  const { getRunningMirror, post, toot } = await createEnvironment();
  const { runtime, jobQueue } = getRunningMirror();
  const { store } = runtime;
  const add = vi.spyOn(jobQueue, 'add');
  const holderCounts: number[] = [];
  const addToInbox = store.telegram.inbox.add.bind(store.telegram.inbox);
  vi.spyOn(store.telegram.inbox, 'add').mockImplementation((updates, origin) => {
    const committed = () => holderCounts.push(store.leases.listHolders('lane:').length);
    if (updates.length > 0) store.db.onTransactionEnd({ committed });
    return addToInbox(updates, origin);
  });
  await post('Hello');
  expect(holderCounts).toEqual([3]);
  await expectPoll(() => add.mock.calls.filter(([, job]) => job.name === 'publish')).toHaveLength(3);
  expect(toot.history).toHaveLength(1);
});

test('a local start sends nothing if the queue must be served first, and leaves the post to a job', async () => {
  const { getRunningMirror, channel, toot, sandbox } = await createEnvironment();
  const { jobQueue } = getRunningMirror();
  vi.spyOn(jobQueue, 'shouldYield').mockResolvedValue(true);
  const add = vi.spyOn(jobQueue, 'add').mockReturnValue(undefined);
  channel.post('Hello');
  await expectPoll(() => add.mock.calls.filter(([queue]) => queue === 'mirror-mastodon').length).toBeGreaterThan(1);
  expect(toot.history).toEqual([]);
  add.mockRestore();
  await sandbox.waitFor(() => toot.history.length === 1);
});

test.each([
  { hasWaitingJob: false, sessionCount: 1 },
  { hasWaitingJob: true, sessionCount: 2 },
])('a backlog that outlasts its time slice takes $sessionCount sessions', async ({ hasWaitingJob, sessionCount }) => {
  const { getRunningMirror, channel, toot, sandbox, clock, waitUntilIdle } = await createEnvironment();
  const { runtime, jobQueue } = getRunningMirror();
  const hold = sandbox.mastodon.faults.hold({ operation: 'create' }, 'after');
  const release = vi.spyOn(runtime.mirroring.publishStore, 'release');
  for (const text of ['One', 'Two', 'Three']) channel.post(text);
  await hold.arrived;
  vi.spyOn(jobQueue, 'shouldYield').mockResolvedValue(hasWaitingJob);
  clock.advance(3 * SECOND);
  hold.release();
  await sandbox.waitFor(() => toot.history.length === 3);
  await waitUntilIdle();
  const accountId = runtime.store.social.accounts.findIdByName('toot');
  expect(release.mock.calls.filter(([lease]) => lease.accountId === accountId)).toHaveLength(sessionCount);
});
