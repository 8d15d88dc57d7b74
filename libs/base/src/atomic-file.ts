// The build imports this file directly, so it must not import another project.
import { randomUUID } from 'node:crypto';
import { linkSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { getErrorCode } from './errors.ts';

/** A temporary file in the directory of its target path. Disposal deletes it, unless `commit` has renamed it. */
export interface StagedFile extends Disposable {
  readonly temporaryPath: string;
  /** Atomically creates or replaces the target. */
  commit(): void;
  /** Atomically creates the target. An existing target is left unchanged, also if another process has just created it. */
  commitIfAbsent(): void;
}

/** Writes `contents` to a new temporary file for `path` and flushes it to disk. `mode` is subject to the umask. */
export function stageFile(path: string, contents: string | Uint8Array, mode = 0o666): StagedFile {
  const temporaryPath = `${path}.${randomUUID()}.part`;
  const removeTemporaryFile = (): void => rmSync(temporaryPath, { force: true });
  try {
    writeFileSync(temporaryPath, contents, { mode, flag: 'wx', flush: true });
  } catch (error) {
    removeTemporaryFile();
    throw error;
  }
  return {
    temporaryPath,
    commit: () => renameSync(temporaryPath, path),
    commitIfAbsent() {
      try {
        linkSync(temporaryPath, path);
      } catch (error) {
        if (getErrorCode(error) !== 'EEXIST') throw error;
      }
    },
    [Symbol.dispose]: removeTemporaryFile,
  };
}

/** Creates or replaces `path`. A concurrent reader sees either the old contents or the new, never a partial file. */
export function writeFileAtomically(path: string, contents: string | Uint8Array): void {
  using file = stageFile(path, contents);
  file.commit();
}
