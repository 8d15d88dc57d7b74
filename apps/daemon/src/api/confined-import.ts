import { realpath } from 'node:fs/promises';
import { join, resolve, sep } from 'node:path';
import { parseOrThrow, UserError } from '@tgmirror/base';
import { type ImportResult, operations } from '@tgmirror/operations';
import type { Runtime } from '@tgmirror/runtime';

const { input } = operations.import;

export const confinedImportContract = {
  ...operations.import,
  input: input.extend({ path: input.shape.path.describe('result.json or its directory, within <data_dir>/imports') }),
};

/** The token grants no access to the host's files, so HTTP imports are confined to `<data_dir>/imports`. */
export async function runConfinedImport(runtime: Runtime, body: unknown): Promise<ImportResult> {
  const params = parseOrThrow(input, body);
  const importsDirectory = join(runtime.config.data_dir, 'imports');
  const [root, path] = await Promise.all(
    [importsDirectory, resolve(importsDirectory, params.path)].map(resolveRealPath),
  );
  // The same error covers outside and missing paths, so that a caller cannot probe which files exist on the host.
  if (!root || !path || !(path + sep).startsWith(root + sep)) {
    throw new UserError(
      'not_found',
      `path: no such export in ${importsDirectory}. Copy the export into that directory.`,
    );
  }
  return runtime.call('import', { ...params, path });
}

const resolveRealPath = (path: string): Promise<string | undefined> => realpath(path).catch(() => undefined);
