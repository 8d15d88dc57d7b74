import { existsSync, statfsSync } from 'node:fs';
import { type Clock, getErrorMessage, type Logger, type TemporaryStorage } from '@tgmirror/base';
import type { Config } from '@tgmirror/config';
import type { FileStorage, Store } from '@tgmirror/store';
import { type FileGateway, type FileRef, unavailableFileGateway } from '@tgmirror/telegram';
import type { UnroutedQuota } from '../unrouted-quota.ts';
import { type DownloadResult, SharedDownload } from './downloads.ts';
import { MediaDirectory } from './media-directory.ts';

const MB = 1024 * 1024;
const SKIPPED = 'media.storage_mode is skip';
const NO_TOKEN = 'no bot token is set';
const OVER_QUOTA = 'the chats that no route names have used up media.unrouted_quota_mb';
const LOW_DISK = 'less disk is free than media.min_free_mb';

export interface MediaOptions {
  store: Store;
  config: Config;
  clock: Clock;
  log: Logger;
  files: FileGateway;
  temporaryStorage: TemporaryStorage;
}

/** The decision for one file of a pending message. Without `download` and `omission`, a stored copy is reused. */
export interface FilePlan {
  isRouted: boolean;
  size: number;
  download?: SharedDownload;
  omission?: string;
  /** Reserved in the unrouted quota until the plan is released. */
  reservedBytes?: number;
}

/** Decides which files are stored, and where. Never fails an ingest: at worst, only the metadata is stored. */
export class MediaPolicy {
  readonly #options: MediaOptions;
  readonly #directory: MediaDirectory;
  readonly #quota: UnroutedQuota;
  readonly #downloads = new Map<string, SharedDownload>();

  constructor(options: MediaOptions, quota: UnroutedQuota) {
    this.#quota = quota;
    this.#options = options;
    this.#directory = new MediaDirectory(options.config.data_dir, options.store);
  }

  /** Downloads that are running, or waiting for their commit. */
  get downloadCount(): number {
    return this.#downloads.size;
  }

  /** Call before the transaction. Starts a download if one is needed. Every plan must be released. */
  plan(file: FileRef, isRouted: boolean, chatId: number): FilePlan {
    const { config, store } = this.#options;
    const plan = { isRouted, size: file.size ?? 0 };
    const omission = this.#findOmissionReason(file, isRouted);
    if (omission) return { ...plan, omission };
    if (this.#findStoredCopy(file.key)) return plan;
    // An in-memory store must not use the directory: it cannot know which files a database on disk refers to.
    const directory = config.media.storage_mode === 'file' && !store.db.sqlite.memory ? this.#directory : undefined;
    const budgetGroup = isRouted ? `ingest ${chatId}` : 'unrouted';
    const download = this.#downloads.getOrInsertComputed(
      file.key,
      () => new SharedDownload(file, { ...this.#options, budgetGroup, directory }),
    );
    download.referenceCount += 1;
    return { ...plan, download, reservedBytes: isRouted ? 0 : this.#quota.reserveFile(file.size) };
  }

  /** Call inside the projecting transaction. */
  resolveStorage(file: FileRef, plan: FilePlan = { isRouted: false, size: 0 }): FileStorage {
    if (plan.omission) return { omission: plan.omission };
    const result: DownloadResult = plan.download?.outcome ?? { omission: 'the stored copy was removed' };
    const stored = this.#findStoredCopy(file.key);
    if (!stored && result.omission) return result;
    const size = result.size ?? stored?.bytes?.length ?? (stored?.quotaBytes || plan.size);
    // Every row counts against the quota, even for a shared file, because the file's other rows can be deleted.
    const quotaBytes = plan.isRouted ? 0 : size;
    if (!this.#quota.fitsFile(quotaBytes)) return { omission: OVER_QUOTA };
    return stored ? { ...stored, quotaBytes } : this.#commitDownload(result, quotaBytes);
  }

  /** Call after the last transaction that could use the plan, whether it committed or not. */
  async release({ download, reservedBytes = 0 }: FilePlan): Promise<void> {
    this.#quota.releaseFile(reservedBytes);
    if (!download || --download.referenceCount > 0) return;
    this.#downloads.delete(download.key);
    const discarded = this.#cleanUp(async () => {
      await download.close();
      const { stagedFile } = await download.finished;
      if (stagedFile) await this.#directory.discard(stagedFile);
    });
    if (!download.isRunning) await discarded;
  }

  /** Call after an edit is committed. Deletes the files that are no longer referenced. */
  async removeUnused(keysByPath: Map<string, string>): Promise<void> {
    await Promise.all(
      [...keysByPath].map(([path, key]) => this.#cleanUp(() => this.#directory.removeUnused(key, path))),
    );
  }

  #findOmissionReason({ size }: FileRef, isRouted: boolean): string | undefined {
    const { media, data_dir } = this.#options.config;
    if (media.storage_mode === 'skip') return SKIPPED;
    if (this.#options.files === unavailableFileGateway) return NO_TOKEN;
    if (!isRouted && !this.#quota.canReserveFile(size)) return OVER_QUOTA;
    if (!existsSync(data_dir)) return undefined;
    const { bavail, bsize } = statfsSync(data_dir);
    return bavail * bsize - (size ?? 0) < media.min_free_mb * MB ? LOW_DISK : undefined;
  }

  /** A file on disk is reused only if a row refers to it. Any other may be left from a transaction that rolled back. */
  #findStoredCopy(key: string): FileStorage | undefined {
    const storage = this.#options.store.telegram.media.findStorage(key);
    return storage?.localPath && !this.#directory.exists(storage.localPath) ? undefined : storage;
  }

  #commitDownload(result: DownloadResult, quotaBytes: number): FileStorage {
    try {
      if (!result.stagedFile) return { bytes: result.readBytes?.(), quotaBytes };
      this.#directory.commit(result.stagedFile);
      return { localPath: result.stagedFile.localPath, quotaBytes };
    } catch (error) {
      return { omission: `the file could not be saved (${getErrorMessage(error)})` };
    }
  }

  async #cleanUp(work: () => Promise<void>): Promise<void> {
    await work().catch((error) =>
      this.#options.log.warn({ error: getErrorMessage(error) }, 'An unused media file could not be deleted'),
    );
  }
}
