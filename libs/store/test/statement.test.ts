import Sqlite from 'better-sqlite3';
import { sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/better-sqlite3';
import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import { expect, onTestFinished, test } from 'vitest';
import { params, prepareLazily } from '../src/prepared.ts';

const notes = sqliteTable('notes', {
  isRead: integer('is_read', { mode: 'boolean' }),
  tags: text('tags', { mode: 'json' }),
});

function prepareStatements() {
  const sqlite = new Sqlite(':memory:').exec('CREATE TABLE notes (is_read INTEGER, tags TEXT)');
  onTestFinished(() => void sqlite.close());
  const orm = drizzle(sqlite);
  return prepareLazily(sqlite, {
    add: () => orm.insert(notes).values(params('isRead', 'tags')),
    all: () => orm.select({ isRead: notes.isRead, tags: notes.tags, 'a "name"': sql`${'"); constant'}` }).from(notes),
  });
}

test('a column is decoded unless it is null, and a constant or a field name may contain quotes', () => {
  const { add, all } = prepareStatements();
  add.run({ isRead: true, tags: '["a"]' });
  add.run({ isRead: null, tags: undefined });
  expect(all.all()).toEqual([
    { isRead: true, tags: ['a'], 'a "name"': '"); constant' },
    { isRead: null, tags: null, 'a "name"': '"); constant' },
  ]);
});

test('a missing parameter is named, and nothing is stored', () => {
  const { add, all } = prepareStatements();
  expect(() => add.run({ isRead: false })).toThrow('No value for the parameter "tags" of: insert into "notes"');
  expect(all.get()).toBeUndefined();
});
