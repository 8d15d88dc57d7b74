import { getContentSize, type TemporaryFiles } from '@tgmirror/base';
import type { Download, FileGateway, FileRef } from '@tgmirror/telegram';
import { FileCache } from './file-cache.ts';

const DEFAULT_MAX_BYTES = 32 * 2 ** 20;

/** Shares one download between the accounts that publish a file at about the same time. Failures are not cached. */
export class CachingFileGateway implements FileGateway {
  readonly #source: FileGateway;
  readonly #cache: FileCache<Download>;

  constructor(source: FileGateway, { maxBytes = DEFAULT_MAX_BYTES }: { maxBytes?: number } = {}) {
    this.#source = source;
    this.#cache = new FileCache({
      maxBytes,
      getSize: (download) => (download.kind === 'file' ? getContentSize(download) : undefined),
      getContent: (download) => (download.kind === 'file' ? download : undefined),
    });
  }

  download(file: FileRef, temporaryFiles: TemporaryFiles): Promise<Download> {
    // A file without a key has no cache identity.
    if (!file.key) return this.#source.download(file, temporaryFiles);
    return this.#cache.get(file.key, temporaryFiles, (scope) => this.#source.download(file, scope));
  }
}
