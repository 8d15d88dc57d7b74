import { AlertService } from '@tgmirror/alerts';
import { MINUTE } from '@tgmirror/base';
import { createAlertDeps } from '@tgmirror/operations';
import { expect, test } from 'vitest';
import { createDaemonEnvironment, EXTERNAL_INTAKE } from '../daemon/fixture.ts';
import { startCommand, waitUntilReady } from '../support/command.ts';
import { generateWords } from '../support/content.ts';
import { createDaemonClient } from '../support/daemon-client.ts';
import { createFleetEnvironment } from '../support/fleet-environment.ts';
import { toUpdate } from '../support/updates.ts';
import { expectPoll } from '../support/wait.ts';

test('/readyz is false once the operating system lets the database grow no further', async () => {
  const { directory, url, config, channel } = await createFleetEnvironment({ config: EXTERNAL_INTAKE });
  await waitUntilReady(startCommand(directory, ['run'], { ulimit: '-f 4096' }));
  const { request, post } = createDaemonClient(url, config.http.token);
  expect((await request('/readyz')).status).toBe(200);
  const postLargeUpdate = () =>
    post('/v1/updates', toUpdate({ ...channel.post('Large'), padding: 'x'.repeat(500_000) }));
  await expectPoll(postLargeUpdate).toMatchObject({ status: 503 });
  expect(await request('/readyz')).toMatchObject({ status: 503, body: { store: false } });
  expect((await request('/v1/status')).body.store.problem).toMatch(/cannot be written/);
});

test('a full database is reported although small writes still succeed, until it has space again', async () => {
  const { runtime, sandbox, clock, channel, request, post } = await createDaemonEnvironment({
    config: EXTERNAL_INTAKE,
  });
  const operator = sandbox.telegram.addUser();
  const alerts = new AlertService(createAlertDeps(runtime), operator.id);
  const postUpdate = () => post('/v1/updates', toUpdate(channel.post(generateWords('word', 500))));
  await request('/readyz');
  runtime.store.db.sqlite.pragma('max_page_count = 1');
  for (let minute = 0; minute < 2; minute++) {
    clock.advance(MINUTE);
    expect((await postUpdate()).status).toBe(503);
    expect((await request('/readyz')).body).toMatchObject({ ready: false, store: false });
    await alerts.checkAndSendAlerts().catch(() => undefined);
  }
  expect(operator.sent.map(({ text }) => text)).toContainEqual(
    expect.stringMatching(/Mirroring has stopped.*disk is full/s),
  );

  runtime.store.db.sqlite.pragma('max_page_count = 1000000');
  clock.advance(MINUTE);
  expect((await postUpdate()).status).toBe(200);
  expect((await request('/readyz')).body).toMatchObject({ store: true });
});
