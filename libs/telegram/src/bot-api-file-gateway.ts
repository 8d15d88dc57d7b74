import { isAbsolute } from 'node:path';
import { MINUTE, type TemporaryFiles } from '@tgmirror/base';
import { getTransferTimeoutMs } from '@tgmirror/http';
import type { TelegramClient } from './client.ts';
import type { Download, FileGateway, FileRef } from './files.ts';
import { readLocalFile } from './local-files.ts';
import { describeTelegramFailure, isInvalidTokenFailure, type TelegramFailure } from './outcome.ts';

/** The download limit of Telegram's hosted Bot API server. */
export const MAX_DOWNLOAD_BYTES = 20 * 2 ** 20;

/** A local Bot API server has no limit, and would fetch any file onto its disk. */
const MAX_LOCAL_BYTES = 2 * 2 ** 30;

/** `getFile` responds only after the server has fetched the whole file, so a larger file gets a transfer timeout. */
const GET_FILE_TIMEOUT_MS = 2 * MINUTE;

const FILE_TOO_LARGE = {
  kind: 'unavailable',
  reason:
    'the file is larger than the 20 MB that bots may download without a local Bot API server (see docs/large-files.md)',
} as const;

/** Returns why the Bot API cannot deliver `file`, if that is known without a request. */
export function predictDownloadFailure(
  { fileId, size = 0 }: FileRef,
  localFilesRoot: string | undefined,
): string | undefined {
  if (!fileId) return 'the file is from imported history, which bots cannot download';
  if (localFilesRoot) return size > MAX_LOCAL_BYTES ? 'the file is larger than 2 GB' : undefined;
  return exceedsDownloadLimit(size) ? FILE_TOO_LARGE.reason : undefined;
}

/** The gateway for a configuration without a bot token. */
export const unavailableFileGateway: FileGateway = {
  download: async () => ({ kind: 'unavailable', reason: 'no bot token is set, so files cannot be downloaded' }),
};

/**
 * Downloads files from the Bot API over HTTP, or reads them from a local Bot API server's disk without the 20 MB limit.
 */
export class BotApiFileGateway implements FileGateway {
  readonly #client: TelegramClient;
  readonly #localRoot: string | undefined;

  constructor({ client, localFilesRoot }: { client: TelegramClient; localFilesRoot?: string }) {
    this.#client = client;
    this.#localRoot = localFilesRoot;
  }

  async download(file: FileRef, temporaryFiles: TemporaryFiles): Promise<Download> {
    const reason = predictDownloadFailure(file, this.#localRoot);
    if (reason) return { kind: 'unavailable', reason };

    const timeoutMs = exceedsDownloadLimit(file.size) ? getTransferTimeoutMs(file.size) : GET_FILE_TIMEOUT_MS;
    const lookup = await this.#client.call(
      'getFile',
      { file_id: file.fileId ?? '' },
      { timeoutMs, signal: temporaryFiles.signal },
    );
    temporaryFiles.signal.throwIfAborted();
    if (lookup.kind === 'unknown' || (lookup.kind === 'refused' && isInvalidTokenFailure(lookup)))
      return toRetryableDownload(lookup, !(await this.#isApiResponding()));
    if (lookup.kind !== 'ok') return classifyGetFileFailure(lookup);
    const { file_path: path, file_size: reportedSize } = lookup.result;
    if (path && isAbsolute(path)) return readLocalFile(path, this.#localRoot);
    if (exceedsDownloadLimit(reportedSize)) return FILE_TOO_LARGE;
    if (!path) return { kind: 'later', reason: 'Telegram does not have the file ready', outage: false };

    const download = await this.#client.fetchFile(path, MAX_DOWNLOAD_BYTES, temporaryFiles);
    if (download.kind === 'ok') return { kind: 'file', ...download.result };
    // `getFile` has just succeeded, so the failure concerns only this file unless it is a rate limit.
    return toRetryableDownload(download, download.kind === 'wait');
  }

  /** A 5xx, a 404 or a timeout from `getFile` can concern one file alone. It is an outage only if `getMe` fails too. */
  async #isApiResponding(): Promise<boolean> {
    return (await this.#client.call('getMe', {})).kind === 'ok';
  }
}

const exceedsDownloadLimit = (size = 0): boolean => size > MAX_DOWNLOAD_BYTES;

function classifyGetFileFailure(failure: TelegramFailure): Download {
  if (failure.kind !== 'refused') return toRetryableDownload(failure, true);
  if (/too big/i.test(failure.description)) return FILE_TOO_LARGE;
  if (/temporarily unavailable/i.test(failure.description)) return toRetryableDownload(failure, false);
  return { kind: 'unavailable', reason: describeTelegramFailure(failure) };
}

function toRetryableDownload(failure: TelegramFailure, outage: boolean): Download {
  return {
    kind: 'later',
    reason: describeTelegramFailure(failure),
    outage,
    ...(failure.kind === 'wait' && { retryAt: failure.retryAt }),
  };
}
