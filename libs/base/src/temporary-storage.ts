import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { glob, lstat, readdir, rm, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { startBufferCollection } from './buffer-collector.ts';
import { ByteBudget } from './byte-budget.ts';
import { MINUTE, SECOND } from './clock.ts';
import { MAX_MEMORY_FILE_BYTES } from './file-content.ts';
import { getFileTag, type TemporaryDirectory, TemporaryFiles } from './temporary-files.ts';

const DIRECTORY_PREFIX = 'tgmirror-transfers-';
const HEARTBEAT_INTERVAL_MS = 10 * SECOND;
const ABANDONED_AFTER_MS = MINUTE;

export interface TemporaryStorageOptions {
  /** Can be shared with other processes. It is created with the first file. */
  parentDirectory: string;
  maxBytesInFlight: number;
  maxMemoryBytes?: number;
}

/**
 * A process's temporary directory, and its budget of bytes in flight. The process renews the directory's modification
 * time, and deletes the directories that are no longer renewed: a process id would not identify a container's process.
 */
export class TemporaryStorage implements TemporaryDirectory, AsyncDisposable {
  readonly maxMemoryBytes: number;
  readonly #parentDirectory: string;
  readonly #directory: string;
  readonly #budget: ByteBudget;
  readonly #scopes = new Set<AbortController>();
  readonly #heartbeat = setInterval(() => void this.removeAbandoned(), HEARTBEAT_INTERVAL_MS).unref();
  #hasDirectory = false;
  #isClosed = false;

  constructor({ parentDirectory, maxBytesInFlight, maxMemoryBytes = MAX_MEMORY_FILE_BYTES }: TemporaryStorageOptions) {
    this.maxMemoryBytes = maxMemoryBytes;
    this.#parentDirectory = parentDirectory;
    this.#directory = join(parentDirectory, DIRECTORY_PREFIX + randomUUID());
    this.#budget = new ByteBudget(maxBytesInFlight);
  }

  createPath(extension: string): string {
    if (this.#isClosed) throw new Error('the temporary storage is closed');
    mkdirSync(this.#directory, { recursive: true, mode: 0o700 });
    if (!this.#hasDirectory) void this.removeAbandoned();
    this.#hasDirectory = true;
    return join(this.#directory, randomUUID() + extension);
  }

  /** Opens a scope outside the budget. It is cancelled by any of `signals`, and by closing the storage. */
  createScope(...signals: (AbortSignal | undefined)[]): TemporaryFiles {
    const closing = new AbortController();
    if (this.#isClosed) closing.abort();
    const temporaryFiles = new TemporaryFiles(this, [
      closing.signal,
      ...signals.filter((signal) => signal !== undefined),
    ]);
    this.#scopes.add(closing);
    temporaryFiles.defer(() => this.#scopes.delete(closing));
    return temporaryFiles;
  }

  /**
   * Waits until a file of `size` fits the budget (see `ByteBudget` for `group`), which it holds until `temporaryFiles`
   * is disposed of. Rejects if `temporaryFiles` is cancelled first.
   */
  async reserve(temporaryFiles: TemporaryFiles, size: number | undefined, group: string): Promise<void> {
    await this.reserveInBudget(temporaryFiles, size, group);
    temporaryFiles.signal.throwIfAborted();
    if ((size ?? Infinity) > MAX_MEMORY_FILE_BYTES / 2) temporaryFiles.defer(startBufferCollection());
  }

  protected async reserveInBudget(
    temporaryFiles: TemporaryFiles,
    size: number | undefined,
    group: string,
  ): Promise<void> {
    const release = await this.#budget.reserve(size ?? MAX_MEMORY_FILE_BYTES, group, temporaryFiles.signal);
    temporaryFiles.defer(release);
    if (temporaryFiles.signal.aborted) release();
  }

  /** Deletes the downloads and conversions of `fileKeys` that any process has cached in the parent directory. */
  async removeDerivedFiles(fileKeys: string[]): Promise<void> {
    if (fileKeys.length === 0) return;
    const tags = new Set(fileKeys.map(getFileTag));
    for await (const path of glob(`${DIRECTORY_PREFIX}*/*`, { cwd: this.#parentDirectory })) {
      if (tags.has(path.split('.')[1] ?? '')) await rm(join(this.#parentDirectory, path), { force: true });
    }
  }

  /** Renews this process's directory, and deletes those of dead processes. A failure is left to the next heartbeat. */
  async removeAbandoned(): Promise<void> {
    const now = new Date();
    await utimes(this.#directory, now, now).catch(() => undefined);
    const names = await readdir(this.#parentDirectory).catch((): string[] => []);
    const removeIfAbandoned = async (name: string): Promise<void> => {
      const path = join(this.#parentDirectory, name);
      if ((await lstat(path)).mtimeMs < now.getTime() - ABANDONED_AFTER_MS) await rm(path, { recursive: true });
    };
    await Promise.allSettled(names.filter((name) => name.startsWith(DIRECTORY_PREFIX)).map(removeIfAbandoned));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#heartbeat);
    for (const closing of this.#scopes) closing.abort();
    if (this.#hasDirectory) await rm(this.#directory, { recursive: true, force: true, maxRetries: 3 });
  }
}
