import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { catchUp } from '@tgmirror/operations';
import { OffsetClock } from '@tgmirror/sandbox';
import Sqlite from 'better-sqlite3';
import { openMirror } from '../support/mirror.ts';
import { createTestEnvironment } from '../support/test-environment.ts';

/*
 * Each directory here is the data directory that a released build wrote, and is never regenerated.
 * `snapshot.json.gz` has that build's configuration, the channel's messages, and what its list operations returned.
 *
 * format-1 (commit 135bd36) mirrors @news to one account on each network. By message id: 1 entities, 2 a thread,
 * 3 a reply, 4-6 an album, 7 a video, 8 a spoiler, 9 edited, 10 retracted, 11 skipped, 12 held on X, 13 an open
 * attempt, 14 a waiting photo, 15-16 an album that is still being debounced.
 */

/**
 * Opens a copy of a released data directory, at the time it was saved, with new fake servers behind its accounts.
 * `setUpSql` runs before the migrations.
 */
export async function openReleasedStore(format: string, setUpSql = '') {
  const readFixture = (name: string) => gunzipSync(readFileSync(join(import.meta.dirname, format, `${name}.gz`)));
  const snapshot = JSON.parse(readFixture('snapshot.json').toString());
  const clock = new OffsetClock();
  clock.advance(snapshot.savedAt - clock.now());
  const environment = await createTestEnvironment({ clock, route: { hashtags: snapshot.config.routes[0].hashtags } });

  const databasePath = join(environment.directory, 'data/tgmirror.db');
  cpSync(join(import.meta.dirname, format, 'media'), join(environment.directory, 'data/media'), { recursive: true });
  writeFileSync(databasePath, readFixture('tgmirror.db'));

  function executeSql(sql: string) {
    const database = new Sqlite(databasePath);
    database.exec(sql).close();
  }
  // The new fake servers have other account ids, and an unbound account is bound at its first login.
  executeSql(`UPDATE social_accounts SET remote_id = NULL; ${setUpSql}`);

  const mirror = await openMirror(environment, { clock });
  return {
    ...environment,
    ...mirror,
    clock,
    snapshot,
    executeSql,
    /** Advances the clock, then publishes what is due. */
    async publishAfter(delayMs: number) {
      clock.advance(delayMs);
      await catchUp(mirror.runtime);
    },
  };
}
