import { systemClock } from '@tgmirror/base';
import { expect, onTestFinished, test, vi } from 'vitest';
import { deleteWithDependents } from '../src/erasure/cascade.ts';
import { openStore } from '../src/index.ts';
import { createPublicationInserter } from './support/publications.ts';

test('deleting publications scans no table for each of them, and leaves the schema unchanged', async () => {
  const store = await openStore({ path: ':memory:', clock: systemClock });
  onTestFinished(() => store.close());
  const { sqlite } = store.db;
  const insertPublication = createPublicationInserter(sqlite);
  for (const id of [1, 2]) insertPublication({ id, account: 1, chat: -id, status: 'published' });
  sqlite.exec("INSERT INTO social_remote_ids (account_id, remote_id, publication_id) VALUES (1, 'a', 1), (1, 'b', 2)");
  sqlite.pragma('foreign_keys = ON');
  const listSchema = () => sqlite.prepare('SELECT sql FROM sqlite_schema').all();
  const schemaBefore = listSchema();
  const planSteps: string[] = [];
  const execute = sqlite.exec.bind(sqlite);
  vi.spyOn(sqlite, 'exec').mockImplementation((sql) => {
    if (sql.startsWith('DELETE FROM social_publications'))
      planSteps.push(
        ...sqlite
          .prepare(`EXPLAIN QUERY PLAN ${sql}`)
          .all()
          .map(({ detail }) => detail),
      );
    return execute(sql);
  });

  await store.write(() => deleteWithDependents(sqlite, 'social_publications', 'id = 1'));

  expect(planSteps).toContainEqual(expect.stringContaining('SEARCH social_remote_ids'));
  expect(planSteps.filter((step) => step.startsWith('SCAN'))).toEqual([]);
  expect(sqlite.prepare('SELECT remote_id FROM social_remote_ids').pluck().all()).toEqual(['b']);
  expect(listSchema()).toEqual(schemaBefore);
});
