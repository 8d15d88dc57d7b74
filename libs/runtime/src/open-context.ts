import { join } from 'node:path';
import { lazy, systemClock, UserError } from '@tgmirror/base';
import type { Config } from '@tgmirror/config';
import { Ingester, StoredFiles } from '@tgmirror/ingest';
import { CachingFileGateway } from '@tgmirror/media';
import { MirrorService, type OperationContext } from '@tgmirror/operations';
import { type HookRegistry, loadHooks } from '@tgmirror/polling';
import { openStore } from '@tgmirror/store';
import {
  BotApiFileGateway,
  type FileGateway,
  predictDownloadFailure,
  TelegramClient,
  unavailableFileGateway,
} from '@tgmirror/telegram';
import { type BaseRuntimeOptions, openBaseRuntime } from './base-runtime.ts';
import { type Closable, toClosable } from './closable.ts';
import { getDatabasePath } from './database.ts';

export interface RuntimeOptions extends BaseRuntimeOptions {
  /** Replaces the Bot API as the source of media files. */
  files?: FileGateway;
  /** Hooks in addition to those of the configuration's modules. */
  hooks?: HookRegistry;
}

/**
 * Wires a configuration into the operations' dependencies. Opens the database; everything else is opened on first use.
 */
export async function openContext(options: RuntimeOptions): Promise<OperationContext & Closable> {
  const { api_url: apiUrl, local_files_root: localFilesRoot } = options.config.telegram;
  await using resources = new AsyncDisposableStack();
  // The store is released last: a request that is in flight on closing may still write its outcome.
  const store = resources.adopt(
    await openStore({
      path: options.stateless ? ':memory:' : getDatabasePath(options.config),
      clock: options.clock ?? systemClock,
    }),
    (opened) => opened.close(),
  );
  const { clock } = store.db;
  // The system's temporary directory is often in memory.
  const baseRuntime = openBaseRuntime(
    { ...options, config: options.stateless ? disableMediaStorage(options.config) : options.config, clock },
    options.stateless ? undefined : join(options.config.data_dir, 'tmp'),
  );
  const { config, liveConfig, log, owner, http, temporaryStorage, createPublishers } = resources.use(baseRuntime);

  /** Keeps the result of `create` until a reload replaces the bot token. */
  const cacheByToken = <T>(create: (token: string | undefined) => T): (() => T) => {
    const cache = new Map<string | undefined, T>();
    return () => cache.getOrInsertComputed(config.telegram.token, create);
  };
  const telegram = cacheByToken((token) => {
    if (token) return new TelegramClient({ token, apiUrl, http: http.withProxy(config.telegram.proxy), clock });
    throw new UserError(
      'config',
      'This operation requires a bot token. Set telegram.token in tgmirror.yaml, or run `tgmirror init`.',
    );
  });
  const botFiles = cacheByToken((token) =>
    token ? new BotApiFileGateway({ client: telegram(), localFilesRoot }) : unavailableFileGateway,
  );
  const files: FileGateway = options.files ?? { download: (...args) => botFiles().download(...args) };
  const mirroring = new MirrorService({
    config,
    clock,
    log,
    owner,
    getTelegramClient: telegram,
    store,
    files: new CachingFileGateway(new StoredFiles({ store, config, fallback: files })),
    createPublishers,
  });

  const context: OperationContext = {
    config,
    liveConfig,
    clock,
    log,
    owner,
    store,
    http,
    temporaryStorage,
    getTelegramClient: telegram,
    mirroring,
    predictMediaFailure: (file) =>
      options.files || store.telegram.media.findStorage(file.key)
        ? undefined
        : predictDownloadFailure(file, localFilesRoot),
    ingester: new Ingester({
      store,
      config,
      clock,
      log,
      owner,
      files,
      temporaryStorage,
      planner: mirroring.planner,
      isRouteExpected: (selectors) => liveConfig.isRouteExpected(selectors),
    }),
    getHooks: lazy(() => loadHooks(config.hooks, options.hooks)),
  };
  return { ...context, ...toClosable(resources.move()) };
}

const disableMediaStorage = (config: Config): Config => ({
  ...config,
  media: { ...config.media, storage_mode: 'skip' },
});
