import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { waitUntilReady } from '../support/command.ts';
import { createFleetEnvironment } from '../support/fleet-environment.ts';
import { expectPoll } from '../support/wait.ts';
import { listRefreshes, pasteRedirect, useOAuth2Only } from '../support/x-oauth.ts';

const TOKEN_LIFETIME_MS = 2000;

test('with OAuth 2.0 only, X receives every post once, across refreshes by two workers and a kill -9', async () => {
  const fleet = await createFleetEnvironment();
  const { sandbox, channel, bird, startLocal, startRemoteWorker, listPublications } = fleet;
  useOAuth2Only(fleet);
  bird.settings.accessTokenLifetimeMs = TOKEN_LIFETIME_MS;
  await pasteRedirect(startLocal('accounts', 'login', 'bird'));
  await waitUntilReady(startLocal('run', '--roles', 'poll,ingest,albums'));
  const workers = await Promise.all(
    [startLocal('worker', '--roles', 'mirror-x'), startRemoteWorker()].map(waitUntilReady),
  );

  const texts: string[] = [];
  /** Posts when the access token is due for a refresh, and waits until the post is published. */
  async function postAfterExpiry() {
    await sleep(TOKEN_LIFETIME_MS / 2);
    texts.push(`Post ${texts.length}`);
    channel.post(texts.at(-1));
    await sandbox.waitFor(() => bird.history.length === texts.length);
  }
  for (let round = 0; round < 4; round++) await postAfterExpiry();

  // The workers are killed after a post is created with a newly refreshed token, and before the response arrives.
  const heldResponse = sandbox.x.faults.hold({ operation: 'create' }, 'after');
  await postAfterExpiry();
  await Promise.all(workers.map((worker) => worker.stop('SIGKILL')));
  heldResponse.release();
  await Promise.all([startRemoteWorker(), startRemoteWorker()].map(waitUntilReady));
  for (let round = 0; round < 3; round++) await postAfterExpiry();

  await expectPoll(() => listPublications('account=bird&status=published')).toHaveLength(texts.length);
  expect(bird.history.map(({ text }) => text)).toEqual(texts);
  const refreshStatuses = listRefreshes(fleet).map(({ status }) => status);
  expect(refreshStatuses.length).toBeGreaterThanOrEqual(texts.length);
  expect(new Set(refreshStatuses)).toEqual(new Set([200]));
}, 120_000);
