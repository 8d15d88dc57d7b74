// Usage: check-imports.ts [PROJECT_DIRECTORY]. Applies import-rules.ts to one project, or by default to all projects.
import { posix, relative } from 'node:path';
import { isStringLiteral } from 'typescript/ast/is';
import { API } from 'typescript/sync';
import { findFiles, PROJECT_GLOB, readJson, WORKSPACE_ROOT } from '../workspace.ts';
import { findViolations, type Import } from './import-rules.ts';

using compiler = new API({ cwd: WORKSPACE_ROOT });

const toWorkspacePath = (path: string): string => relative(WORKSPACE_ROOT, path).replaceAll('\\', '/');

/** Includes type imports, re-exports and dynamic imports. */
function readImports(directory: string): Import[] {
  return findFiles(`${directory}/**/*.{js,ts,tsx}`).flatMap((path) =>
    compiler
      .createSourceFileFromFile(path)
      .sourceFile.imports.filter(isStringLiteral)
      .map(({ text }) => ({ file: toWorkspacePath(path), specifier: text })),
  );
}

const violations = findFiles(`${process.argv[2] ?? PROJECT_GLOB}/project.json`).flatMap((path) => {
  const directory = posix.dirname(toWorkspacePath(path));
  const { name, allowedImports = [] } = readJson<{ name: string; allowedImports?: string[] }>(path);
  return findViolations({ name, directory, allowedImports, imports: readImports(directory) });
});

for (const { file, message } of violations) console.error(`${file}: ${message}`);
process.exitCode = violations.length > 0 ? 1 : 0;
