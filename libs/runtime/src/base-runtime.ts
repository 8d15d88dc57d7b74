import { randomUUID } from 'node:crypto';
import { hostname, tmpdir } from 'node:os';
import { type Clock, createLogger, type Logger, systemClock, TemporaryStorage } from '@tgmirror/base';
import { type Config, LiveConfig } from '@tgmirror/config';
import { HttpClient } from '@tgmirror/http';
import { LinkCardFetcher } from '@tgmirror/media';
import { runTransforms } from '@tgmirror/plugins';
import {
  type LinkCardSource,
  PublisherRegistry,
  type PublisherRegistryDeps,
  type PublishStore,
} from '@tgmirror/publisher';
import { type Closable, toClosable } from './closable.ts';
import { createProvider, PROVIDERS } from './providers.ts';
import { PublisherThreadHost } from './publisher-thread/publisher-thread-host.ts';

export interface BaseRuntimeOptions {
  config: Config;
  /** Keep everything in memory, and write no file. */
  stateless?: boolean;
  log?: Logger;
  clock?: Clock;
  /** For back-off jitter. */
  random?: () => number;
  /** Replaces the fetcher of link cards. */
  cards?: LinkCardSource;
  /** Runs the built-in providers' publishers on a worker thread. It needs the bundle, and ignores the options above. */
  hasPublisherThread?: boolean;
}

/** The dependencies that every process has, with or without a database. */
export interface BaseRuntime extends Closable {
  /** This runtime's own copy, whose live keys a reload replaces in place. */
  config: Config;
  liveConfig: LiveConfig;
  log: Logger;
  clock: Clock;
  owner: string;
  /** Uses the top-level `proxy` key, or else the proxy variables. */
  http: HttpClient;
  temporaryStorage: TemporaryStorage;
  createPublishers(publishStore: PublishStore): PublisherRegistry;
}

/** `temporaryDirectory` holds the large files that are being transferred. */
export function openBaseRuntime(options: BaseRuntimeOptions, temporaryDirectory = tmpdir()): BaseRuntime {
  const config = { ...options.config };
  const { stateless, log = createLogger(config.log_level), clock = systemClock, random = Math.random } = options;
  const owner = `${hostname()}/${process.pid}/${randomUUID().slice(0, 8)}`;
  const proxySettings = { proxy: config.proxy, env: process.env };
  const resources = new AsyncDisposableStack();
  const http = resources.adopt(new HttpClient(proxySettings), (client) => client.close());
  const temporaryStorage = resources.use(
    new TemporaryStorage({
      parentDirectory: temporaryDirectory,
      maxBytesInFlight: config.media.max_in_flight_mb * 2 ** 20,
      ...(stateless && { maxMemoryBytes: Infinity }),
    }),
  );
  const webCards = resources.adopt(new LinkCardFetcher(proxySettings), (fetcher) => fetcher.close());
  const cards = options.cards ?? webCards;
  const threads = resources.use(new AsyncDisposableStack());
  const openThread = (store: PublishStore): PublisherRegistryDeps['createThreadPublisher'] => {
    const host = threads.use(new PublisherThreadHost({ config, store, owner, temporaryStorage, temporaryDirectory }));
    return (name, account) =>
      PROVIDERS.names.includes(account.provider) ? host.createPublisher(name, account) : undefined;
  };
  return {
    config,
    liveConfig: new LiveConfig(config, clock),
    log,
    clock,
    owner,
    http,
    temporaryStorage,
    createPublishers: (publishStore) =>
      new PublisherRegistry({
        config,
        store: publishStore,
        createProvider,
        runTransforms: (request, target) => runTransforms(config, request, target),
        http,
        cards,
        temporaryStorage,
        clock,
        random,
        log,
        owner,
        stateless,
        createThreadPublisher: options.hasPublisherThread ? openThread(publishStore) : undefined,
      }),
    ...toClosable(resources),
  };
}
