import { accessSync, chmodSync, chownSync, constants, existsSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { getErrorCode, getErrorMessage, type StagedFile, stageFile, UserError } from '@tgmirror/base';
import type { ConfigSource, ConfigTexts } from '../config-source.ts';
import { readText } from '../load.ts';

const READ_ONLY_ADVICE = 'Edit it where it is managed, then run `tgmirror reload`.';

/** The exact contents, with any byte order mark. A missing file is empty. Throws a `config` error unless they are UTF-8. */
export function readConfigTexts({ file, envFile }: ConfigSource): ConfigTexts {
  const readExactText = (path: string): string =>
    statSync(path, { throwIfNoEntry: false })?.isFile() ? readText(path, undefined, { keepsBom: true }) : '';
  return { config: readExactText(file), env: readExactText(envFile) };
}

/** Why the file at `path` cannot be replaced, or undefined if it can. */
export function findReadOnlyReason(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  // Root may write any file, but one without write permission is meant to stay as it is.
  if (stats && !(stats.isFile() && stats.mode & 0o222 && canWrite(path))) {
    return `${path} is read-only. ${READ_ONLY_ADVICE}`;
  }
  if (canWrite(dirname(stats ? realpathSync(path) : path))) return undefined;
  return `${path} is in a read-only directory. ${READ_ONLY_ADVICE}`;
}

function canWrite(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * Replaces each file whose text differs between `original` and `edited`. Returns false, and writes nothing, if a file
 * no longer has its `original` text. The caller excludes other processes that call this.
 */
export function writeConfigTexts(source: ConfigSource, original: ConfigTexts, edited: ConfigTexts): boolean {
  // After a crash between the two, an unused variable is harmless, and a missing one pauses an account.
  const changedFiles = [
    { path: source.envFile, text: edited.env, isChanged: edited.env !== original.env, isSecret: true },
    { path: source.file, text: edited.config, isChanged: edited.config !== original.config, isSecret: false },
  ].filter(({ isChanged }) => isChanged);
  if (edited.env.length < original.env.length) changedFiles.reverse();
  for (const { path } of changedFiles) {
    const reason = findReadOnlyReason(path);
    if (reason) throw new UserError('conflict', reason);
  }
  try {
    using cleanup = new DisposableStack();
    const stagedFiles = changedFiles.map(({ path, text, isSecret }) =>
      stageReplacement(cleanup, path, text, existsSync(path) ? path : source.file, isSecret),
    );
    const current = readConfigTexts(source);
    if (current.config !== original.config || current.env !== original.env) return false;
    for (const stagedFile of stagedFiles) stagedFile.commit();
    return true;
  } catch (error) {
    const cause = getErrorCode(error) === 'EBUSY' ? 'mount its directory, not the file' : getErrorMessage(error);
    throw new UserError('conflict', `The configuration cannot be written (${cause}). ${READ_ONLY_ADVICE}`);
  }
}

/** The replacement has the owner and mode of `templatePath`, so that the service can still read it. */
function stageReplacement(
  cleanup: DisposableStack,
  path: string,
  text: string,
  templatePath: string,
  isSecret: boolean,
): StagedFile {
  const { uid, gid, mode } = statSync(templatePath);
  const staged = cleanup.use(stageFile(existsSync(path) ? realpathSync(path) : path, text, 0o600));
  const created = statSync(staged.temporaryPath);
  if (created.uid !== uid || created.gid !== gid) {
    chownSync(staged.temporaryPath, process.getuid?.() === 0 ? uid : created.uid, gid);
  }
  chmodSync(staged.temporaryPath, mode & (isSecret ? (templatePath === path ? 0o660 : 0o600) : 0o777));
  return staged;
}
