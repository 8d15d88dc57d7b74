import { resolve } from 'node:path';
import { type FileContent, openContent, type TemporaryFiles } from '@tgmirror/base';
import type { Config } from '@tgmirror/config';
import type { Store } from '@tgmirror/store';
import type { Download, FileGateway, FileRef } from '@tgmirror/telegram';

const NOT_IN_EXPORT = 'the export does not contain this file, or has moved; import it again with its files';

export interface StoredFilesOptions {
  store: Store;
  config: Config;
  fallback: FileGateway;
}

/** Serves the files that ingest or import has stored, and requests the others from `fallback`. */
export class StoredFiles implements FileGateway {
  readonly #options: StoredFilesOptions;

  constructor(options: StoredFilesOptions) {
    this.#options = options;
  }

  async download(file: FileRef, temporaryFiles: TemporaryFiles): Promise<Download> {
    const content = await this.#open(file.key, temporaryFiles).catch(() => undefined);
    if (content) return { kind: 'file', ...content };
    if (!file.fileId) return { kind: 'unavailable', reason: NOT_IN_EXPORT };
    return this.#options.fallback.download(file, temporaryFiles);
  }

  async #open(key: string, temporaryFiles: TemporaryFiles): Promise<FileContent | undefined> {
    const { store, config } = this.#options;
    const { localPath, bytes } = store.telegram.media.findStorage(key) ?? {};
    if (!localPath) {
      if (!bytes) return undefined;
      return bytes.length > temporaryFiles.maxMemoryBytes ? temporaryFiles.toDiskFile({ bytes }) : { bytes };
    }
    return openContent(resolve(config.data_dir, localPath));
  }
}
