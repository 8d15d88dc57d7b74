import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { findFiles, PROJECT_GLOB, resolvePath } from '../workspace.ts';

/** The sources of the package's exports, by output name. */
export const LIBRARY_ENTRY_POINTS = {
  index: 'libs/runtime/src/library.ts',
  producer: 'libs/runtime/src/producer.ts',
  provider: 'libs/provider-sdk/src/public.ts',
};

/** Contains the fingerprint of the inputs from which dist/ was built. */
export const STAMP_PATH = resolvePath('dist/.stamp');

const INPUT_GLOBS = [
  '{package,package-lock,tsconfig.base}.json',
  'infra/build/*',
  `${PROJECT_GLOB}/{src,page,assets,migrations}/**`,
];

/** Hashes the path, size and modification time of every build input. */
export function computeInputFingerprint(): string {
  const hash = createHash('sha256');
  for (const file of findFiles(...INPUT_GLOBS)) {
    const stats = statSync(file, { throwIfNoEntry: false });
    hash.update(`${file} ${stats?.size} ${stats?.mtimeMs}\n`);
  }
  return hash.digest('hex');
}

export function isBuildCurrent(): boolean {
  return existsSync(STAMP_PATH) && readFileSync(STAMP_PATH, 'utf8') === computeInputFingerprint();
}
