import { extname, join } from 'node:path';
import { MessageChannel, Worker } from 'node:worker_threads';
import { lazy, listSecrets, type TemporaryFiles, type TemporaryStorage, writeLogLines } from '@tgmirror/base';
import { type AccountConfig, type Config, pickProviderKeys } from '@tgmirror/config';
import { acquireLimit } from '@tgmirror/media';
import { runTransforms } from '@tgmirror/plugins';
import type { Publisher, PublishSessionOptions, PublishSessionResult, PublishStore } from '@tgmirror/publisher';
import { Channel } from './channel.ts';
import type { MainCalls, ThreadCalls, ThreadData } from './protocol.ts';
import { decodeWrite } from './write-codec.ts';

/** The entry point is next to this module in the bundle. */
const ENTRY_PATH = join(import.meta.dirname, `publisher-thread${extname(import.meta.filename)}`);

export interface PublisherThreadOptions {
  config: Config;
  store: PublishStore;
  owner: string;
  temporaryStorage: TemporaryStorage;
  temporaryDirectory: string;
}

/**
 * Runs publishers on a worker thread, so that no commit delays a request, and both use a core. They reach this thread's
 * store through `PublishStore`, as a remote worker does. An uncaught error there ends the process, as it would here.
 */
export class PublisherThreadHost implements AsyncDisposable {
  readonly #options: PublisherThreadOptions;
  readonly #sessions = new Map<number, PublishSessionOptions>();
  readonly #scopes = new Map<number, TemporaryFiles>();
  readonly #getChannel = lazy(() => this.#startThread());
  #worker?: Worker;
  #secretCount = 0;
  #lastId = 0;

  constructor(options: PublisherThreadOptions) {
    this.#options = options;
  }

  /** `account` must be of a built-in provider. The first call starts the thread. */
  createPublisher(name: string, account: AccountConfig): Publisher {
    const channel = this.#getChannel();
    const publisherId = ++this.#lastId;
    const secrets = listSecrets();
    if (secrets.length !== this.#secretCount) channel.notify('registerSecrets', secrets);
    this.#secretCount = secrets.length;
    channel.notify('openPublisher', publisherId, name, { ...pickProviderKeys(account), provider: account.provider });
    return {
      run: (options = {}) => this.#runSession(publisherId, name, options),
      close: () => channel.call('closePublisher', publisherId),
    };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.#worker) return;
    await this.#getChannel().call('close');
    await this.#worker.terminate();
  }

  async #runSession(
    publisherId: number,
    account: string,
    options: PublishSessionOptions,
  ): Promise<PublishSessionResult> {
    const channel = this.#getChannel();
    const { signal, evenIfIdle, jobId, granted } = options;
    const sessionId = ++this.#lastId;
    const stop = (): void => channel.notify('stopSession', sessionId);
    const result = channel.call('runSession', { sessionId, publisherId, account, evenIfIdle, jobId, granted });
    this.#sessions.set(sessionId, options);
    if (signal?.aborted) stop();
    signal?.addEventListener('abort', stop);
    try {
      return await result;
    } finally {
      signal?.removeEventListener('abort', stop);
      this.#sessions.delete(sessionId);
    }
  }

  #startThread(): Channel<MainCalls, ThreadCalls> {
    const { config, owner, temporaryDirectory } = this.#options;
    const { port1, port2: port } = new MessageChannel();
    const workerData: ThreadData = {
      port,
      owner,
      temporaryDirectory,
      proxy: config.proxy,
      log_level: config.log_level,
    };
    this.#worker = new Worker(ENTRY_PATH, { name: 'publisher', workerData, transferList: [port] });
    // The results of a commit are posted before the next commit blocks this thread.
    return new Channel(port1, this.#createHandlers(), process.nextTick);
  }

  #createHandlers(): MainCalls {
    const { config, store, temporaryStorage } = this.#options;
    const getScope = (id: number): TemporaryFiles =>
      this.#scopes.getOrInsertComputed(id, () => temporaryStorage.createScope());
    return {
      callStore: (name, args) => Reflect.apply(store[name], store, args),
      writeBatch: (encoded) => store.write(...decodeWrite(encoded)),
      readMedia: (scopeId, file) => store.readMedia(file, getScope(scopeId)),
      reserveBytes: (scopeId, size, group) => temporaryStorage.reserve(getScope(scopeId), size, group),
      async acquireLimit(scopeId, name, weight) {
        const scope = getScope(scopeId);
        const share = await acquireLimit(name, weight, scope.signal);
        if (scope.signal.aborted) share[Symbol.dispose]();
        else scope.defer(() => share[Symbol.dispose]());
      },
      runTransforms: (scopeId, request, target) =>
        runTransforms(config, request, { ...target, signal: getScope(scopeId).signal }),
      closeScope: (scopeId) => {
        void this.#scopes.get(scopeId)?.[Symbol.asyncDispose]();
        this.#scopes.delete(scopeId);
      },
      shouldYield: async (sessionId) => (await this.#sessions.get(sessionId)?.shouldYield?.()) ?? true,
      writeLog: writeLogLines,
    };
  }
}
