import { MINUTE, SECOND, UserError } from '@tgmirror/base';
import type { HoldStage, Operation } from '@tgmirror/sandbox';
import { describe, expect, test, vi } from 'vitest';
import { getWriteTypes } from '../support/networks.ts';
import { ingestMessages } from '../support/updates.ts';
import { ACCOUNT_NAMES, createManualEnvironment, RECONCILE_MS, type TestAccountName } from './fixture.ts';

/** An environment in which a second process can stall in a request until its lease expires. */
async function createLeaseEnvironment(name: TestAccountName) {
  const environment = await createManualEnvironment(name, { chats: ['sport'] });
  const stalledProcess = await environment.openProcess();
  environment.toot.settings.idempotency = 'ignored';
  environment.bird.settings.duplicateWindowMs = 0;

  /** Stalls the second process in `operation` until its lease expires. Returns a function that resumes it. */
  async function stallAt(operation: Operation, when: HoldStage = 'before') {
    const hold = environment.network.faults.hold({ operation }, when);
    const session = (await stalledProcess.runtime.mirroring.publishers.get(name)).publisher.run();
    await hold.arrived;
    await environment.advanceClock(11 * SECOND);
    return async () => {
      hold.release();
      expect((await session).outcome).toBe('lease-lost');
    };
  }
  return { ...environment, stallAt };
}

describe.each(ACCOUNT_NAMES)('on %s, a worker that resumes after its lease has expired', (name) => {
  test('sends nothing more and changes no state', async () => {
    const { account, channel, stallAt, publishDue, getPublication, countRequests, getAccount, ...mirror } =
      await createLeaseEnvironment(name);
    const message = channel.post('First');
    await ingestMessages(mirror, message, channel.post('Second'));
    const resumeWorker = await stallAt('create', 'after');
    await mirror.edit(message, 'First, edited');
    const [before, createCount] = [await getPublication(message), countRequests('create')];
    await resumeWorker();
    await publishDue();
    expect(await getPublication(message)).toEqual(before);
    expect(countRequests('create')).toEqual(createCount);
    await mirror.edit(message, 'First, edited twice');
    expect(account.getTexts().sort()).toEqual(['First, edited twice', 'Second']);
    expect((await getAccount())?.lost_leases).toBe(1);
  });

  test('has its late write of a retracted post deleted', async () => {
    const { account, channel, stallAt, advanceClock, toSelector, ...mirror } = await createLeaseEnvironment(name);
    const message = channel.post('Oops');
    await ingestMessages(mirror, message);
    const resumeWorker = await stallAt('create');
    await mirror.call('publications.retract', toSelector(message));
    await advanceClock(RECONCILE_MS);
    await resumeWorker();
    expect(account.getTexts()).toEqual(['Oops']);
    await advanceClock(0);
    expect(account.getTexts()).toEqual([]);
  });
});

test('a late write is stored even if the response that reports the lost lease does not arrive', async () => {
  const { toot, channel, network, advanceClock, openProcess, ...mirror } = await createLeaseEnvironment('toot');
  const { publishStore, publishers } = (await openProcess()).runtime.mirroring;
  await ingestMessages(mirror, channel.post('Hello'));
  const hold = network.faults.hold({ operation: 'create' }, 'before');
  const session = (await publishers.get('toot')).publisher.run();
  await hold.arrived;
  await advanceClock(11 * SECOND);
  await advanceClock(RECONCILE_MS);
  vi.spyOn(publishStore, 'write').mockRejectedValue(new UserError('unavailable', 'No response.'));
  hold.release();
  await expect(session).rejects.toThrow('No response.');
  expect(toot.getTexts()).toEqual(['Hello', 'Hello']);
  await advanceClock(0);
  expect(toot.getTexts()).toEqual(['Hello']);
});

test('on X, the id from a late response resolves the held post', async () => {
  const { bird, channel, stallAt, advanceClock, getPublication, ...mirror } = await createLeaseEnvironment('bird');
  const message = channel.post('Hello');
  await ingestMessages(mirror, message);
  const resumeWorker = await stallAt('create');
  await advanceClock(RECONCILE_MS);
  expect((await getPublication(message))?.status).toBe('held');
  await resumeWorker();
  await advanceClock(0);
  expect((await getPublication(message))?.status).toBe('published');
  expect(bird.getTexts()).toEqual(['Hello']);
});

test.each(['toot', 'bird'] as const)(
  'on %s, a late write does not claim a remote post that is linked to an identical post',
  async (name) => {
    const { account, network, channel, chats, stallAt, advanceClock, getPublication, toSelector, ...mirror } =
      await createLeaseEnvironment(name);
    const [original, identical] = [channel.post('Goal'), chats[0].post('Goal')];
    await ingestMessages(mirror, identical);
    network.faults.once({ operation: 'create' }, { kind: 'reset' });
    await mirror.publishDue();
    await ingestMessages(mirror, original);
    const resumeWorker = await stallAt('create', 'after');
    await advanceClock(RECONCILE_MS);
    await mirror.call('publications.resolve', { ...toSelector(identical), url: account.getTimeline()[0]?.url });
    await resumeWorker();
    await advanceClock(0);
    expect(await getPublication(original)).toMatchObject({ status: 'held', urls: [] });
    expect(account.getTexts()).toEqual(['Goal']);
  },
);

test('a late edit is overwritten by the current version', async () => {
  const { toot, channel, stallAt, post, edit, advanceClock, ...mirror } = await createLeaseEnvironment('toot');
  const message = await post('One');
  await ingestMessages(mirror, channel.edit(message, 'Two'));
  const resumeWorker = await stallAt('edit');
  await edit(message, 'Three');
  await resumeWorker();
  expect(toot.getTexts()).toEqual(['Two']);
  await advanceClock(0);
  expect(toot.getTexts()).toEqual(['Three']);
});

test('an edit with an unknown outcome is not assumed to be applied', async () => {
  const { toot, network, channel, post, edit, advanceClock, ...mirror } = await createLeaseEnvironment('toot');
  const message = await post('One');
  network.faults.once({ operation: 'edit' }, { kind: 'reset' });
  await edit(message, 'Two');
  await advanceClock(2 * SECOND);
  await edit(message, 'Three');
  await ingestMessages(mirror, channel.edit(message, 'Two'));
  await advanceClock(RECONCILE_MS);
  expect(toot.getTexts()).toEqual(['Two']);
});

test.each(['before', 'after'])(
  'one remote post remains when a stalled create is applied %s a resend that got no response',
  async (order) => {
    const { toot, channel, stallAt, advanceClock, getPublication, deferWrite, ...mirror } =
      await createLeaseEnvironment('toot');
    const message = channel.post('Hello');
    await ingestMessages(mirror, message);
    const resumeWorker = await stallAt('create');
    const steps = [resumeWorker, deferWrite({ operation: 'create' })];
    await advanceClock(RECONCILE_MS);
    for (const runStep of order === 'before' ? steps : steps.reverse()) {
      await runStep();
      await advanceClock(10 * SECOND);
    }
    await advanceClock(RECONCILE_MS);
    await advanceClock(MINUTE);
    expect(getWriteTypes(toot)).toEqual(['create', 'create', 'delete']);
    expect(await getPublication(message)).toMatchObject({
      status: 'published',
      urls: toot.getTimeline().map(({ url }) => url),
    });
  },
);
