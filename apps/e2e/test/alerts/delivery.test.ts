import { AlertService } from '@tgmirror/alerts';
import { MINUTE, SECOND } from '@tgmirror/base';
import { createAlertDeps } from '@tgmirror/operations';
import { expect, test } from 'vitest';
import { createAlertsEnvironment } from '../support/alerts-environment.ts';
import { startCommand } from '../support/command.ts';
import { createTestEnvironment } from '../support/test-environment.ts';

/** An environment with an alert that is due and not yet sent. */
async function createPendingAlert() {
  const environment = await createAlertsEnvironment();
  await environment.call('accounts.pause', { account: 'sky' });
  await environment.alerts.checkAndSendAlerts();
  environment.clock.advance(10 * SECOND);
  return environment;
}

test('a fleet sends each alert once, and a restart does not repeat it', async () => {
  const { collectAlerts, openProcess, close } = await createPendingAlert();
  await close();
  expect(await collectAlerts(undefined, [await openProcess(), await openProcess(), await openProcess()])).toHaveLength(
    1,
  );
  expect(await collectAlerts(undefined, [await openProcess()])).toEqual([]);
});

test('alerts wait during a Telegram outage, and are then sent as one message', async () => {
  const { telegram, alerts, call, collectAlerts } = await createPendingAlert();
  await telegram.stop();
  await call('accounts.pause', { account: 'toot' });
  await expect(alerts.checkAndSendAlerts()).rejects.toMatchObject({
    code: 'unavailable',
    message: expect.stringContaining('Telegram'),
  });
  await telegram.start();
  expect(await collectAlerts()).toEqual([expect.stringMatching(/sky .* is paused.*toot .* is paused/s)]);
});

test("every process respects Telegram's rate limit", async () => {
  const { telegram, alerts, clock, collectAlerts, openProcess } = await createPendingAlert();
  telegram.faults.once({ operation: 'create' }, { kind: 'rate-limit', until: clock.now() + MINUTE });
  await expect(alerts.checkAndSendAlerts()).rejects.toMatchObject({ code: 'rate_limited' });
  expect(await collectAlerts(10 * SECOND, [await openProcess()])).toEqual([]);
  expect(await collectAlerts(MINUTE)).toHaveLength(1);
});

test('a condition that clears while its alert is being sent gets a recovery message', async () => {
  const { telegram, alerts, call, collectAlerts, openProcess } = await createPendingAlert();
  const hold = telegram.faults.hold({ operation: 'create' }, 'after');
  const sending = alerts.checkAndSendAlerts();
  await hold.arrived;
  await call('accounts.resume', { account: 'sky' });
  await (await openProcess()).alerts.checkAndSendAlerts();
  hold.release();
  await sending;
  expect(await collectAlerts()).toEqual(['✅ Publishing again on Bluesky\nsky']);
});

test('alerts follow a group that becomes a supergroup', async () => {
  const { telegram, runtime } = await createPendingAlert();
  const group = telegram.addBasicGroup();
  const supergroup = telegram.upgradeGroup(group, { serviceMessages: [] });
  await new AlertService(createAlertDeps(runtime), group.id).checkAndSendAlerts();
  expect(supergroup.sent).toHaveLength(1);
});

test('an unwritable database is reported once, without a write', async () => {
  const { alerts, runtime, clock, operator, call } = await createAlertsEnvironment();
  const { sqlite } = runtime.store.db;
  await call('accounts.pause', { account: 'sky' });
  sqlite.exec(
    'CREATE TABLE filler (bytes); CREATE TRIGGER grow AFTER INSERT ON alerts BEGIN INSERT INTO filler VALUES (zeroblob(1e6)); END',
  );
  sqlite.pragma('max_page_count = 1');
  for (let round = 0; round < 3; round++) {
    await expect(alerts.checkAndSendAlerts()).rejects.toMatchObject({
      code: 'unavailable',
      message: expect.stringMatching(/database/i),
    });
    clock.advance(MINUTE);
  }
  expect(operator.sent.map(({ text }) => text)).toEqual([expect.stringMatching(/^⚠️ Mirroring has stopped.*disk/s)]);
});

test('running workers send alerts automatically', async () => {
  const { sandbox, directory, config, saveConfig, channel } = await createTestEnvironment();
  const operator = sandbox.telegram.addUser();
  config.alerts = { chat: operator.id, batch_seconds: 0 };
  saveConfig();
  sandbox.mastodon.faults.once({ operation: 'create' }, { kind: 'status', status: 422 });
  const workers = [startCommand(directory, ['worker']), startCommand(directory, ['worker'])];
  await Promise.all(workers.map((worker) => worker.waitForOutput(/ready/)));
  channel.post('Rejected');
  await sandbox.waitFor(() => operator.sent.length > 0);

  expect(await Promise.all(workers.map((worker) => worker.stop()))).toMatchObject([{ code: 0 }, { code: 0 }]);
  expect(operator.sent.map(({ text }) => text)).toEqual([expect.stringContaining('Failed on Mastodon')]);
});
