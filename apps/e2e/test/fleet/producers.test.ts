import { execFile } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { createImage } from '@tgmirror/sandbox';
import Database from 'better-sqlite3';
import { type JobsOptions, Queue } from 'bullmq';
import { expect, onTestFinished, test, vi } from 'vitest';
import { BIN_PATH, parseLogLines, waitUntilReady } from '../support/command.ts';
import { createFleetEnvironment } from '../support/fleet-environment.ts';
import { createTempDirectory } from '../support/test-environment.ts';
import { expectPoll, waitUntil } from '../support/wait.ts';

vi.setConfig({ testTimeout: 120_000 });

/** A fleet with external intake, and a plain BullMQ client for the Mastodon queue. */
async function createProducerEnvironment() {
  const fleet = await createFleetEnvironment({ config: { telegram: { intake: 'external' } } });
  const queue = new Queue('mirror-mastodon', { prefix: 'tgmirror', connection: { url: fleet.redis.url } });
  onTestFinished(() => queue.close());
  const addJob = async (data: unknown, options?: JobsOptions, name = 'mirror_telegram_message') =>
    String((await queue.add(name, data, options)).id);
  const waitForFinishedJob = (id: string) =>
    waitUntil(() => queue.getJob(id).then((job) => (job?.finishedOn ? job : undefined)));
  return { ...fleet, queue, addJob, waitForFinishedJob };
}

test.for(['local', 'remote'] as const)("a plain client's jobs, with a %s worker", async (kind) => {
  const {
    sandbox,
    channel,
    sky,
    toot,
    bird,
    startLocal,
    startRemoteWorker,
    addJob,
    waitForFinishedJob,
    listPublications,
  } = await createProducerEnvironment();
  const daemon = startLocal('daemon');
  const worker = kind === 'local' ? startLocal('worker') : startRemoteWorker();
  await Promise.all([daemon, worker].map(waitUntilReady));
  // The session in which the account logs in has no job, and would publish the post if it started late.
  await sandbox.waitFor(() => sandbox.mastodon.requests.length > 1);
  const message = { ...channel.post('Hello') };
  const ref = `${channel.id}/${message.message_id}`;

  const invalidJobs = [
    [await addJob({ message: { ...message, chat: 'news' } }, { attempts: 5 }), /^message: chat: /],
    [await addJob({ message, dryrun: true }), /dryrun/],
    [await addJob({ message, account: 'bird' }), /^account: "bird"/],
    [await addJob({ message }, {}, 'mirror'), /^name: /],
  ] as const;
  for (const [id, reason] of invalidJobs)
    expect(await waitForFinishedJob(id)).toMatchObject({
      failedReason: expect.stringMatching(reason),
      attemptsMade: 1,
    });
  expect((await waitForFinishedJob(await addJob({ message, dry_run: true }))).returnvalue).toMatchObject({
    status: 'dry_run',
  });
  expect(await listPublications()).toEqual([]);

  const heldRequest = sandbox.mastodon.faults.hold({ operation: 'create' }, 'before');
  const duplicateJobs = [{ message }, { message }, { update: { update_id: 1, channel_post: message } }];
  for (const id of await Promise.all(duplicateJobs.map((data) => addJob(data)))) {
    expect((await waitForFinishedJob(id)).returnvalue).toMatchObject({
      action: 'mastodon.mirror_telegram_message',
      status: 'waiting',
      publications: [{ ref, account: 'toot' }],
    });
  }
  expect(await listPublications()).toMatchObject([{ ref, status: 'waiting' }]);
  heldRequest.release();
  await expectPoll(() => listPublications('status=published')).toHaveLength(1);

  const repeatedJob = await waitForFinishedJob(await addJob({ message }));
  expect(repeatedJob.returnvalue).toMatchObject({
    status: 'published',
    publications: [{ urls: [toot.getTimeline()[0]?.url] }],
  });
  expect(toot.history).toHaveLength(1);
  for (const account of [sky, bird]) expect(account.history).toEqual([]);
  await worker.stop();
  for (const job_id of [repeatedJob.id, expect.stringMatching(/^publish_/)])
    expect(parseLogLines(worker)).toContainEqual(expect.objectContaining({ ref, account: 'toot', job_id }));
});

test('a text is published after the photo that was queued before it', async () => {
  const { sandbox, channel, toot, queue, startLocal, addJob } = await createProducerEnvironment();
  const download = sandbox.telegram.faults.hold({ operation: 'download' }, 'before');
  await addJob({ message: { ...channel.post({ text: 'Photo', photo: await createImage() }) } });
  await addJob({ message: { ...channel.post('Text') } });
  startLocal('worker');
  await download.arrived;
  await expectPoll(() => queue.getWaitingCount()).toBe(0);
  download.release();
  await sandbox.waitFor(() => toot.history.length > 1);
  expect(toot.getTexts()).toEqual(['Photo', 'Text']);
});

test('a busy store postpones a job that has one attempt', async () => {
  const { sandbox, directory, channel, toot, queue, startLocal, addJob, waitForFinishedJob } =
    await createProducerEnvironment();
  const worker = await waitUntilReady(startLocal('worker'));
  const otherConnection = new Database(join(directory, 'data', 'tgmirror.db'), { timeout: 30_000 });
  onTestFinished(() => void otherConnection.close());
  otherConnection.exec('BEGIN IMMEDIATE');
  const id = await addJob({ message: { ...channel.post('Hello') } }, { attempts: 1 });
  await worker.waitForOutput(/"job":"mirror_telegram_message"[^\n]*postponed/);
  expect((await queue.getJob(id))?.finishedOn).toBeUndefined();

  otherConnection.exec('ROLLBACK');
  expect((await waitForFinishedJob(id)).returnvalue).toMatchObject({ publications: [{ account: 'toot' }] });
  await sandbox.waitFor(() => toot.history.length > 0);
});

test('a worker whose token the daemon rejects leaves its jobs to an authorized worker', async () => {
  const { channel, config, saveConfig, startLocal, startRemoteWorker, addJob, waitForFinishedJob } =
    await createProducerEnvironment();
  const daemon = await waitUntilReady(startLocal('daemon'));
  const outdatedWorker = await waitUntilReady(startRemoteWorker());
  await daemon.stop();
  const http = { ...config.http, token: 'rotated-token-0123456789' };
  Object.assign(config, { http });
  saveConfig();
  await waitUntilReady(startLocal('daemon'));
  const id = await addJob({ message: { ...channel.post('Hello') } });
  await outdatedWorker.waitForOutput(/http\.token[^\n]*postponed/);
  startRemoteWorker({ http });
  expect((await waitForFinishedJob(id)).returnvalue).toMatchObject({ publications: [{ account: 'toot' }] });
});

const PRODUCER_SCRIPT = `
  import { Producer } from 'tgmirror/producer';
  const [redisUrl, message] = JSON.parse(process.argv[2]);
  const producer = new Producer({ redisUrl });
  const requests = [{ message }, { message }, { message, dry_run: true }, { message, account: 'brid' }];
  const jobs = await Promise.all(requests.map((job) => producer.mirror('x', job)));
  const results = await Promise.all(jobs.map((job) => job.result().catch(({ code, message }) => ({ code, message }))));
  await producer.close();
  console.log(JSON.stringify({ ids: jobs.map(({ id }) => id), results }));
`;

test('the built producer needs no other package, gives a duplicate the same id, and waits for the result', async () => {
  const { sandbox, channel, bird, redis, startLocal } = await createProducerEnvironment();
  const project = createTempDirectory();
  const copyOptions = { recursive: true, filter: (path: string) => !basename(path).startsWith('.') };
  for (const name of ['package.json', 'dist'])
    cpSync(join(BIN_PATH, '../..', name), join(project, 'node_modules/tgmirror', name), copyOptions);
  writeFileSync(join(project, 'bot.mjs'), PRODUCER_SCRIPT);
  startLocal('worker');
  const input = JSON.stringify([redis.url, channel.post('Hello')]);
  const { stdout } = await promisify(execFile)(process.execPath, ['bot.mjs', input], { cwd: project });

  const { ids, results } = JSON.parse(stdout);
  expect(ids.map((id: string) => ids.indexOf(id))).toEqual([0, 0, 2, 3]);
  expect(results).toMatchObject([
    { publications: [{ account: 'bird' }] },
    { publications: [{ account: 'bird' }] },
    { action: 'x.mirror_telegram_message' },
    { code: 'refused', message: expect.stringContaining('"brid"') },
  ]);
  await sandbox.waitFor(() => bird.history.length > 0);
  expect(bird.getTexts()).toEqual(['Hello']);
});
