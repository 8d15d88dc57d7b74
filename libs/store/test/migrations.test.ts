import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { systemClock as clock } from '@tgmirror/base';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import migrations from '../migrations/embedded.json' with { type: 'json' };
import { openStore, type Store } from '../src/index.ts';
import { registerMigrationFunctions } from '../src/migration-functions.ts';

/** Creates a database with schema `version`, runs `seedSql` on it, and opens it with the current schema. */
async function migrateFrom(version: number, seedSql: string): Promise<Store> {
  const directory = mkdtempDisposableSync(join(tmpdir(), 'tgmirror-'));
  const path = join(directory.path, 'store.db');
  const statements = [...migrations.slice(0, version).flat(), seedSql, `PRAGMA user_version = ${version}`];
  new Sqlite(path).exec(statements.join(';')).close();
  const store = await openStore({ path, clock });
  onTestFinished(async () => {
    await store.close();
    directory.remove();
  });
  return store;
}

/** Valid for schema versions 1 to 9. */
const SEED_SQL = `
  INSERT INTO social_accounts (id, provider, name, refused_credentials, rest_until, rest_kind, rest_reason, sequence,
    wake, woken_at) VALUES (1, 'x', 'bird', 'hash', 11, 'outage', 'Down.', 12, 13, 14);
  INSERT INTO social_sources (id, key, chat_id, message_id, content_hash, post)
    SELECT value, value, 1, value, '', '{}' FROM json_each('[1, 2, 3]');
  INSERT INTO social_publications (id, source_id, account_id, status, changed_at, chat_id, message_id, intent, track,
    revision, content_hash, wake, due_at, tries, created_at)
    SELECT id, id, 1, iif(id = 3, 'published', 'waiting'), 0, 1, id, 'publish', 'live', 1, '', 21, 0, 22, 0
    FROM social_sources;
  INSERT INTO social_progress (publication_id, progress) VALUES (3, '{"generation":23}');
  INSERT INTO social_evidence (id, publication_id, account_id, due_at, evidence) VALUES (7, 3, 1, 0, '{"copy":{"id":"a"}}');
  INSERT INTO social_media_groups VALUES (1, 'album', 31, 0, 0, 0, '[]');
  INSERT INTO alerts (kind, subject, state, told_state, detail) VALUES ('disk', '', 'full', 'low', '');
  INSERT INTO alert_marks VALUES ('cursor', 41);
  INSERT INTO tg_poll_bots (bot_id, drained_at, failures, retry_at, limited_until, conflicts, last_conflict_at,
    refused_login, total_runs, total_failures, total_updates) VALUES (5, 0, 0, 0, 0, 0, 0, 'token hash', 0, 0, 0)`;

test.each([4, 7, 9])('schema %i keeps the values of renamed tables and columns', async (version) => {
  const { social, alerts, polling } = await migrateFrom(version, SEED_SQL);
  expect(social.accounts.get(1)).toMatchObject({
    rejectedCredentials: 'hash',
    backoffUntil: 11,
    backoffKind: 'outage',
    backoffReason: 'Down.',
    batchSequence: 12,
    jobSequence: 13,
    scheduledAt: 14,
  });
  expect(social.publications.get(3)).toMatchObject({
    rowVersion: 21,
    failureCount: 22,
    remoteState: { generation: 23 },
  });
  expect(social.attempts.findDueLateWrite(1, 0)).toMatchObject({ id: 7, lateWrite: { copy: { id: 'a' } } });
  expect(social.albums.findBlockingMessageId(1)).toBe(31);
  expect(alerts.listByKind('disk')).toMatchObject([{ state: 'full', notifiedState: 'low' }]);
  expect(alerts.getMarker('cursor')).toBe(41);
  expect(polling.bots.getState(5).rejectedCredentials).toBe('token hash');
});

test.each([4, 7, 9])('schema %i keeps its status counts, and the triggers still maintain them', async (version) => {
  const { social, db } = await migrateFrom(version, SEED_SQL);
  const getCounts = () => ({
    waiting: social.reports.count(1, 'waiting'),
    published: social.reports.count(1, 'published'),
  });
  expect(social.listing.listIds({ accountIds: [1], limit: 9 })).toEqual([3, 2, 1]);
  expect(getCounts()).toEqual({ waiting: 2, published: 1 });
  db.sqlite.exec(`UPDATE social_publications SET status = 'published'; DELETE FROM social_publications WHERE id = 1`);
  expect(getCounts()).toEqual({ waiting: 0, published: 2 });
});

test('a new database has the same schema and seed rows as one that ran every migration', async () => {
  const describeDatabase = (sqlite: Sqlite.Database) => {
    const objects = sqlite.prepare('SELECT type, name, sql FROM sqlite_schema ORDER BY name').all();
    const tables = objects.filter(({ type }) => type === 'table');
    return {
      objects,
      rowCounts: tables.map(({ name }) => [name, sqlite.prepare(`SELECT count(*) FROM ${name}`).pluck().get()]),
      searchConfig: sqlite.prepare('SELECT * FROM tg_search_config').all(),
    };
  };
  const migrated = new Sqlite(':memory:');
  registerMigrationFunctions(migrated);
  migrated.exec(migrations.flat().join(';'));
  const store = await openStore({ path: ':memory:', clock });
  onTestFinished(async () => {
    migrated.close();
    await store.close();
  });
  expect(describeDatabase(store.db.sqlite)).toEqual(describeDatabase(migrated));
  expect(store.getId()).toMatch(/^[\da-f]{32}$/);
});

test('format 1 is indexed again for hidden URLs and vowel marks, and its files count against the quota', async () => {
  const entities = [{ type: 'text_link', offset: 0, length: 4, url: 'https://example.org/report' }];
  const rows = [{ text: 'Read', entities }, { text: 'مُحَمَّد' }, { text: 'пʼять' }].map((fields, index) => {
    const payload = JSON.stringify({ message_id: index + 1, date: 0, chat: { id: -1, type: 'group' }, ...fields });
    return `(${index + 1}, -1, ${index + 1}, '', '', 0, '${fields.text}', '${payload}')`;
  });
  const { telegram } = await migrateFrom(
    7,
    `INSERT INTO tg_chats (id, type, date, payload) VALUES (-1, 'group', 0, '{}');
    INSERT INTO tg_messages (id, chat_id, message_id, scope, version, date, text, payload) VALUES ${rows};
    INSERT INTO tg_message_media (message_row, position, kind, file_key, file_name, quota_bytes)
      VALUES (1, 0, 'document', 'key', 'budget.pdf', 700);
    INSERT INTO tg_search (rowid, words, facets) SELECT id, text, '' FROM tg_messages`,
  );
  const search = (filter) => telegram.messages.list({ ...filter, limit: 9 }).map((row) => row.messageId);
  expect(search({ words: 'read report budget', chatId: -1, media: 'document' })).toEqual([1]);
  expect(search({ words: 'محمد' })).toEqual([2]);
  expect(search({ words: "п'ять" })).toEqual([3]);
  expect(telegram.usage.get()).toMatchObject({ unroutedFileBytes: 700, unroutedUpdateBytes: 0 });
});
