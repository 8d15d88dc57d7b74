import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { resolvePath, WORKSPACE_ROOT } from '../workspace.ts';

function listAffectedProjects(changedFile: string): string[] {
  const args = ['show', 'projects', '--affected', '--files', changedFile, '--json'];
  return JSON.parse(execFileSync(resolvePath('node_modules/.bin/nx'), args, { cwd: WORKSPACE_ROOT, encoding: 'utf8' }));
}

test('Nx derives the affected projects from the @tgmirror imports', () => {
  const projects = listAffectedProjects('libs/providers/x/src/index.ts');
  expect(projects).toEqual(expect.arrayContaining(['x', 'runtime', 'cli', 'e2e']));
  expect(projects).not.toContain('base');
});
