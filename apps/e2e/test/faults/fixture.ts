import { EventEmitter, once } from 'node:events';
import { MINUTE } from '@tgmirror/base';
import { catchUp } from '@tgmirror/operations';
import type { Operation, RequestMatch } from '@tgmirror/sandbox';
import { OffsetClock } from '@tgmirror/sandbox';
import type { Message } from '@tgmirror/telegram';
import { openMirror } from '../support/mirror.ts';
import { listRequests } from '../support/networks.ts';
import {
  createTestEnvironment,
  type TestEnvironment,
  type TestEnvironmentOptions,
} from '../support/test-environment.ts';
import { getMessageRef, ingestMessages } from '../support/updates.ts';

/** The default of `reconcile_seconds`. */
export const RECONCILE_MS = 2 * MINUTE;

export const CREATE = { operation: 'create' } as const;
export const WRITE_OPERATIONS: readonly Operation[] = ['create', 'edit', 'delete'];

const NETWORKS = { sky: 'bluesky', toot: 'mastodon', bird: 'x' } as const;
export type TestAccountName = keyof typeof NETWORKS;
export const ACCOUNT_NAMES = Object.keys(NETWORKS) as TestAccountName[];

/**
 * A test environment with no worker: publishers run only when the test calls them. `name` is the account under test,
 * and `chats` lists the usernames of further channels routed to it. Backoffs use the maximum jitter.
 */
export async function createManualEnvironment(
  name: TestAccountName,
  { chats: usernames = [], ...options }: TestEnvironmentOptions & { chats?: string[] } = {},
) {
  const clock = new OffsetClock();
  const environment = await createTestEnvironment({ ...options, clock });
  const chats = usernames.map((username) => environment.sandbox.telegram.addChannel({ username }));
  environment.config.routes?.push(...chats.map(({ id }) => ({ from: id, to: [name] })));

  /** Opens the same database as another process would. */
  async function openProcess() {
    const mirror = await openMirror(environment, { clock, random: () => 1 });
    return { ...mirror, publishDue: () => catchUp(mirror.runtime) };
  }
  const mirror = await openProcess();
  const network = environment.sandbox[NETWORKS[name]];

  async function ingestAndPublish(message: Message): Promise<Message> {
    await ingestMessages(mirror, message);
    await mirror.publishDue();
    return message;
  }
  return {
    ...environment,
    ...mirror,
    chats,
    clock,
    openProcess,
    network,
    account: environment[name],
    post: (input: Parameters<TestEnvironment['channel']['post']>[0]) =>
      ingestAndPublish(environment.channel.post(input)),
    edit: (message: Message, text: string) => ingestAndPublish(environment.channel.edit(message, text)),
    /** Advances the clock, and publishes what is due. */
    async advanceClock(ms: number) {
      clock.advance(ms);
      await mirror.publishDue();
    },
    /** Responds to the next matching request with a 504. Returns a function that applies that write later. */
    deferWrite(match: RequestMatch) {
      const trigger = new EventEmitter();
      network.faults.once(match, { kind: 'apply-late', after: once(trigger, 'apply') });
      return async () => {
        const { length } = environment[name].history;
        trigger.emit('apply');
        await network.waitFor(() => environment[name].history.length > length);
      };
    },
    toSelector: (message: Message) => ({ ref: getMessageRef(message), account: name }),
    getPublication: async (message: Message) =>
      (await mirror.call('publications.show', { ref: getMessageRef(message) })).find(({ account }) => account === name),
    getAccount: async () => (await mirror.call('accounts.list')).find(({ account }) => account === name),
    /** Counts the requests for `operation` that the account's network has received. */
    countRequests: (operation: Operation) => listRequests(network, operation).length,
  };
}
