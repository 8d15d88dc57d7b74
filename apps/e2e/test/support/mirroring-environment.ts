import { MINUTE } from '@tgmirror/base';
import { listDuePublications } from '@tgmirror/planning';
import type { Plugin } from '@tgmirror/plugins';
import type { RuntimeOptions } from '@tgmirror/runtime';
import { OffsetClock } from '@tgmirror/sandbox';
import { hasAccountLease, startMirror } from './mirror.ts';
import { listNetworkRequests } from './networks.ts';
import { createTestEnvironment, type TestEnvironmentOptions } from './test-environment.ts';
import { getMessageRef, type MessageKey } from './updates.ts';
import { waitUntil } from './wait.ts';

/** A test environment with a running in-process worker, and a clock that the test can advance. */
export async function createMirroringEnvironment({
  cards,
  plugins,
  ...options
}: TestEnvironmentOptions & Pick<RuntimeOptions, 'cards'> & { plugins?: Plugin[] } = {}) {
  const clock = new OffsetClock();
  const environment = await createTestEnvironment({ ...options, clock });
  const startNewMirror = () => startMirror(environment, { clock, plugins, ...(cards && { cards }) });
  let mirror = await startNewMirror();
  const { telegram } = environment.sandbox;

  function isIdle() {
    const { social, telegram: projection } = mirror.runtime.store;
    if (telegram.pendingUpdateCount > 0 || projection.inbox.hasWaiting()) return false;
    if (social.albums.listDueAlbums(Number.MAX_SAFE_INTEGER).length > 0 || hasAccountLease(mirror.runtime))
      return false;
    const runnableAccounts = social.accounts
      .list()
      .filter((account) => !account.pausedBy && account.backoffUntil < clock.now() + 10 * MINUTE);
    return runnableAccounts.every(({ id }) => listDuePublications(social, id, clock.now(), 1).length === 0);
  }
  /** Resolves when every update is ingested and no publication is due. */
  const waitUntilIdle = () => waitUntil(isIdle);
  const call: typeof mirror.call = (name, input) => mirror.call(name, input);
  const listPublications = (message: MessageKey) => call('publications.show', { ref: getMessageRef(message) });

  await waitUntilIdle();
  return {
    ...environment,
    clock,
    /** Returns the current worker's runtime and job queue. `restart` replaces both. */
    getRunningMirror: () => mirror,
    call,
    waitUntilIdle,
    listPublications,
    /** Returns the status of the message's publication on each account, by account name. */
    getStatuses: async (message: MessageKey) =>
      Object.fromEntries((await listPublications(message)).map(({ account, status }) => [account, status])),
    getPublication: async (message: MessageKey, account: string) =>
      (await listPublications(message)).find((row) => row.account === account),
    /** Advances the clock, and waits until the worker is idle. */
    async advanceClock(delayMs: number) {
      clock.advance(delayMs);
      await waitUntilIdle();
    },
    /** Posts in the channel, and waits until the worker is idle. */
    async post(input: Parameters<typeof environment.channel.post>[0]) {
      const message = environment.channel.post(input);
      await waitUntilIdle();
      return message;
    },
    async edit(...args: Parameters<typeof environment.channel.edit>) {
      environment.channel.edit(...args);
      await waitUntilIdle();
    },
    /** Counts the requests to the three networks, except those of a login. */
    countRequests: () => listNetworkRequests(environment.sandbox).length,
    /** Stops the worker, runs `whileStopped`, and starts a new worker. */
    async restart(whileStopped: () => unknown) {
      await mirror.close();
      await whileStopped();
      mirror = await startNewMirror();
      await waitUntilIdle();
    },
  };
}
