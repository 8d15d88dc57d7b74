// The entry point of the publisher thread. See `PublisherThreadHost`.
import { workerData } from 'node:worker_threads';
import { createLogger, registerSecret, systemClock } from '@tgmirror/base';
import type { AccountConfig } from '@tgmirror/config';
import { HttpClient } from '@tgmirror/http';
import { LinkCardFetcher } from '@tgmirror/media';
import { createIdleResult, type Publisher, PublisherFactory } from '@tgmirror/publisher';
import { createProvider, PROVIDERS } from '../providers.ts';
import { Channel } from './channel.ts';
import { connectToMainThread } from './main-thread-client.ts';
import type { MainCalls, ThreadCalls, ThreadData } from './protocol.ts';

const { port, owner, temporaryDirectory, proxy, log_level: logLevel }: ThreadData = workerData;
const publishers = new Map<number, Promise<Publisher>>();
const sessions = new Map<number, AbortController>();

const handlers: ThreadCalls = {
  registerSecrets(secrets) {
    for (const secret of secrets) registerSecret(secret);
  },
  openPublisher(publisherId, name, keys) {
    const account = { ...keys, definition: PROVIDERS.get(keys.provider) } as AccountConfig;
    const creation = factory.createProvider(name, account);
    const publisher = creation.then((provider) => factory.createPublisher(name, account, provider));
    // `runSession` reports a failure.
    publisher.catch(() => undefined);
    publishers.set(publisherId, publisher);
  },
  async closePublisher(publisherId) {
    const publisher = publishers.get(publisherId);
    publishers.delete(publisherId);
    await (await publisher)?.close();
  },
  async runSession({ sessionId, publisherId, account, ...options }) {
    const controller = new AbortController();
    const shouldYield = (): Promise<boolean> => channel.call('shouldYield', sessionId);
    sessions.set(sessionId, controller);
    try {
      const publisher = await publishers.get(publisherId);
      return (
        (await publisher?.run({ ...options, signal: controller.signal, shouldYield })) ?? createIdleResult(account)
      );
    } finally {
      sessions.delete(sessionId);
    }
  },
  stopSession: (sessionId) => sessions.get(sessionId)?.abort(),
  async close() {
    await Promise.all([http.close(), cards.close(), mainThread.temporaryStorage[Symbol.asyncDispose]()]);
  },
};

// The calls that the responses of one event-loop iteration cause share one message, and so one commit.
const channel: Channel<ThreadCalls, MainCalls> = new Channel(port, handlers, setImmediate);
const mainThread = connectToMainThread(channel, temporaryDirectory);
const http = new HttpClient({ proxy, env: process.env });
const cards = new LinkCardFetcher({ proxy, env: process.env });
const log = createLogger(logLevel, (lines) => channel.notify('writeLog', lines));
const factory = new PublisherFactory({
  ...mainThread,
  createProvider,
  http,
  cards,
  clock: systemClock,
  random: Math.random,
  log,
  owner,
});
