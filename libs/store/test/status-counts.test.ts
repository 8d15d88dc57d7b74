import { HOUR, systemClock } from '@tgmirror/base';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../src/index.ts';
import { INSERT_PUBLICATION } from './support/publications.ts';

const time = fc.oneof(fc.nat(3 * HOUR), fc.constantFrom(HOUR - 1, HOUR, HOUR + 1));
const rowFields = { account: fc.constantFrom(1, 2), status: fc.constantFrom('waiting', 'published', 'held'), at: time };

const CHANGES = [
  INSERT_PUBLICATION,
  'UPDATE social_publications SET status = @status, changed_at = @at WHERE id = @id',
  'UPDATE social_publications SET account_id = @account WHERE id = @id',
  'DELETE FROM social_publications WHERE id = @id',
];
const change = fc.record({ sql: fc.constantFrom(...CHANGES), id: fc.nat(20), chat: fc.constant(1), ...rowFields });

test('status counts match the rows after any sequence of inserts, updates and deletes', async () => {
  const store = await openStore({ path: ':memory:', clock: systemClock });
  onTestFinished(() => store.close());
  const { sqlite } = store.db;
  sqlite.pragma('foreign_keys = OFF');
  const countQuery = sqlite
    .prepare('SELECT count(*) FROM social_publications WHERE account_id = ? AND status = ? AND changed_at >= ?')
    .pluck();

  await fc.assert(
    fc.property(fc.array(change), fc.record(rowFields), (changes, { account, status, at }) => {
      for (const { sql, ...values } of changes) sqlite.prepare(sql).run(values);
      const { reports } = store.social;
      expect(reports.count(account, status)).toBe(countQuery.get(account, status, 0));
      expect(reports.countSince(account, 'published', at)).toBe(countQuery.get(account, 'published', at));
    }),
  );
  sqlite.exec('DELETE FROM social_publications');
  expect(sqlite.prepare('SELECT * FROM social_status_counts').all()).toEqual([]);
});
