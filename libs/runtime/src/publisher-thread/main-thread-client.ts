import { addAbortListener } from 'node:events';
import { type TemporaryFiles, TemporaryStorage } from '@tgmirror/base';
import { delegateLimits } from '@tgmirror/media';
import { forwardStoreCalls, type PublisherFactoryDeps } from '@tgmirror/publisher';
import type { Download, FileRef } from '@tgmirror/telegram';
import { BufferInterner } from './buffer-interner.ts';
import type { Channel } from './channel.ts';
import type { MainCalls, ThreadCalls } from './protocol.ts';
import { encodeWrite } from './write-codec.ts';

/** Returns the publishers' dependencies that the main thread serves, and makes conversions use that thread's limits. */
export function connectToMainThread(
  channel: Channel<ThreadCalls, MainCalls>,
  parentDirectory: string,
): Pick<PublisherFactoryDeps, 'store' | 'temporaryStorage' | 'runTransforms'> {
  const scopeIds = new WeakMap<TemporaryFiles, number>();
  const interner = new BufferInterner();
  let lastScopeId = 0;

  /** The main thread's scope closes when `temporaryFiles` is cancelled or disposed of. */
  function getScopeId(temporaryFiles: TemporaryFiles): number {
    temporaryFiles.signal.throwIfAborted();
    return scopeIds.getOrInsertComputed(temporaryFiles, ({ signal }) => {
      const scopeId = ++lastScopeId;
      signal.addEventListener('abort', () => channel.notify('closeScope', scopeId), { once: true });
      return scopeId;
    });
  }

  async function readMedia(file: FileRef, temporaryFiles: TemporaryFiles): Promise<Download> {
    const download = await channel.call('readMedia', getScopeId(temporaryFiles), file);
    return 'bytes' in download ? { ...download, bytes: interner.intern(file.key, download.bytes) } : download;
  }

  class SharedBudgetStorage extends TemporaryStorage {
    protected override async reserveInBudget(
      temporaryFiles: TemporaryFiles,
      size: number | undefined,
      group: string,
    ): Promise<void> {
      await channel.call('reserveBytes', getScopeId(temporaryFiles), size, group);
    }
  }

  const temporaryStorage = new SharedBudgetStorage({ parentDirectory, maxBytesInFlight: 0 });

  /** Runs `call` in a new scope, which `signal` closes until `call` has finished. The caller must dispose of the result. */
  async function callInScope<Result>(signal: AbortSignal | undefined, call: (scopeId: number) => Promise<Result>) {
    const scope = temporaryStorage.createScope();
    const close = (): void => void scope[Symbol.asyncDispose]();
    using _listener = signal && addAbortListener(signal, close);
    try {
      const result = await call(getScopeId(scope));
      return { result, [Symbol.dispose]: close };
    } catch (error) {
      close();
      throw signal?.aborted ? signal.reason : error;
    }
  }

  delegateLimits((name, weight, signal) =>
    callInScope(signal, (scopeId) => channel.call('acquireLimit', scopeId, name, weight)),
  );
  return {
    store: {
      ...forwardStoreCalls((name, args) => channel.call('callStore', name, args)),
      write: (lease, batch) => channel.call('writeBatch', encodeWrite(lease, batch)),
      readMedia,
    },
    temporaryStorage,
    async runTransforms(request, { signal, ...target }) {
      using call = await callInScope(signal, (scopeId) => channel.call('runTransforms', scopeId, request, target));
      return call.result;
    },
  };
}
