import { hash, randomUUID } from 'node:crypto';
import { existsSync, readdirSync, renameSync, rmSync, statSync, unlinkSync } from 'node:fs';
import { mkdir, readdir, rm, rmdir, writeFile } from 'node:fs/promises';
import { dirname, extname, isAbsolute, join, resolve } from 'node:path';
import { type FileContent, getErrorCode, streamContent } from '@tgmirror/base';
import type { Store } from '@tgmirror/store';
import type { FileRef } from '@tgmirror/telegram';

const STAGED_EXTENSION = '.part';

/** A download in a temporary file that belongs to one worker. */
export interface StagedFile {
  key: string;
  path: string;
  /** The final path, relative to the data directory. */
  localPath: string;
  /** Set once the file has been renamed to `localPath`. */
  inode?: bigint;
}

/**
 * The files under `media/`. A file is renamed to its final path or deleted only inside a transaction, so SQLite's write
 * lock also serializes the processes that use a path.
 */
export class MediaDirectory {
  readonly #root: string;
  readonly #store: Store;

  constructor(dataDir: string, store: Store) {
    this.#root = dataDir;
    this.#store = store;
  }

  exists(localPath: string): boolean {
    return existsSync(this.#toAbsolutePath(localPath));
  }

  async stage(file: FileRef, content: FileContent, signal?: AbortSignal): Promise<StagedFile> {
    const localPath = `media/${toDirectoryName(file.key)}/file${getExtension(file)}`;
    const directory = dirname(this.#toAbsolutePath(localPath));
    const path = join(directory, `${randomUUID()}${STAGED_EXTENSION}`);
    await mkdir(directory, { recursive: true, mode: 0o700 });
    try {
      const data = 'bytes' in content ? content.bytes : streamContent(content);
      await writeFile(path, data, { flag: 'wx', mode: 0o600, flush: true, signal });
    } catch (error) {
      await rm(path, { force: true });
      await removeIfEmpty(directory);
      throw error;
    }
    return { key: file.key, path, localPath };
  }

  /** Call inside a transaction. Overwrites a file that no row refers to, and is safe to repeat after a rollback. */
  commit(stagedFile: StagedFile): void {
    if (stagedFile.inode !== undefined && stagedFile.inode === this.#getInode(stagedFile.localPath)) return;
    renameSync(stagedFile.path, this.#toAbsolutePath(stagedFile.localPath));
    stagedFile.inode = this.#getInode(stagedFile.localPath);
  }

  /** Call when no transaction will use `stagedFile` again. Keeps only the file that a committed row refers to. */
  async discard(stagedFile: StagedFile): Promise<void> {
    const directory = dirname(stagedFile.path);
    if (this.#store.telegram.media.isPathReferenced(stagedFile.key, stagedFile.localPath)) {
      // Other workers will now reuse the file, so all staged copies can be deleted, including those of crashed workers.
      const stagedNames = (await readdir(directory)).filter((name) => name.endsWith(STAGED_EXTENSION));
      await Promise.all(stagedNames.map((name) => rm(join(directory, name), { force: true })));
    } else if (stagedFile.inode === undefined) {
      await rm(stagedFile.path, { force: true });
      await removeIfEmpty(directory);
    } else {
      await this.removeUnused(stagedFile.key, stagedFile.localPath, stagedFile.inode);
    }
  }

  /** Deletes a downloaded file, unless a row refers to it or its inode differs from `inode`. */
  async removeUnused(key: string, localPath: string, inode?: bigint): Promise<void> {
    if (isAbsolute(localPath)) return;
    const { telegram } = this.#store;
    const isUnused = (): boolean => !telegram.media.isPathReferenced(key, localPath);
    if (!isUnused()) return;
    await this.#store.write(() => {
      const currentInode = this.#getInode(localPath);
      if (currentInode !== undefined && currentInode === (inode ?? currentInode) && isUnused())
        unlinkSync(this.#toAbsolutePath(localPath));
    });
    await removeIfEmpty(dirname(this.#toAbsolutePath(localPath)));
  }

  /** Call inside a transaction. Deletes a file that no row refers to, with its directory. Returns false if it is kept. */
  eraseUnused(key: string, localPath: string): boolean {
    if (this.#store.telegram.media.isPathReferenced(key, localPath) || !this.exists(localPath)) return false;
    const path = this.#toAbsolutePath(localPath);
    unlinkSync(path);
    if (readdirSync(dirname(path)).length === 0) rmSync(dirname(path), { recursive: true, force: true });
    return true;
  }

  #getInode(localPath: string): bigint | undefined {
    return statSync(this.#toAbsolutePath(localPath), { bigint: true, throwIfNoEntry: false })?.ino;
  }

  #toAbsolutePath(localPath: string): string {
    return resolve(this.#root, localPath);
  }
}

/** `key` is untrusted, so it is sanitized. The hash keeps keys distinct on a case-insensitive file system. */
const toDirectoryName = (key: string): string =>
  `${key.replace(/\W/g, '_').slice(0, 40)}-${hash('sha256', key).slice(0, 12)}`;

function getExtension({ fileName = '', mimeType = '' }: FileRef): string {
  const candidates = [extname(fileName), `.${mimeType.split('/')[1]}`].map((text) => text.toLowerCase());
  return candidates.find((text) => text !== STAGED_EXTENSION && /^\.[a-z0-9]{1,5}$/.test(text)) ?? '';
}

async function removeIfEmpty(directory: string): Promise<void> {
  await rmdir(directory).catch((error) => {
    if (getErrorCode(error) !== 'ENOTEMPTY' && getErrorCode(error) !== 'ENOENT') throw error;
  });
}
