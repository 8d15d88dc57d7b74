import { SECOND } from '@tgmirror/base';
import { expect, test } from 'vitest';
import type { DaemonClient } from '../support/daemon-client.ts';
import { expectPoll } from '../support/wait.ts';
import { createDaemonEnvironment, createRedisDaemonEnvironment, EXTERNAL_INTAKE } from './fixture.ts';

const ALL_UP = { store: true, queue: true, intake: true };

/** Waits until `/readyz` reports exactly `downComponents` as down, and asserts that `/healthz` still returns 200. */
async function expectReadiness(
  { requestWithoutToken }: DaemonClient,
  ...downComponents: (keyof typeof ALL_UP)[]
): Promise<void> {
  const ready = downComponents.length === 0;
  const body = { ready, ...ALL_UP, ...Object.fromEntries(downComponents.map((component) => [component, false])) };
  await expectPoll(() => requestWithoutToken('/readyz')).toMatchObject({ status: ready ? 200 : 503, body });
  expect((await requestWithoutToken('/healthz')).status).toBe(200);
}

test('the daemon is not ready while Redis is down, and still serves reads and metrics', async () => {
  const daemon = await createRedisDaemonEnvironment({ config: EXTERNAL_INTAKE });
  await expectReadiness(daemon);
  await daemon.redis.stop();
  await expectReadiness(daemon, 'queue');
  expect((await daemon.request('/v1/status')).status).toBe(200);
  expect((await daemon.request('/metrics')).text).toContain('\ntgmirror_queue_up 0\n');
  expect((await daemon.request('/admin/queues/api/queues')).status).toBe(500);
  await daemon.redis.start();
  await expectReadiness(daemon);
  await expectPoll(async () => (await daemon.request('/admin/queues/api/queues')).status).toBe(200);
});

test('the daemon is not ready while Telegram rejects the token', async () => {
  const daemon = await createDaemonEnvironment();
  await expectReadiness(daemon);
  daemon.sandbox.telegram.revoked = true;
  daemon.channel.post({ text: 'Ends the long poll' });
  await expectReadiness(daemon, 'intake');
  expect((await daemon.request('/metrics')).text).toContain('\ntgmirror_intake_up 0\n');
});

test('the daemon is not ready while the database is unwritable', async () => {
  const daemon = await createDaemonEnvironment({ config: EXTERNAL_INTAKE });
  const { sqlite } = daemon.runtime.store.db;
  await expectReadiness(daemon);
  sqlite.pragma('query_only = on');
  daemon.clock.advance(2 * SECOND);
  await expectReadiness(daemon, 'store');
  expect((await daemon.request('/metrics')).status).toBe(200);
  sqlite.pragma('query_only = off');
  await expectReadiness(daemon);
});
