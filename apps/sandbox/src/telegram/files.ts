import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FakeResponse } from '../core/http-messages.ts';
import { createBadRequest, createRejection } from './responses.ts';

const MAX_DOWNLOAD_BYTES = 20_971_520;

/** How getFile fails: permanently, because of the size, temporarily, or by omitting `file_path`. */
export type FileFailure = 'invalid' | 'too-big' | 'unavailable' | 'no-path';

const FAILURE_DESCRIPTIONS = {
  invalid: 'invalid file_id',
  'too-big': 'file is too big',
  unavailable: 'wrong file_id or the file is temporarily unavailable',
};

/** A file to post, with the metadata to report in the message. */
export interface FileSpec {
  bytes: Buffer;
  fileName?: string | undefined;
  mimeType?: string;
  width?: number;
  height?: number;
  duration?: number;
  /** Overrides the reported size, to simulate a file over 20 MB without allocating it. */
  fileSize?: number;
  thumbnail?: Buffer;
  failure?: FileFailure | undefined;
}

/** A file stored on the server. Its `failure` can be set or cleared at any time. */
export interface StoredFile extends FileSpec {
  readonly file_id: string;
  readonly file_unique_id: string;
  readonly file_size: number;
  downloads: number;
}

/** A Buffer or `FileSpec` creates a new file on each use. A `StoredFile` reuses the existing file. */
export type FileInput = Buffer | FileSpec | StoredFile;

/** The files that the bot can fetch. */
export class FileStore {
  /** The bot's directory on a server in local mode. */
  localDirectory: string | undefined;
  readonly #byId = new Map<string, StoredFile>();
  readonly #prefix = randomUUID().slice(0, 8);

  add(input: FileInput): StoredFile {
    if ('file_id' in input) return input;
    const spec: FileSpec = Buffer.isBuffer(input) ? { bytes: input } : input;
    const serial = `${this.#prefix}-${this.#byId.size}`;
    const file_size = spec.fileSize ?? spec.bytes.length;
    const file = { ...spec, file_id: `AgAC-${serial}`, file_unique_id: `AQAD-${serial}`, file_size, downloads: 0 };
    this.#byId.set(file.file_id, file);
    return file;
  }

  find(fileId: string): StoredFile | undefined {
    return this.#byId.get(fileId);
  }

  getFile(fileId: string): object {
    const file = this.#byId.get(fileId);
    if (!file) throw createBadRequest(FAILURE_DESCRIPTIONS.invalid);
    const { file_id, file_unique_id, file_size } = file;
    const failure = file.failure ?? (file_size > MAX_DOWNLOAD_BYTES && !this.localDirectory ? 'too-big' : undefined);
    if (failure && failure !== 'no-path') throw createBadRequest(FAILURE_DESCRIPTIONS[failure]);
    return { file_id, file_unique_id, file_size, file_path: failure ? undefined : this.#prepareDownload(file) };
  }

  download(fileId: string): FakeResponse {
    const file = this.#byId.get(fileId);
    if (!file || this.localDirectory) throw createRejection(404);
    file.downloads++;
    return { status: 200, body: file.bytes, headers: { 'content-type': 'application/octet-stream' } };
  }

  /** Returns the `file_path`. In local mode, it is the absolute path of a file that is written before the response. */
  #prepareDownload(file: StoredFile): string {
    if (!this.localDirectory) return `files/${file.file_id}`;
    const directory = join(this.localDirectory, 'documents');
    const path = join(directory, file.file_id);
    if (existsSync(path)) return path;
    mkdirSync(directory, { recursive: true, mode: 0o750 });
    writeFileSync(path, file.bytes, { mode: 0o640 });
    file.downloads++;
    return path;
  }
}
