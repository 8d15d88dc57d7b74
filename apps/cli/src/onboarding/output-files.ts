import { accessSync, constants, existsSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { getErrorMessage, stageFile, UserError } from '@tgmirror/base';

export interface OutputFile {
  path: string;
  text: string;
  mode: number;
}

/** Call before the first prompt: a write failure after the last one would discard every answer. */
export function assertWritable(path: string): void {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats && !stats.isFile()) throw new Error('the path is not a regular file');
    if (stats) accessSync(path, constants.R_OK | constants.W_OK);
    let directory = dirname(path);
    while (!existsSync(directory)) directory = dirname(directory);
    if (!statSync(directory).isDirectory()) throw new Error(`${directory} is not a directory`);
    accessSync(directory, constants.W_OK);
  } catch (error) {
    throw createWriteError(path, error);
  }
}

/** No file is replaced until all have been written in full, so a full disk changes nothing. */
export function writeFilesAtomically(files: OutputFile[]): void {
  try {
    using cleanup = new DisposableStack();
    const stagedFiles = files.map(({ path, text, mode }) => {
      const targetPath = existsSync(path) ? realpathSync(path) : path;
      mkdirSync(dirname(targetPath), { recursive: true });
      return cleanup.use(stageFile(targetPath, text, mode));
    });
    for (const stagedFile of stagedFiles) stagedFile.commit();
  } catch (error) {
    throw createWriteError('The configuration', error);
  }
}

const createWriteError = (subject: string, error: unknown): UserError =>
  new UserError(
    'config',
    `${subject} cannot be written (${getErrorMessage(error)}). Choose another directory with --config FILE.`,
  );
