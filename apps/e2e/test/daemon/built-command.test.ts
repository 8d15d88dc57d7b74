import { expect, test } from 'vitest';
import { startCommand } from '../support/command.ts';
import { createDaemonClient } from '../support/daemon-client.ts';
import { createTestEnvironment } from '../support/test-environment.ts';
import { expectPoll } from '../support/wait.ts';

test('the built command serves what is loaded lazily or read from disk, and stops cleanly', async () => {
  const { directory, config, channel, toot } = await createTestEnvironment();
  const run = startCommand(directory, ['run']);
  const [, url = ''] = await run.waitForOutput(/"url":"([^"]+)"/);
  const { request, token } = createDaemonClient(url, config.http?.token ?? '');
  channel.post({ text: 'Hello' });
  await expectPoll(() => toot.getTexts()).toEqual(['Hello']);

  const script = (await request('/admin/queues')).text.match(/static\/js\/main[^"]+/);
  const boardPaths = [`/admin/queues/${script}`, '/admin/queues/api/queues'];
  for (const path of ['/', '/login', '/assets/login.js', '/openapi.json', '/metrics', '/readyz', ...boardPaths]) {
    expect((await request(path)).status, path).toBe(200);
  }
  const { code, stderr } = await run.stop();
  expect(code).toBe(0);
  expect(stderr).not.toContain(token);
});
