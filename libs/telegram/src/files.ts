import type { FileContent, TemporaryFiles } from '@tgmirror/base';

/** One downloadable file that a message refers to. */
export interface FileRef {
  /** The file's identity: `file_unique_id`, or `file_id` where that is missing. */
  key: string;
  /** Absent for imported history, which the Bot API cannot download. */
  fileId?: string;
  mimeType?: string;
  fileName?: string;
  size?: number;
  width?: number;
  height?: number;
  durationSeconds?: number;
}

export type Download =
  | ({ kind: 'file' } & FileContent)
  /** A permanent failure, such as an oversized file, an invalid file id or a missing bot token. */
  | { kind: 'unavailable'; reason: string }
  /** A transient failure. `outage` is true if the whole Bot API is unreachable or rate-limited. */
  | { kind: 'later'; reason: string; outage: boolean; retryAt?: number };

/** The source of Telegram file contents. */
export interface FileGateway {
  /** A file on disk exists until `temporaryFiles` is disposed of. May reject only if `temporaryFiles` is cancelled. */
  download(file: FileRef, temporaryFiles: TemporaryFiles): Promise<Download>;
}
