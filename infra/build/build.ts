import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, statSync } from 'node:fs';
import { chmod } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { writeFileAtomically } from '../../libs/base/src/atomic-file.ts';
import { findFiles, resolvePath } from '../workspace.ts';
import { createBundle } from './bundle.ts';
import { computeInputFingerprint, STAMP_PATH } from './inputs.ts';

export interface BuildOptions {
  /** Whether to generate dist/types. If false, existing declarations are kept. */
  includeTypes: boolean;
}

const OUTPUT_DIRECTORY = resolvePath('dist');
const COMPILE_CACHE_GLOB = 'dist/compile-cache/**';
const STALE_FILE_RETENTION_MS = 3_600_000;

/** Updates dist/ in place. This is safe while a process runs from dist/, and concurrently with another build. */
export async function buildPackage({ includeTypes }: BuildOptions): Promise<void> {
  const fingerprint = computeInputFingerprint();
  const declarations = includeTypes ? await (await import('./declarations.ts')).generateDeclarations() : [];
  const outputFiles = new Map([...(await createBundle()), ...declarations]);
  const previousBuildAt = getModificationTime(STAMP_PATH);

  for (const [name, contents] of outputFiles) {
    const path = join(OUTPUT_DIRECTORY, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileAtomically(path, contents);
  }
  // Deleted before the stale files are listed, and filled afterwards, so that `npm pack` includes the new cache.
  for (const file of findFiles(COMPILE_CACHE_GLOB)) rmSync(file, { force: true });
  const staleNames = findFiles('dist/**')
    .map((file) => relative(OUTPUT_DIRECTORY, file).replaceAll('\\', '/'))
    .filter((name) => !outputFiles.has(name) && (includeTypes || !name.startsWith('types/')));
  pruneStaleFiles(staleNames, previousBuildAt - STALE_FILE_RETENTION_MS);
  await fillCompileCache();
  writeFileAtomically(STAMP_PATH, fingerprint);
}

/** A read-only installation cannot write the cache, so the build does. Node creates the files with mode 0600. */
async function fillCompileCache(): Promise<void> {
  spawnSync(process.execPath, [resolvePath('bin/tgmirror.js'), '--version'], { env: {}, stdio: 'ignore' });
  // A concurrent build may delete these files.
  await Promise.allSettled(findFiles(COMPILE_CACHE_GLOB).map((file) => chmod(file, 0o644)));
}

/**
 * Deletes the stale files that were written before `cutoffTime`. A running process may still import the newer ones, so
 * those are only excluded from `npm pack`.
 */
function pruneStaleFiles(names: string[], cutoffTime: number): void {
  for (const path of names.map((name) => join(OUTPUT_DIRECTORY, name))) {
    if (getModificationTime(path) < cutoffTime) rmSync(path, { force: true });
  }
  writeFileAtomically(join(OUTPUT_DIRECTORY, '.npmignore'), ['.*', ...names].map((name) => `/${name}\n`).join(''));
}

/** Returns 0 if `path` does not exist. */
const getModificationTime = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
