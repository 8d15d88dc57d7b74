import { join } from 'node:path';
import { DAY, HOUR } from '@tgmirror/base';
import { catchUp } from '@tgmirror/operations';
import { restoreDatabase } from '@tgmirror/planning';
import { getDatabasePath } from '@tgmirror/runtime';
import { OffsetClock } from '@tgmirror/sandbox';
import { backUpDatabase } from '@tgmirror/store';
import { expect, test } from 'vitest';
import { createAlertsEnvironment } from '../support/alerts-environment.ts';
import { runCommand, runJsonCommand } from '../support/command.ts';
import { openMirror, startMirror } from '../support/mirror.ts';
import { createTestEnvironment } from '../support/test-environment.ts';
import { ingestMessages } from '../support/updates.ts';
import { waitUntil } from '../support/wait.ts';
import { listRefreshes, logIn, useOAuth2Only } from '../support/x-oauth.ts';

async function setUpAccount() {
  const clock = new OffsetClock();
  const environment = await createTestEnvironment({ clock });
  environment.config.routes[0].to = ['bird'];
  async function openProcess() {
    const mirror = await openMirror(environment, { clock });
    return {
      ...mirror,
      async publishText(text: string) {
        await ingestMessages(mirror, environment.channel.post(text));
        await catchUp(mirror.runtime);
      },
      getAccount: async () => (await mirror.call('accounts.list')).find(({ account }) => account === 'bird'),
    };
  }
  return { ...environment, clock, openProcess };
}

async function setUpLoggedIn() {
  const environment = await setUpAccount();
  useOAuth2Only(environment);
  const mirror = await environment.openProcess();
  await logIn(mirror);
  return { ...environment, mirror };
}

test('processes that find the access token expired together refresh it once', async () => {
  const environment = await setUpLoggedIn();
  const fleet = [environment.mirror, await environment.openProcess(), await environment.openProcess()];
  environment.clock.advance(3 * HOUR);
  await Promise.all(fleet.map(({ call }) => call('accounts.token', { account: 'bird' })));
  for (const [index, mirror] of fleet.entries()) await mirror.publishText(`Post ${index}`);

  expect(listRefreshes(environment)).toMatchObject([{ status: 200 }]);
  expect(environment.bird.getTexts()).toEqual(['Post 0', 'Post 1', 'Post 2']);
});

test('a write whose token X rejects early is sent again after a refresh', async () => {
  const environment = await setUpLoggedIn();
  environment.sandbox.x.faults.once({ operation: 'create' }, { kind: 'status', status: 401 });
  await environment.mirror.publishText('Once');
  expect(environment.bird.getTexts()).toEqual(['Once']);
  expect(listRefreshes(environment)).toHaveLength(1);
});

test('a token pair that arrives after its lease has expired is stored, and the old refresh token is not reused', async () => {
  const environment = await setUpLoggedIn();
  const slowRefresh = environment.sandbox.x.faults.hold({ operation: 'refresh' }, 'after');
  environment.clock.advance(3 * HOUR);
  const refreshing = environment.mirror.call('accounts.token', { account: 'bird' });
  await slowRefresh.arrived;
  environment.clock.advance(20_000);
  const publishing = (await environment.openProcess()).publishText('From another process');
  await environment.clock.sleep(300);
  slowRefresh.release();
  await Promise.all([refreshing, publishing]);

  expect(listRefreshes(environment)).toHaveLength(1);
  expect(environment.bird.getTexts()).toEqual(['From another process']);
});

test('a lost grant pauses the account with nothing held, and a login resumes it', async () => {
  const { sandbox, clock, bird, mirror } = await setUpLoggedIn();
  sandbox.x.faults.once({ operation: 'refresh' }, { kind: 'lose-response' });
  clock.advance(3 * HOUR);
  await mirror.publishText('First');
  clock.advance(5000);
  await mirror.publishText('Second');
  expect(await mirror.getAccount()).toMatchObject({
    state: 'paused',
    reason: expect.stringContaining('`tgmirror accounts login bird`'),
    publications: { waiting: 2, held: 0 },
  });

  await logIn(mirror);
  await catchUp(mirror.runtime);
  expect(bird.getTexts()).toEqual(['First', 'Second']);
});

test('a worker keeps the grant of an idle, paused account alive for longer than a refresh token lasts', async () => {
  const environment = await setUpLoggedIn();
  await environment.mirror.call('accounts.pause', { account: 'bird' });
  const worker = await startMirror(environment, { clock: environment.clock });
  const countRecentGrants = environment.mirror.runtime.store.db.sqlite
    .prepare("SELECT count(*) FROM social_logins WHERE login ->> 'issuedAt' >= ?")
    .pluck();
  for (let round = 0; round < 3; round++) {
    environment.clock.advance(100 * DAY);
    const minIssuedAt = environment.clock.now() - DAY;
    await waitUntil(() => {
      environment.clock.advance(HOUR);
      return countRecentGrants.get(minIssuedAt) > 0;
    });
  }
  await worker.close();

  await environment.mirror.call('accounts.resume', { account: 'bird' });
  await environment.mirror.publishText('After 300 days');
  expect(environment.bird.getTexts()).toEqual(['After 300 days']);
});

test.each(['database', 'backup'])('restore keeps the newer grant when the %s has it', async (newer) => {
  const environment = await setUpLoggedIn();
  const { mirror, clock, directory } = environment;
  const [olderFile, newerFile] = [join(directory, 'older.db'), join(directory, 'newer.db')];
  backUpDatabase(mirror.runtime.store, olderFile);
  clock.advance(3 * HOUR);
  await mirror.call('accounts.token', { account: 'bird' });
  backUpDatabase(mirror.runtime.store, newerFile);
  await mirror.close();

  if (newer === 'database') await restoreDatabase(olderFile, getDatabasePath(mirror.runtime.config), clock);
  else {
    await restoreDatabase(newerFile, olderFile, clock);
    await restoreDatabase(olderFile, getDatabasePath(mirror.runtime.config), clock);
  }
  clock.advance(3 * HOUR);
  await (await environment.openProcess()).publishText('After the restore');
  expect(environment.bird.getTexts()).toEqual(['After the restore']);
});

test('OAuth 1.0a keys work alone, are exchanged once client_id is added, and can then be removed', async () => {
  const environment = await setUpAccount();
  const { bird, config, clock } = environment;
  async function publishWith(account: object, text: string) {
    config.accounts.bird = { provider: 'x', url: bird.config.url, ...account };
    const mirror = await environment.openProcess();
    await mirror.publishText(text);
    return mirror.getAccount();
  }

  expect(await publishWith(bird.oauth1Keys, 'Signed')).toMatchObject({ notice: expect.stringContaining('2027-03-31') });
  expect(bird.grant).toBeUndefined();
  expect(await publishWith(bird.config, 'Exchanged')).toMatchObject({ notice: null });
  bird.grant = undefined;
  await publishWith(bird.config, 'Exchanged again');

  bird.settings.acceptsOAuth1 = false;
  bird.app.clientSecret = 'rotated-secret';
  clock.advance(3 * HOUR);
  const account = await publishWith({ client_id: bird.app.clientId, client_secret: 'rotated-secret' }, 'Refreshed');
  expect(bird.getTexts()).toEqual(['Signed', 'Exchanged', 'Exchanged again', 'Refreshed']);
  expect(account).toMatchObject({ state: 'active', publications: { published: 4 } });
});

test('doctor, status and one alert report the end date of OAuth 1.0a, and the required action', async () => {
  const { bird, config, directory, saveConfig, openProcess, collectAlerts } = await createAlertsEnvironment();
  config.accounts.bird = { provider: 'x', url: bird.config.url, ...bird.oauth1Keys };
  saveConfig();
  const notice = expect.stringMatching(/2027-03-31.*client_id/);

  expect((await runCommand(directory, ['status'])).stdout).toEqual(notice);
  expect((await runJsonCommand(directory, 'doctor')).checks).toContainEqual(
    expect.objectContaining({ check: 'account bird', status: 'warning', detail: notice }),
  );
  expect(await collectAlerts(undefined, [await openProcess()])).toEqual([notice]);
  expect(await collectAlerts(DAY, [await openProcess()])).toEqual([]);
});

test('OAuth 1.0a keys stay in use while X rejects their exchange, and status and doctor report it', async () => {
  const { bird, config, openProcess } = await setUpAccount();
  config.accounts.bird = { ...bird.config, client_secret: 'wrong-secret' };
  const mirror = await openProcess();
  await mirror.publishText('Signed');

  expect(bird.getTexts()).toEqual(['Signed']);
  expect(await mirror.getAccount()).toMatchObject({ state: 'active', notice: expect.stringContaining('2027-03-31') });
  expect((await mirror.call('doctor')).checks).toContainEqual(
    expect.objectContaining({ status: 'problem', detail: expect.stringContaining('client_secret') }),
  );
});

test("a lost grant is not replaced by another user's OAuth 1.0a keys", async () => {
  const { sandbox, bird, clock, openProcess } = await setUpAccount();
  const mirror = await openProcess();
  const owl = sandbox.x.addAccount('owl', {}, bird.app);
  await logIn(mirror, 'bird', { replace: true });
  owl.grant = undefined;
  clock.advance(3 * HOUR);
  await mirror.publishText('For owl');

  expect(bird.getTexts()).toEqual([]);
  expect(await mirror.getAccount()).toMatchObject({ state: 'paused' });
});

test('a login succeeds despite a transient failure of the user lookup', async () => {
  const { sandbox, mirror } = await setUpLoggedIn();
  sandbox.x.faults.once({ when: ({ path }) => path === '/2/users/me' }, { kind: 'status', status: 503 });
  expect(await logIn(mirror)).toMatchObject({ status: 'logged_in' });
});
