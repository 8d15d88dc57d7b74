import { DAY, SECOND } from '@tgmirror/base';
import { expect, test, vi } from 'vitest';
import { openMirror } from '../support/mirror.ts';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';

test('the sweep reads only the accounts with pending work, and lists those whose work is due', async () => {
  const environment = await createMirroringEnvironment();
  const { clock, post, getRunningMirror } = environment;
  await post('Published');
  await getRunningMirror().close();
  clock.advance(SECOND);
  const { jobs, store } = (await openMirror(environment, { clock })).runtime;
  const getId = (name) => store.social.accounts.findIdByName(name);
  const update = (name, changes) =>
    store.db.sqlite.exec(`update social_publications set ${changes} where account_id = ${getId(name)}`);
  const findByName = vi.spyOn(store.social.accounts, 'findByName');
  function runSweep() {
    findByName.mockClear();
    const unclaimed = jobs.listUnclaimedAccounts().map(({ provider }) => provider);
    return { read: findByName.mock.calls.flat().sort(), unclaimed: unclaimed.sort() };
  }
  const later = clock.now() + DAY;

  update('bird', `due_at = ${later}`);
  expect(runSweep()).toEqual({ read: [], unclaimed: [] });
  update('toot', `status = 'waiting', due_at = ${later}`);
  expect(runSweep()).toEqual({ read: ['toot'], unclaimed: [] });
  update('toot', 'due_at = 1');
  update('sky', "status = 'waiting', due_at = 1");
  expect(runSweep()).toEqual({ read: ['sky', 'toot'], unclaimed: ['bluesky', 'mastodon'] });

  // A verification, and a late write.
  for (const name of ['sky', 'toot']) update(name, "status = 'published', due_at = 0");
  update('bird', 'due_at = 1');
  store.db.sqlite.exec(`insert into social_late_writes (publication_id, account_id, due_at, late_write)
    select id, account_id, 1, '{}' from social_publications where account_id = ${getId('sky')}`);
  expect(runSweep()).toEqual({ read: ['bird', 'sky'], unclaimed: ['bluesky', 'x'] });
});
