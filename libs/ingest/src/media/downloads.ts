import { readFileSync } from 'node:fs';
import {
  type Clock,
  getContentSize,
  getErrorMessage,
  getMonotonicTime,
  SECOND,
  type TemporaryFiles,
  type TemporaryStorage,
} from '@tgmirror/base';
import { type FileGateway, type FileRef, MAX_DOWNLOAD_BYTES } from '@tgmirror/telegram';
import type { MediaDirectory, StagedFile } from './media-directory.ts';

/** How long a download may block its chat. After that, the message is stored without the file. */
export const DOWNLOAD_WAIT_TIMEOUT_MS = 15 * SECOND;

/** A blob is written and read whole, so a larger file would exceed the memory that a small host has. */
const MAX_BLOB_BYTES = MAX_DOWNLOAD_BYTES;

/** `size` with either `readBytes` or `stagedFile`, or else the `omission` reason. */
export interface DownloadResult {
  size?: number;
  /** Valid until the download is closed. */
  readBytes?(): Buffer;
  stagedFile?: StagedFile;
  omission?: string;
}

export interface DownloadOptions {
  files: FileGateway;
  temporaryStorage: TemporaryStorage;
  clock: Clock;
  /** The group in the budget of bytes in flight. */
  budgetGroup: string;
  /** Where the file is staged. Undefined for a file that will be stored as a blob. */
  directory?: MediaDirectory;
}

/** One download, shared by all the waiting messages that name the file. */
export class SharedDownload {
  referenceCount = 0;
  readonly key: string;
  /** Never rejects. */
  readonly finished: Promise<DownloadResult>;
  readonly #clock: Clock;
  readonly #deadline: number;
  readonly #temporaryFiles: TemporaryFiles;
  #result: DownloadResult | undefined;

  constructor(file: FileRef, options: DownloadOptions) {
    this.key = file.key;
    this.#clock = options.clock;
    this.#deadline = getMonotonicTime(options.clock) + DOWNLOAD_WAIT_TIMEOUT_MS;
    this.#temporaryFiles = options.temporaryStorage.createScope();
    this.finished = fetchFile(file, this.#temporaryFiles, options).then(async (result) => {
      if (!result.readBytes) await this.close();
      this.#result = result;
      return result;
    });
  }

  get isRunning(): boolean {
    return this.#result === undefined;
  }

  /** Undefined while the download is running and has not timed out. */
  get outcome(): DownloadResult | undefined {
    const isOverdue = this.isRunning && getMonotonicTime(this.#clock) >= this.#deadline;
    return isOverdue ? { omission: `the download took over ${DOWNLOAD_WAIT_TIMEOUT_MS / SECOND} s` } : this.#result;
  }

  /** Cancels the download if it is running, and deletes its temporary files. */
  close(): Promise<void> {
    return this.#temporaryFiles[Symbol.asyncDispose]();
  }
}

async function fetchFile(
  file: FileRef,
  temporaryFiles: TemporaryFiles,
  { files, temporaryStorage, budgetGroup, directory }: DownloadOptions,
): Promise<DownloadResult> {
  try {
    await temporaryStorage.reserve(temporaryFiles, file.size, budgetGroup);
    const download = await files.download(file, temporaryFiles);
    if (download.kind !== 'file') return { omission: download.reason };
    const size = getContentSize(download);
    if (directory) return { size, stagedFile: await directory.stage(file, download, temporaryFiles.signal) };
    if (size > MAX_BLOB_BYTES) return { omission: 'media.storage_mode is blob, which stores files of up to 20 MB' };
    return { size, readBytes: () => ('bytes' in download ? download.bytes : readFileSync(download.path)) };
  } catch (error) {
    return { omission: `the file could not be saved (${getErrorMessage(error)})` };
  }
}
