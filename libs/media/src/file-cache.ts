import { existsSync } from 'node:fs';
import { type FileContent, MINUTE, type TemporaryFiles } from '@tgmirror/base';
import { LRUCache } from 'lru-cache';

export interface FileCacheOptions<Result> {
  maxBytes: number;
  /** Default: 10 minutes. */
  ttlMs?: number;
  /** The bytes that caching `result` retains, in memory or on disk. Undefined for a result that must not be cached. */
  getSize(result: Result): number | undefined;
  /** The content of `result`. If its file has been deleted, as by `forget`, the result is computed again. */
  getContent(result: Result): FileContent | undefined;
}

interface Entry<Result> {
  result: Promise<Result>;
  /** Set when `result` has resolved with a file on disk. */
  path?: string;
  temporaryFiles: TemporaryFiles;
  /** The callers that use the entry, plus one while it is cached. */
  referenceCount: number;
}

/** Shares a result and its temporary files between callers. The files outlive both the cache entry and every caller. */
export class FileCache<Result> {
  readonly #getSize: FileCacheOptions<Result>['getSize'];
  readonly #getContent: FileCacheOptions<Result>['getContent'];
  readonly #maxBytes: number;
  /** The entries that are pending, or that a caller uses, including those too large for `#cached`. */
  readonly #active = new Map<string, Entry<Result>>();
  readonly #cached: LRUCache<string, Entry<Result>>;

  constructor({ maxBytes, ttlMs = 10 * MINUTE, getSize, getContent }: FileCacheOptions<Result>) {
    this.#getSize = getSize;
    this.#getContent = getContent;
    this.#maxBytes = maxBytes;
    this.#cached = new LRUCache({
      maxSize: maxBytes,
      ttl: ttlMs,
      ttlAutopurge: true,
      dispose: (entry, key) => void this.#release(key, entry),
    });
  }

  /**
   * Returns the result for `key`, whose files exist until `caller` is disposed of. `compute` is called with a scope of
   * its own, which is cancelled when all its callers are. Rejects as soon as `caller` is cancelled. `fileKey` is
   * that of the Telegram file from which the result is derived.
   */
  async get(
    key: string,
    caller: TemporaryFiles,
    compute: (temporaryFiles: TemporaryFiles) => Promise<Result>,
    fileKey = key,
  ): Promise<Result> {
    const { signal } = caller;
    signal.throwIfAborted();
    const entry = this.#find(key) ?? this.#start(key, caller.createSibling(fileKey), compute);
    entry.referenceCount += 1;
    caller.defer(() => this.#release(key, entry));
    const { promise: cancellation, reject } = Promise.withResolvers<never>();
    const cancel = (): void => reject(signal.reason);
    signal.addEventListener('abort', cancel);
    return Promise.race([entry.result, cancellation]).finally(() => signal.removeEventListener('abort', cancel));
  }

  #find(key: string): Entry<Result> | undefined {
    const entry = this.#cached.get(key) ?? this.#active.get(key);
    if (!entry?.path || existsSync(entry.path)) return entry;
    this.#cached.delete(key);
    this.#active.delete(key);
    return undefined;
  }

  #start(key: string, temporaryFiles: TemporaryFiles, compute: (scope: TemporaryFiles) => Promise<Result>) {
    const computeAndCache = async (): Promise<Result> => {
      let size: number | undefined;
      try {
        const result = await Promise.try(compute, temporaryFiles);
        size = temporaryFiles.signal.aborted ? undefined : this.#getSize(result);
        const content = this.#getContent(result);
        if (content && !('bytes' in content)) entry.path = content.path;
        return result;
      } finally {
        if (size === undefined) this.#deactivate(key, entry);
        else if (size <= this.#maxBytes) {
          entry.referenceCount += 1;
          this.#cached.set(key, entry, { size: Math.max(size, 1) });
        }
      }
    };
    const entry: Entry<Result> = { result: computeAndCache(), temporaryFiles, referenceCount: 0 };
    this.#active.set(key, entry);
    return entry;
  }

  async #release(key: string, entry: Entry<Result>): Promise<void> {
    if (--entry.referenceCount > 0) return;
    this.#deactivate(key, entry);
    await entry.temporaryFiles[Symbol.asyncDispose]();
  }

  #deactivate(key: string, entry: Entry<Result>): void {
    if (this.#active.get(key) === entry) this.#active.delete(key);
  }
}
