import { mkdirSync, mkdtempDisposableSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { stageFile, writeFileAtomically } from '../src/index.ts';

function createTarget() {
  const { path: directory, remove } = mkdtempDisposableSync(join(tmpdir(), 'tgm-'));
  onTestFinished(remove);
  return { directory, path: join(directory, 'target') };
}

test('the target is unchanged until commit, which applies the contents and the mode', () => {
  const { path } = createTarget();
  writeFileAtomically(path, 'old');
  using file = stageFile(path, 'new', 0o600);
  expect(readFileSync(path, 'utf8')).toBe('old');
  file.commit();
  expect(readFileSync(path, 'utf8')).toBe('new');
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test('commitIfAbsent keeps the first contents, and disposal deletes the temporary files', () => {
  const { directory, path } = createTarget();
  for (const contents of ['first', 'second']) {
    using file = stageFile(path, contents);
    file.commitIfAbsent();
  }
  expect(readFileSync(path, 'utf8')).toBe('first');
  expect(readdirSync(directory)).toEqual(['target']);
});

test('a failed rename throws, and leaves no temporary file', () => {
  const { directory, path } = createTarget();
  mkdirSync(path);
  expect(() => writeFileAtomically(path, 'new')).toThrow(expect.objectContaining({ code: 'EISDIR' }));
  expect(readdirSync(directory)).toEqual(['target']);
});
