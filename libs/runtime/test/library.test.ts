import { existsSync } from 'node:fs';
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { open } from '../src/library.ts';

test('`await using` closes the database, and a later close() has no effect', async () => {
  await using directory = await mkdtempDisposable(join(tmpdir(), 'tgmirror-library-'));
  const walPath = join(directory.path, 'tgmirror.db-wal');
  const mirror = await open({ config: { data_dir: directory.path } });
  {
    await using scoped = mirror;
    await scoped.call('schedules.add', {});
    expect(existsSync(walPath)).toBe(true);
  }
  expect(existsSync(walPath)).toBe(false);
  await expect(mirror.close()).resolves.toBeUndefined();
});

test.each(['nothing', 'x.nothing', 'constructor'])('the name %s is rejected with not_found', async (name) => {
  await using mirror = await open({ config: {}, stateless: true });
  await expect(mirror.call(name, {})).rejects.toMatchObject({ code: 'not_found' });
});
