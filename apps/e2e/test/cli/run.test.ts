import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createImage } from '@tgmirror/sandbox';
import { expect, onTestFinished, test } from 'vitest';
import { runCommand, runJsonCommand, startCommand } from '../support/command.ts';
import { createDaemonClient } from '../support/daemon-client.ts';
import { runMirrorScenario } from '../support/mirror-scenario.ts';
import { startTestRedis } from '../support/redis.ts';
import { createTempDirectory, createTestEnvironment } from '../support/test-environment.ts';
import { expectPoll } from '../support/wait.ts';

const NO_REDIS = { PATH: '/nonexistent' };

test.each([
  {
    queue: 'a configured Redis',
    getConfig: async () => ({ redis_url: (await startTestRedis()).url }),
    queuePattern: /^Redis at redis:/,
  },
  { queue: 'a private Redis', queuePattern: /^a private Redis/ },
  { queue: 'no Redis', env: NO_REDIS, queuePattern: /this process/ },
])('run mirrors posts and their edits once and in order, on $queue', async ({ getConfig, env, queuePattern }) => {
  const environment = await createTestEnvironment({ config: await getConfig?.() });
  const run = startCommand(environment.directory, ['run'], { env });
  const [line = ''] = await run.waitForOutput(/^.*"msg":"ready".*$/m);
  expect(JSON.parse(line).queue).toMatch(queuePattern);

  await runMirrorScenario(environment);
  const { code, stdout, stderr } = await run.stop();
  expect({ code, stdout }).toEqual({ code: 0, stdout: '' });
  expect(stderr).not.toMatch(/"level":"(warn|error)"/);
  expect(stderr).not.toContain(environment.sandbox.telegram.config.token);
  expect(existsSync(join(environment.directory, 'data', 'redis.sock'))).toBe(false);
});

test("run's publisher thread converts images and uses the main thread's transforms, then exits cleanly", async () => {
  const { directory, sandbox, channel, accounts, sky } = await createTestEnvironment({
    config: { plugins: ['./shout.js'] },
    route: { transforms: ['shout'] },
  });
  writeFileSync(
    join(directory, 'shout.js'),
    "export default (api) => api.registerTransform('shout', ({ text }) => ({ text: text.toUpperCase() }));",
  );
  const run = startCommand(directory, ['run']);
  const photo = await createImage({ width: 1600, height: 1600, noise: true });
  for (const text of ['One', 'Two']) channel.post({ text, photo });
  await sandbox.waitFor(() => accounts.every(({ history }) => history.length === 2));
  for (const account of accounts) expect(account.getTexts()).toEqual(['ONE', 'TWO']);
  expect(sky.getTimeline().map(({ media }) => media[0]?.bytes.length < photo.length)).toEqual([true, true]);
  expect(await run.stop()).toMatchObject({ code: 0, stderr: expect.not.stringMatching(/"level":"(warn|error)"/) });
  expect(readdirSync(join(directory, 'data/tmp'))).toEqual([]);
});

test('run finishes its request in flight after SIGTERM, and exits immediately on a second signal', async () => {
  const { directory, sandbox, channel, bird } = await createTestEnvironment();
  const run = startCommand(directory, ['run']);
  const heldRequest = sandbox.x.faults.hold({ operation: 'create' }, 'before');
  channel.post('In flight');
  await heldRequest.arrived;
  void run.stop();
  await run.waitForOutput(/"msg":"stopping/);
  heldRequest.release();
  expect((await run.exited).code).toBe(0);
  expect(bird.getTexts()).toEqual(['In flight']);
  expect(await runJsonCommand(directory, 'publications', 'list', '--account', 'bird')).toMatchObject([
    { status: 'published' },
  ]);

  const secondRun = startCommand(directory, ['run']);
  const stalledRequest = sandbox.x.faults.hold({ operation: 'create' }, 'before');
  channel.post('Stuck');
  await stalledRequest.arrived;
  const signalTimer = setInterval(() => secondRun.child.kill('SIGINT'), 50);
  onTestFinished(() => clearInterval(signalTimer));
  expect((await secondRun.exited).code).toBe(130);
});

test('while run is up, status and health report it, the token authenticates, and commands leave publishing to it', async () => {
  const { directory, sandbox, toot, config, saveConfig } = await createTestEnvironment({
    config: { http: { port: 0 } },
  });
  const run = startCommand(directory, ['run', '--json', '--roles', 'ingest,mirror-mastodon', '--concurrency', '2']);
  const { url, roles } = JSON.parse((await run.waitForOutput(/^\{"queue".*$/m))[0]);
  expect(roles).toEqual(['daemon', 'ingest', 'mirror-mastodon']);
  const { request } = createDaemonClient(url, (await runCommand(directory, ['token'])).stdout.trim());
  await expectPoll(async () => (await request('/v1/status')).body).toMatchObject({ processes: [{ roles }] });

  config.http = { port: Number(new URL(url).port) };
  saveConfig();
  const [status, health, remoteHealth, secondRunResult, sent] = await Promise.all(
    [['status'], ['health'], ['health', '--store', url], ['run'], ['send', '@news', 'Hello']].map((args) =>
      runCommand(directory, args),
    ),
  );
  expect(status?.stdout).toContain(` ${run.child.pid} `);
  expect(health?.code).toBe(0);
  expect(remoteHealth?.code).toBe(0);
  expect(sent?.code).toBe(0);
  expect(secondRunResult).toMatchObject({ code: 1, stderr: expect.stringContaining('http.port') });
  await sandbox.waitFor(() => toot.history.length > 0);
  expect(await runJsonCommand(directory, 'publications', 'list', '--status', 'waiting')).toHaveLength(2);

  await run.stop();
  const resultsAfterStop = await Promise.all(
    [['health'], ['health', '--store', url]].map((args) => runCommand(directory, args)),
  );
  expect(resultsAfterStop.map(({ code }) => code)).toEqual([1, 1]);
});

test('demo --once publishes the samples to every fake network, and leaves no file', async () => {
  const directory = createTempDirectory();
  const { code, stdout } = await runCommand(directory, ['demo', '--once', '--json'], { env: { TMPDIR: directory } });
  const rows: { status: string; provider: string; text: string }[] = JSON.parse(stdout);
  expect(code).toBe(0);
  expect(rows.map(({ status }) => status)).toEqual(Array(16).fill('published'));
  expect(rows.filter(({ text }) => text.includes('8:30')).map(({ provider }) => provider)).toEqual([
    'bluesky',
    'mastodon',
    'x',
    'discord',
  ]);
  expect(readdirSync(directory)).toEqual([]);
});

test('demo prints the URL of a page that labels the networks as fake', async () => {
  const demo = startCommand(createTempDirectory(), ['demo']);
  const [url] = await demo.waitForOutput(/http:\/\/127\.0\.0\.1:\d+(?=\n)/);
  expect(await (await fetch(url)).text()).toMatch(/fake servers/);
  expect((await demo.stop('SIGINT')).code).toBe(0);
});
