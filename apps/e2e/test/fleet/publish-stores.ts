import { toJsonText } from '@tgmirror/base';
import { startDaemon } from '@tgmirror/daemon';
import { HttpClient } from '@tgmirror/http';
import type { Attempt, PublishTask } from '@tgmirror/publication';
import { createHttpPublishStore, type StoreProtocol } from '@tgmirror/publish-store';
import {
  type AccountClaim,
  type AttemptStart,
  type BufferedChange,
  serializeChange,
  type WriteBatch,
} from '@tgmirror/publisher';
import { InProcessJobQueue } from '@tgmirror/queue';
import { OffsetClock } from '@tgmirror/sandbox';
import { assert, onTestFinished } from 'vitest';
import type { Mirror } from '../support/mirror.ts';
import { openMirror } from '../support/mirror.ts';
import { createTestEnvironment } from '../support/test-environment.ts';

/** Starts a daemon on `runtime`. Returns the options with which an `HttpPublishStore` reaches it. */
export async function startStoreDaemon(runtime: Mirror['runtime']) {
  const jobQueue = new InProcessJobQueue(runtime.log);
  const daemon = await startDaemon(runtime, jobQueue);
  const http = new HttpClient();
  onTestFinished(async () => void (await Promise.all([http.close(), daemon.close(), jobQueue.close()])));
  return { url: daemon.url, token: String(runtime.config.http.token), http };
}

export const STORE_IMPLEMENTATIONS = {
  SQLite: async (runtime: Mirror['runtime']): Promise<StoreProtocol> =>
    Object.assign(runtime.mirroring.publishStore, { submit: runtime.publishing.submitJob }),
  HTTP: async (runtime: Mirror['runtime']): Promise<StoreProtocol> =>
    createHttpPublishStore(await startStoreDaemon(runtime)),
};

/** Opens the `PublishStore` for `transport`, with no worker and a clock that the test can advance. */
export async function openPublishStore(transport: keyof typeof STORE_IMPLEMENTATIONS) {
  const environment = await createTestEnvironment({ config: { timing: { lease_seconds: 600 } } });
  const clock = new OffsetClock();
  const mirror = await openMirror(environment, { clock });
  const publishStore = await STORE_IMPLEMENTATIONS[transport](mirror.runtime);
  const tryClaim = (owner = 'first', evenIfIdle = false) =>
    publishStore.claim({ account: 'toot', credentials: 'key', owner, evenIfIdle });

  async function submit(...texts: string[]): Promise<void> {
    for (const text of texts) await publishStore.submit('mastodon', { message: { ...environment.channel.post(text) } });
  }

  /** Claims the account `toot`, which must be unclaimed and have a task. */
  async function claim(owner?: string): Promise<AccountClaim & { firstTask: PublishTask }> {
    const claimed = await tryClaim(owner);
    assert(claimed?.tasks[0]);
    return { ...claimed, firstTask: claimed.tasks[0] };
  }
  return { ...environment, ...mirror, clock, publishStore, submit, tryClaim, claim };
}

export const REMOTE_POST = { id: '77', url: 'https://mastodon.example/@toot/77' };

export const ATTEMPT: Attempt = {
  id: 'attempt',
  revision: 1,
  startedAt: 1,
  sends: 1,
  endedAt: null,
  write: {
    op: 'create',
    index: 0,
    fingerprint: 'fingerprint',
    draft: {
      part: { text: 'One', facets: [], media: [] },
      uploads: [],
      slot: { chatId: -1, messageId: 1, date: 1, part: 0 },
      idempotencyKey: 'once',
      createdAt: 1,
    },
  },
};

export const createAttemptChange = ({ id, rowVersion }: PublishTask): AttemptStart => ({
  id,
  rowVersion,
  attempt: toJsonText(ATTEMPT),
});

export const createPublishedChange = ({ id, rowVersion }: PublishTask): BufferedChange => ({
  id,
  rowVersion,
  attempt: null,
  confirmedWrite: { attempt: ATTEMPT, copy: REMOTE_POST },
  remoteState: { generation: 0, parts: [{ copy: REMOTE_POST, stored: 'fingerprint', createdAt: 1 }] },
  result: {
    intent: 'publish',
    track: 'live',
    status: 'published',
    reason: null,
    cause: null,
    dueAt: 0,
    failureCount: 0,
  },
});

export const createWriteBatch = (
  sequence: number,
  changes: BufferedChange[],
  attemptStart?: AttemptStart,
): WriteBatch => ({
  sequence,
  changes: changes.map(serializeChange),
  attemptStart,
  spending: { day: 1, dollars: sequence, correctionDollars: 0 },
});
