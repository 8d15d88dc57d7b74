import { getContentSize, HOUR, type TemporaryFiles } from '@tgmirror/base';
import type { FileRef } from '@tgmirror/telegram';
import { FileCache } from './file-cache.ts';
import type { MediaFile } from './types.ts';

const MAX_CACHE_BYTES = 2 ** 30;
/** Bounds the number of results that have no file. */
const MIN_ENTRY_BYTES = 2 ** 18;

interface CachedResult {
  kind: string;
  file?: MediaFile;
}

export interface FitOptions {
  /** For output files, which the caller deletes after the upload. Its `signal` cancels the work. */
  temporaryFiles: TemporaryFiles;
  /** Telegram's metadata for the content. */
  file?: FileRef;
  /** Shares each conversion of `file` between accounts and retries. */
  cache?: ConversionCache;
}

/** The results of decoder subprocesses, including failures, so that a retry does not repeat a timeout. */
export class ConversionCache extends FileCache<CachedResult> {
  constructor() {
    super({
      maxBytes: MAX_CACHE_BYTES,
      ttlMs: 6 * HOUR,
      // A missing program can be installed at any time.
      getSize: ({ kind, file }) =>
        kind === 'missing' ? undefined : Math.max(MIN_ENTRY_BYTES, file ? getContentSize(file) : 0),
      getContent: ({ file }) => file,
    });
  }
}

/** Calls `compute` once for each file and `operation`, which must be JSON that determines the result and its type. */
export function computeOnce<Result extends CachedResult>(
  operation: unknown,
  { temporaryFiles, file, cache }: FitOptions,
  compute: (temporaryFiles: TemporaryFiles) => Promise<Result>,
): Promise<Result> {
  if (!cache || !file?.key) return compute(temporaryFiles);
  return cache.get(JSON.stringify([file.key, operation]), temporaryFiles, compute, file.key) as Promise<Result>;
}
