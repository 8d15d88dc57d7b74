import { globSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const WORKSPACE_ROOT = resolve(import.meta.dirname, '..');

/** A glob that matches the directory of every app and library. */
export const PROJECT_GLOB = '{apps,libs,libs/providers}/*';

/** Returns the absolute path of a path that is relative to the workspace root. */
export const resolvePath = (...segments: string[]): string => resolve(WORKSPACE_ROOT, ...segments);

/** Parses a JSON file of the workspace. `Contents` is not validated. */
export const readJson = <Contents>(...segments: string[]): Contents =>
  JSON.parse(readFileSync(resolvePath(...segments), 'utf8'));

/** Returns the sorted absolute paths of the files that match `patterns`. Wildcards do not match dotfiles. */
export function findFiles(...patterns: string[]): string[] {
  return globSync(patterns, { cwd: WORKSPACE_ROOT, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}
