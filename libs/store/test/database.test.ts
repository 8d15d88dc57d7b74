import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { systemClock as clock } from '@tgmirror/base';
import Sqlite from 'better-sqlite3';
import * as fc from 'fast-check';
import { beforeEach, expect, test } from 'vitest';
import type { Database } from '../src/database.ts';
import { openStore, StoreUnavailableError } from '../src/index.ts';
import { ReadCache } from '../src/read-cache.ts';

let db: Database;
let otherConnection: Sqlite.Database;

beforeEach(async () => {
  const directory = mkdtempSync(join(tmpdir(), 'tgmirror-'));
  ({ db } = await openStore({ path: join(directory, 'store.db'), clock }));
  db.sqlite.exec('CREATE TABLE notes (text TEXT)');
  otherConnection = new Sqlite(db.sqlite.name);
  return async () => {
    otherConnection.close();
    await db.close();
    rmSync(directory, { recursive: true });
  };
});

const insertNote = (text: string): number => db.sqlite.prepare('INSERT INTO notes VALUES (?)').run(text).changes;
const listCommitted = (): unknown[] => otherConnection.prepare('SELECT text FROM notes').pluck().all();

test('the writes of one event loop iteration share a commit, run in order, and resolve after it', async () => {
  const first = db.write(() => insertNote('a')).then(listCommitted);
  const second = db.write(() => insertNote('b') && listCommitted());
  expect(await Promise.all([first, second])).toEqual([['a', 'b'], []]);
});

test('a write that throws fails no other, each write gets its hook, and only a repeatable one runs twice', async () => {
  const writePlans = fc.array(fc.record({ throws: fc.boolean(), repeatable: fc.boolean() }), { maxLength: 6 });
  const property = fc.asyncProperty(writePlans, async (writes) => {
    db.sqlite.exec('DELETE FROM notes');
    const outcomes = writes.map((): string[] => []);
    const results = await Promise.allSettled(
      writes.map(({ throws, repeatable }, index) =>
        db.write(
          () => {
            insertNote(String(index));
            const createHook = (outcome: string) => () => outcomes[index]?.push(outcome);
            db.onTransactionEnd({ committed: createHook('committed'), rolledBack: createHook('rolled back') });
            if (throws) throw new Error('no');
          },
          { repeatable },
        ),
      ),
    );
    expect(results.map(({ status }) => status === 'rejected')).toEqual(writes.map(({ throws }) => throws));
    expect(listCommitted()).toEqual(writes.flatMap(({ throws }, index) => (throws ? [] : String(index))));
    for (const [index, { throws, repeatable }] of writes.entries()) {
      expect(outcomes[index]?.join()).toMatch(
        throws ? /^rolled back$/ : repeatable ? /^(rolled back,)?committed$/ : /^committed$/,
      );
    }
  });
  await fc.assert(property, { seed: 1 });
});

test('a busy database is retried without blocking the event loop', async () => {
  otherConnection.exec('BEGIN IMMEDIATE');
  const write = db.write(() => insertNote('a'));
  await new Promise(setImmediate);
  expect(listCommitted()).toEqual([]);
  otherConnection.exec('COMMIT');
  await write;
  expect(listCommitted()).toEqual(['a']);
});

test('a full disk acknowledges nothing, and writing resumes afterwards', async () => {
  db.sqlite.pragma('max_page_count = 1');
  await expect(db.write(() => insertNote('x'.repeat(1e6)))).rejects.toBeInstanceOf(StoreUnavailableError);
  db.sqlite.pragma('max_page_count = 100000');
  await db.write(() => insertNote('a'));
  expect(listCommitted()).toEqual(['a']);
});

test('close waits for the queued writes', async () => {
  void db.write(() => insertNote('a'));
  await db.close();
  expect(listCommitted()).toEqual(['a']);
});

test('a write that another one starts shares its commit', async () => {
  let inner: Promise<unknown[]> | undefined;
  await db.write(() => {
    insertNote('outer');
    inner = db.write(() => insertNote('inner') && listCommitted());
  });
  expect(listCommitted()).toEqual(['outer', 'inner']);
  expect(await inner).toEqual([]);
});

test('a read is cached within one write, until its rows change, and never outside one', async () => {
  let readCount = 0;
  const cache = new ReadCache(db.readCaches, () => ++readCount);
  const readTwice = () => [cache.get('key'), cache.get('key')];
  expect(readTwice()).toEqual([1, 2]);
  expect(await Promise.all([db.write(readTwice), db.write(readTwice)])).toEqual([
    [3, 3],
    [4, 4],
  ]);
  expect(await db.write(() => [cache.get('key'), db.readCaches.clear(), cache.get('key')])).toEqual([5, undefined, 6]);
});
