import { execFile } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { systemClock as clock } from '@tgmirror/base';
import Sqlite from 'better-sqlite3';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import embedded from '../migrations/embedded.json' with { type: 'json' };
import { openStore } from '../src/index.ts';
import { bundleScript } from './support/bundle-script.ts';

let path: string;

beforeEach(() => {
  const directory = mkdtempSync(join(tmpdir(), 'tgmirror-'));
  path = join(directory, 'data', 'store.db');
  return () => rmSync(directory, { recursive: true });
});

const getFileMode = (file: string): number => statSync(file).mode & 0o777;

test('a new database is durable, enforces foreign keys and is private to its owner', async () => {
  const store = await openStore({ path, clock });
  onTestFinished(() => store.close());
  const pragmas = ['journal_mode', 'synchronous', 'foreign_keys'];
  expect(pragmas.map((name) => store.db.sqlite.pragma(name, { simple: true }))).toEqual(['wal', 2, 1]);
  expect(getFileMode(dirname(path))).toBe(0o700);
  expect(readdirSync(dirname(path)).map((name) => getFileMode(join(dirname(path), name)))).toEqual([
    0o600, 0o600, 0o600,
  ]);
});

test.each([
  ['an empty directory is made private', [], 0o700],
  ['a directory that is not empty keeps its mode', ['notes.txt'], 0o755],
])('%s', async (_, files, mode) => {
  mkdirSync(dirname(path));
  chmodSync(dirname(path), 0o755);
  for (const name of files) writeFileSync(join(dirname(path), name), '');
  await (await openStore({ path, clock })).close();
  expect(getFileMode(dirname(path))).toBe(mode);
});

test('eight processes that open a new database at once all succeed', async () => {
  const script = await bundleScript(new URL('./support/open-and-write.ts', import.meta.url));
  const runs = Array.from({ length: 8 }, () =>
    promisify(execFile)(process.execPath, [script, path, '8', `${script}.ready`]),
  );
  await Promise.all(runs);
  const store = await openStore({ path, clock });
  onTestFinished(() => store.close());
  expect(store.leases.listHolders()).toHaveLength(8);
});

test('an up-to-date database opens while another process holds the write lock', async () => {
  await (await openStore({ path, clock })).close();
  const writer = new Sqlite(path).exec('BEGIN IMMEDIATE');
  const store = await openStore({ path, clock });
  expect(store.telegram.inbox.getCounts()).toEqual({ waiting: 0, parked: 0 });
  await store.close();
  writer.close();
});

test('a database from a newer version is rejected', async () => {
  await (await openStore({ path, clock })).close();
  new Sqlite(path).exec('PRAGMA user_version = 999').close();
  await expect(openStore({ path, clock })).rejects.toThrow(/newer tgmirror.*version 999.*Upgrade/);
});

test('a file that is not a database is named in the error', async () => {
  mkdirSync(dirname(path));
  writeFileSync(path, 'Not a database. '.repeat(100));
  await expect(openStore({ path, clock })).rejects.toThrow(`${path} cannot be opened (file is not a database)`);
});

test('the embedded migrations are those in the migrations directory', () => {
  const files = readMigrationFiles({ migrationsFolder: fileURLToPath(new URL('../migrations', import.meta.url)) });
  expect(embedded).toEqual(files.map(({ sql }) => sql.map((statement) => statement.trim())));
});
