import { rm, writeFile } from 'node:fs/promises';
import { computeDigest } from './digest.ts';
import type { DiskFile, FileContent } from './file-content.ts';

export interface TemporaryDirectory {
  /** Returns a path that does not exist, in a directory that does. `extension` includes its dot. */
  createPath(extension: string): string;
  /** A download up to this size needs no temporary file. */
  readonly maxMemoryBytes: number;
}

/** The part of a temporary file's name that identifies the Telegram file from which it is derived. */
export const getFileTag = (fileKey: string): string => computeDigest(fileKey);

/** The temporary files of one piece of work. Disposal deletes them, and aborts `signal`. */
export class TemporaryFiles implements AsyncDisposable {
  /** Aborts when the work is cancelled. */
  readonly signal: AbortSignal;
  readonly #directory: TemporaryDirectory;
  readonly #suffix: string;
  readonly #disposal = new AbortController();
  readonly #cleanups: (() => unknown)[] = [];

  constructor(directory: TemporaryDirectory, signals: AbortSignal[] = [], fileKey?: string) {
    this.#directory = directory;
    this.#suffix = fileKey ? `.${getFileTag(fileKey)}` : '';
    this.signal = signals.length > 0 ? AbortSignal.any([this.#disposal.signal, ...signals]) : this.#disposal.signal;
  }

  get maxMemoryBytes(): number {
    return this.#directory.maxMemoryBytes;
  }

  /** Returns the path for a new file. `extension` includes its dot. Throws after disposal. */
  createPath(extension = ''): string {
    this.#disposal.signal.throwIfAborted();
    const path = this.#directory.createPath(this.#suffix + extension);
    this.defer(() => rm(path, { force: true }));
    return path;
  }

  /** Returns `content` as a file on disk, for a program that needs a path. */
  async toDiskFile(content: FileContent): Promise<DiskFile> {
    if (!('bytes' in content)) return { path: content.path, size: content.size };
    const path = this.createPath();
    await writeFile(path, content.bytes, { signal: this.signal });
    return { path, size: content.bytes.length };
  }

  /**
   * Returns a scope in the same directory, whose lifetime and cancellation are independent of this one. With `fileKey`,
   * `TemporaryStorage.removeDerivedFiles` finds its files.
   */
  createSibling(fileKey?: string): TemporaryFiles {
    return new TemporaryFiles(this.#directory, [], fileKey);
  }

  /** Calls `cleanUp` on disposal. */
  defer(cleanUp: () => unknown): void {
    this.#cleanups.push(cleanUp);
  }

  /** Never rejects: a file that cannot be deleted now is deleted with its directory. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#disposal.abort('the work has ended');
    await Promise.allSettled(this.#cleanups.splice(0).map((cleanUp) => Promise.try(cleanUp)));
  }
}
