import { access, constants, realpath, stat } from 'node:fs/promises';
import { isAbsolute, relative, sep } from 'node:path';
import { getErrorCode, openContent } from '@tgmirror/base';
import type { Download } from './files.ts';

const toUnavailable = (reason: string): Download => ({ kind: 'unavailable', reason });

/**
 * Reads a `path` from a local Bot API server if its real path is inside `root`. `path` contains the bot token, so no
 * `reason` includes it.
 */
export async function readLocalFile(path: string, root: string | undefined): Promise<Download> {
  if (!root) return toUnavailable('the Bot API server returned a local file path; set telegram.local_files_root');
  try {
    const [realRoot, realPath] = await Promise.all([realpath(root), realpath(path)]);
    const relativePath = relative(realRoot, realPath);
    if (relativePath.split(sep)[0] === '..' || isAbsolute(relativePath)) {
      return toUnavailable('the Bot API server returned a path outside telegram.local_files_root');
    }
    const stats = await stat(realPath);
    if (!stats.isFile()) return toUnavailable('the Bot API server returned a path that is not a file');
    await access(realPath, constants.R_OK);
    return { kind: 'file', ...(await openContent(realPath)) };
  } catch (error) {
    const reason = `the file cannot be read under telegram.local_files_root (${getErrorCode(error)})`;
    return { kind: 'later', reason, outage: false };
  }
}
