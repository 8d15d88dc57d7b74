import { readdirSync } from 'node:fs';
import { createImage } from '@tgmirror/sandbox';
import { expect, test, vi } from 'vitest';
import { parseLogLines, waitUntilReady } from '../support/command.ts';
import { generatePostTexts } from '../support/content.ts';
import { createFleetEnvironment } from '../support/fleet-environment.ts';
import { expectPoll } from '../support/wait.ts';

vi.setConfig({ testTimeout: 120_000 });

const DAEMON_ARGS = ['run', '--roles', 'poll,ingest,albums'];

test('three remote workers drain a backlog once and in order, while they are killed and the daemon restarts', async () => {
  const { sandbox, channel, sky, toot, accounts, startLocal, startRemoteWorker, listPublications } =
    await createFleetEnvironment({
      latencyMs: 20,
    });
  const texts = generatePostTexts(40);
  const photo = await createImage();
  const refs = texts.map((text, index) => {
    const { chat, message_id } = channel.post(index % 10 === 5 ? { text, photo } : { text });
    return `${chat.id}/${message_id}`;
  });
  // Each hold blocks the Mastodon publisher after the post is created, and before the response arrives.
  const holdResponse = (text: string) =>
    sandbox.mastodon.faults.hold({ operation: 'create', when: ({ body }) => body.status === text }, 'after');
  const [responseAtKill, responseAtRestart] = [holdResponse('Post 10'), holdResponse('Post 25')];
  const daemon = startLocal(...DAEMON_ARGS);
  const firstWorkers = await Promise.all(
    [startRemoteWorker(), startRemoteWorker(), startRemoteWorker()].map(waitUntilReady),
  );

  await responseAtKill.arrived;
  await Promise.all(firstWorkers.map((worker) => worker.stop('SIGKILL')));
  responseAtKill.release();
  const secondWorkers = await Promise.all(
    [startRemoteWorker(), startRemoteWorker(), startRemoteWorker()].map(waitUntilReady),
  );

  await responseAtRestart.arrived;
  await daemon.stop('SIGKILL');
  responseAtRestart.release();
  await waitUntilReady(startLocal(...DAEMON_ARGS));

  await sandbox.waitFor(() => sky.history.length >= texts.length && toot.history.length >= texts.length);
  await expectPoll(() => listPublications('status=waiting')).toEqual([]);
  // A lease that expires between an attempt and its request leaves a post that X cannot prove absent, which is held.
  const held = await listPublications('status=held');
  expect(held.filter(({ account }) => account !== 'bird')).toEqual([]);
  expect(held.length).toBeLessThan(5);
  for (const account of accounts) {
    const isHeld = (index: number) => held.some((row) => row.account === account.name && row.ref === refs[index]);
    const writes = account.history.map(({ type, text }) => `${type} ${text.replace(/ https:\S+$/, '')}`);
    expect(writes).toEqual(texts.filter((_, index) => !isHeld(index)).map((text) => `create ${text}`));
  }
  expect(toot.getTimeline().flatMap(({ media }) => media.map(({ bytes }) => bytes.equals(photo)))).toEqual(
    Array(4).fill(true),
  );
  for (const { code } of await Promise.all(secondWorkers.map((worker) => worker.stop()))) expect(code).toBe(0);
  for (const { directory } of [...firstWorkers, ...secondWorkers])
    expect(readdirSync(directory)).toEqual(['tgmirror.yaml']);
});

test('a remote worker waits for the daemon to start, and publishes nothing while it is unreachable', async () => {
  const { sandbox, channel, toot, startLocal, startRemoteWorker } = await createFleetEnvironment();
  const worker = startRemoteWorker({}, '--roles', 'mirror-mastodon');
  const secondWorker = startRemoteWorker();
  await Promise.all([worker, secondWorker].map(({ waitForOutput }) => waitForOutput(/"msg":"waiting for/)));
  expect((await secondWorker.stop()).code).toBe(0);

  const texts = generatePostTexts(5);
  for (const text of texts) channel.post(text);
  const secondResponse = sandbox.mastodon.faults.hold({ operation: 'create', skip: 1 }, 'after');
  const daemon = startLocal(...DAEMON_ARGS);
  await secondResponse.arrived;
  await daemon.stop('SIGKILL');
  secondResponse.release();
  await worker.waitForOutput(/"msg":"ready".*(out of reach|unreachable|unavailable)/s);
  expect(toot.getTexts()).toEqual(texts.slice(0, 2));

  startLocal(...DAEMON_ARGS);
  await sandbox.waitFor(() => toot.history.length >= texts.length);
  expect(toot.getTexts()).toEqual(texts);
  expect(parseLogLines(worker).filter(({ level }) => level === 'error')).toEqual([]);
});

test("a remote worker with another account's credentials posts nothing there", async () => {
  const { sandbox, channel, toot, config, startLocal, startRemoteWorker, listPublications } =
    await createFleetEnvironment();
  channel.post('One');
  await waitUntilReady(startLocal(...DAEMON_ARGS));
  const validWorker = startRemoteWorker({}, '--roles', 'mirror-mastodon');
  await sandbox.waitFor(() => toot.history.length > 0);
  await validWorker.stop();

  const otherAccount = sandbox.mastodon.addAccount('stranger');
  const accounts = { ...config.accounts, toot: otherAccount.config };
  channel.post('Two');
  startRemoteWorker({ accounts }, '--roles', 'mirror-mastodon');
  const reason = expect.stringContaining('credentials');
  await expectPoll(() => listPublications('account=toot&status=waiting')).toMatchObject([{ reason }]);
  expect(otherAccount.history).toEqual([]);
});

test('a remote worker with an incomplete configuration exits, and names what is missing', async () => {
  const { config, startLocal, startRemoteWorker } = await createFleetEnvironment();
  await waitUntilReady(startLocal('daemon'));
  const { bird: _, ...accounts } = config.accounts ?? {};
  const failureCases = [
    [startRemoteWorker({ accounts }), 'bird'],
    [startRemoteWorker({ redis_url: undefined }), 'redis_url'],
    [startRemoteWorker({ http: {} }), 'http.token'],
    [startRemoteWorker({ http: { token: 'another-token-0123456789' } }), 'http.token'],
    [startRemoteWorker({}, '--roles', 'poll'), 'role poll'],
  ] as const;
  for (const [{ exited, directory }, subject] of failureCases) {
    const { code, stderr } = await exited;
    expect(stderr).toContain(subject);
    expect(code).toBeGreaterThan(0);
    expect(readdirSync(directory)).toEqual(['tgmirror.yaml']);
  }
  await waitUntilReady(startRemoteWorker({ accounts }, '--roles', 'mirror-bluesky,mirror-mastodon'));
});
