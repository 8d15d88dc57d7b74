import { mkdtempDisposableSync, readdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkDataDirectory } from '../src/host.ts';

const checkPath = (dataDirectory: string) =>
  checkDataDirectory({ config: { data_dir: dataDirectory, media: { min_free_mb: 0 } } });

test('a missing data directory passes if it can be created, and the check creates nothing', () => {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'tgmirror-host-'));
  expect(checkPath(join(directory.path, 'nested/data'))).toMatchObject({ status: 'ok', fix: null });
  expect(readdirSync(directory.path)).toEqual([]);
});

test('a file at the path of the data directory is a problem', () => {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'tgmirror-host-'));
  const path = join(directory.path, 'data');
  writeFileSync(path, '');
  expect(checkPath(path)).toMatchObject({ check: 'data folder', status: 'problem' });
});
