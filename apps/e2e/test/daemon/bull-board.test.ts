import { QUEUE_NAMES } from '@tgmirror/runtime';
import { expect, test } from 'vitest';
import { getMessageRef } from '../support/updates.ts';
import { expectPoll, waitUntil } from '../support/wait.ts';
import {
  createDaemonEnvironment,
  createRedisDaemonEnvironment,
  EXTERNAL_INTAKE,
  startDaemonAndWorker,
} from './fixture.ts';

const API = '/admin/queues/api/queues';
const QUEUE = 'mirror-mastodon';

interface BoardJob {
  id: string;
  name: string;
  data: unknown;
  opts: object;
  externalUrl?: { href: string };
}

/** A daemon with Redis, and helpers that call Bull Board's API for one mirror queue. */
async function createBoardEnvironment(options?: Parameters<typeof createRedisDaemonEnvironment>[0]) {
  const daemon = await createRedisDaemonEnvironment(options);
  const callQueueAction = (action: string) => daemon.post(`${API}/${QUEUE}/${action}`, {}, 'PUT');
  async function listJobs(status: string): Promise<BoardJob[]> {
    const { body } = await daemon.request(`${API}?activeQueue=${QUEUE}&status=${status}`);
    return body.queues.flatMap((queue: { jobs: BoardJob[] }) => queue.jobs);
  }
  const waitForJob = (status: string) => waitUntil(async () => (await listJobs(status))[0]);
  const addProducerJob = (data: unknown, jobOptions = {}) =>
    daemon.post(`${API}/${QUEUE}/add`, { name: 'mirror_telegram_message', data, options: jobOptions });
  return { ...daemon, callQueueAction, listJobs, waitForJob, addProducerJob };
}

const getJobPath = (job: BoardJob, action: string): string => `${encodeURIComponent(job.id)}/${action}`;

test('the board has every queue, and its page names no other host', async () => {
  const { request } = await createBoardEnvironment({ config: EXTERNAL_INTAKE });
  expect((await request(API)).body.queues.map(({ name }: { name: string }) => name)).toEqual(QUEUE_NAMES);
  const { text, headers } = await request('/admin/queues');
  expect(text).not.toMatch(/(href|src)="(https?:)?\/\//);
  expect(headers.get('content-security-policy')).toContain("default-src 'self'");
  expect((await request(`/admin/queues/${text.match(/static\/js\/main[^"]+/)}`)).status).toBe(200);
});

test('without Redis, the page explains that there are no queues to show', async () => {
  expect((await (await createDaemonEnvironment({ config: EXTERNAL_INTAKE })).request('/admin/queues')).text).toContain(
    'without Redis',
  );
});

test('a job shows its post, account and outcome, links to the console, and posts nothing when retried', async () => {
  const { request, post, callQueueAction, listJobs, waitForJob, addProducerJob, channel, toot } =
    await createBoardEnvironment({ config: EXTERNAL_INTAKE });
  const message = channel.post({ text: 'Hello' });
  const ref = getMessageRef(message);
  await expectPoll(async () => (await request('/v1/accounts')).body[1].handle).toBeTruthy();
  await post('/v1/accounts/pause', { account: 'toot' });
  await addProducerJob({ message });
  const completedJob = await waitForJob('completed');
  expect(completedJob.name).toContain('paused');
  expect(completedJob).toMatchObject({
    name: expect.stringContaining(`mirror_telegram_message ${ref} “Hello” → toot: waiting (`),
    externalUrl: { href: `/?query=${encodeURIComponent(ref)}` },
  });

  await post('/v1/accounts/resume', { account: 'toot' });
  const publishJob = await waitUntil(async () =>
    (await listJobs('completed')).find(({ name }) => name === `publish ${ref} “Hello” → toot: published`),
  );
  const [url] = (await request(`/v1/publications?account=toot`)).body[0].urls;
  expect(publishJob.externalUrl?.href).toBe(`/?query=${encodeURIComponent(ref)}`);
  expect((await request(`${API}/${QUEUE}/${getJobPath(publishJob, 'logs')}`)).text).toContain(
    `${ref} published ${url}`,
  );

  const finished = await listJobs('completed');
  for (const job of finished) expect((await callQueueAction(getJobPath(job, 'retry'))).status).toBe(204);
  await expectPoll(async () => (await listJobs('completed')).length).toBeGreaterThanOrEqual(finished.length);
  for (const job of finished) expect((await callQueueAction(getJobPath(job, 'clean'))).status).toBe(204);
  expect(toot.history).toHaveLength(1);
});

test('a removed publish job is enqueued again, and its post is published once', async () => {
  const daemon = await createBoardEnvironment({ config: EXTERNAL_INTAKE, roles: [] });
  const { post, callQueueAction, waitForJob, channel, toot } = daemon;
  await post('/v1/updates?mirror=true', channel.post({ text: 'Hello' }));
  expect((await callQueueAction(getJobPath(await waitForJob('waiting'), 'clean'))).status).toBe(204);
  await waitForJob('waiting');
  expect((await callQueueAction('empty')).status).toBe(200);
  await startDaemonAndWorker(daemon);
  await expectPoll(() => toot.getTexts()).toEqual(['Hello']);
});

test("no action removes or changes a producer's job before its post is stored in SQLite", async () => {
  const daemon = await createBoardEnvironment({ config: EXTERNAL_INTAKE, roles: [] });
  const { post, callQueueAction, waitForJob, addProducerJob, channel, toot } = daemon;
  await addProducerJob({ message: channel.post({ text: 'Now' }) });
  await addProducerJob({ message: channel.post({ text: 'Later' }) }, { delay: 600_000 });
  const job = await waitForJob('waiting');
  expect(job.name).toMatch(/^mirror_telegram_message -\d+\/\d+ “Now”$/);

  await callQueueAction('pause');
  const actions = [getJobPath(job, 'clean'), 'empty', 'clean/wait', 'clean/waiting', 'clean/delayed', 'obliterate'];
  const edit = post(`${API}/${QUEUE}/${getJobPath(job, 'update-data')}`, { jobData: {} }, 'PATCH');
  for (const response of await Promise.all([edit, ...actions.map(callQueueAction)])) {
    expect(response).toMatchObject({ status: 409, body: { message: expect.stringMatching(/producer/) } });
  }
  await callQueueAction('resume');
  await startDaemonAndWorker(daemon);
  await expectPoll(() => toot.getTexts()).toEqual(['Now']);
  await callQueueAction('promote');
  await expectPoll(() => toot.getTexts()).toEqual(['Now', 'Later']);
});

test('a job with invalid data is listed, and can be removed after it has failed', async () => {
  const { callQueueAction, listJobs, waitForJob, addProducerJob } = await createBoardEnvironment({
    config: EXTERNAL_INTAKE,
  });
  await addProducerJob({ account: 7, source_key: {}, update: 'none' });
  const job = await waitForJob('failed');
  expect(job).toMatchObject({ name: 'mirror_telegram_message', failedReason: expect.stringContaining('data.update') });
  expect(job.externalUrl?.href).toBe('/');
  expect((await callQueueAction(getJobPath(job, 'clean'))).status).toBe(204);
  expect(await listJobs('failed')).toEqual([]);
});

test("a job's title masks spoilers, and loses the post's words when the post is forgotten", async () => {
  const { post, listJobs, addProducerJob, channel, toot } = await createBoardEnvironment({ config: EXTERNAL_INTAKE });
  const text = `secret First\n\u202ewords ${'and more '.repeat(20)}`;
  const message = channel.post({ text, entities: [{ type: 'spoiler', offset: 0, length: 6 }] });
  await addProducerJob({ message });
  await expectPoll(() => toot.getTexts()).toHaveLength(1);
  const listTitles = async () => (await listJobs('completed')).map(({ name }) => name);
  await expectPoll(async () => (await listTitles()).length).toBeGreaterThanOrEqual(2);
  for (const title of await listTitles()) expect(title).toMatch(/ “\[spoiler\] First words and more [a-z ]{1,40}…” → /);

  expect((await post('/v1/forget', { chat: channel.id, yes: true })).status).toBe(200);
  expect((await listTitles()).join()).not.toContain('First');
});

test('a job that published several posts gives their number, and links to one of them', async () => {
  const daemon = await createBoardEnvironment({ config: EXTERNAL_INTAKE });
  await expectPoll(async () => (await daemon.request('/v1/accounts')).body[1].handle).toBeTruthy();
  await daemon.callQueueAction('pause');
  for (const text of ['One', 'Two', 'Three'])
    await daemon.post('/v1/updates?mirror=true', daemon.channel.post({ text }));
  await daemon.callQueueAction('resume');
  const job = await waitUntil(async () => (await daemon.listJobs('completed')).find(({ name }) => / posts/.test(name)));
  expect(job.name).toMatch(/“\w+” → toot: published · [23] posts in this job$/);
  expect(job.externalUrl?.href).toMatch(/^\/\?query=-\d+%2F\d$/);
});

test("a duplicate of a producer's job runs, and posts nothing again", async () => {
  const { post, listJobs, waitForJob, addProducerJob, channel, toot } = await createBoardEnvironment({
    config: EXTERNAL_INTAKE,
  });
  const listProducerJobs = async () => (await listJobs('completed')).filter(({ name }) => name.startsWith('mirror_'));
  await addProducerJob({ message: channel.post({ text: 'Hello' }) }, { jobId: 'own', deduplication: { id: 'own' } });
  await waitForJob('completed');
  const [{ name, data, opts }] = await listProducerJobs();
  await post(`${API}/${QUEUE}/add`, { name, data, options: opts });
  await expectPoll(listProducerJobs).toHaveLength(2);
  await expectPoll(() => toot.getTexts()).toEqual(['Hello']);
});

test('a job with a misspelt key in its update fails, and one with an unknown field is published', async () => {
  const { waitForJob, addProducerJob, channel, toot } = await createBoardEnvironment({ config: EXTERNAL_INTAKE });
  await addProducerJob({ update: { update_id: 1, chanel_post: channel.post({ text: 'Misspelt' }) } });
  expect(await waitForJob('failed')).toMatchObject({ failedReason: expect.stringContaining('update.chanel_post') });
  await addProducerJob({ update: { update_id: 2, channel_post: { ...channel.post({ text: 'New' }), hologram: {} } } });
  await expectPoll(() => toot.getTexts()).toEqual(['New']);
});
