import { systemClock } from '@tgmirror/base';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../src/index.ts';
import { createPublicationInserter } from './support/publications.ts';

const account = fc.constantFrom(1, 2, 3);
const chat = fc.constantFrom(-200, -100, 7);
const status = fc.constantFrom('waiting', 'published', 'failed');

const filters = fc.record(
  {
    status,
    accountIds: fc.uniqueArray(account),
    chatId: chat,
    before: fc.nat(40),
    limit: fc.integer({ min: 1, max: 9 }),
  },
  { requiredKeys: ['limit'] },
);

test('a page has the newest rows that match the filter', async () => {
  const store = await openStore({ path: ':memory:', clock: systemClock });
  onTestFinished(() => store.close());
  await store.write(({ social }) => ['one', 'two', 'three'].map((name) => social.accounts.add('x', name)));
  const samples = await fc.sample(fc.record({ account, chat, status }), { seed: 1, numRuns: 40 });
  const rows = samples.map((row, id) => ({ ...row, id }));
  rows.forEach(createPublicationInserter(store.db.sqlite));

  const property = fc.property(filters, (filter) => {
    const matching = rows
      .filter((row) => row.status === (filter.status ?? row.status) && row.chat === (filter.chatId ?? row.chat))
      .filter((row) => (filter.accountIds?.includes(row.account) ?? true) && row.id < (filter.before ?? Infinity));
    const ids = matching.map((row) => row.id).reverse();
    expect(store.social.listing.listIds(filter)).toEqual(ids.slice(0, filter.limit));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
