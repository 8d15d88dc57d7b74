import { expect, test } from 'vitest';
import { createImage, createVideo, type MastodonSettings } from '../src/index.ts';
import { createBearerHeader, createForm, sendRequest, startTestSandbox } from './fixture.ts';

const IDEMPOTENCY_HEADER = { 'idempotency-key': 'key' };

async function setUp(settings: Partial<MastodonSettings> = {}) {
  const { sandbox, clock } = await startTestSandbox();
  const { mastodon } = sandbox;
  const account = mastodon.addAccount('toot', settings);
  const callApi = (method: string, path: string, body?: object, headers: object = {}) =>
    sendRequest(method, `${mastodon.url}/api/${path}`, body, { ...createBearerHeader(account.token), ...headers });
  const createStatus = (body: object, headers?: object) => callApi('POST', 'v1/statuses', body, headers);
  return { mastodon, clock, account, call: callApi, create: createStatus };
}

test('counts a URL as 23 characters, a remote mention without its host, and spoiler_text', async () => {
  const { account, create: createStatus } = await setUp();
  const status = `https://example.com/${'p'.repeat(80)} @name@far.example ${'a'.repeat(470)}`;
  expect((await createStatus({ status })).status).toBe(200);
  expect((await createStatus({ status, spoiler_text: 'a' })).status).toBe(422);
  expect(account.getTimeline()).toMatchObject([{ links: [status.slice(0, 100)], mentions: ['name@far.example'] }]);
});

test.each([
  ['correct', 200, 1],
  ['replay-500', 500, 1],
  ['ignored', 200, 2],
] as const)(
  'with idempotency %s, a replay gets %i and leaves %i statuses',
  async (idempotency, status, statusCount) => {
    const { account, create: createStatus } = await setUp({ idempotency });
    await createStatus({ status: 'one' }, IDEMPOTENCY_HEADER);
    expect((await createStatus({ status: 'one' }, IDEMPOTENCY_HEADER)).status).toBe(status);
    expect(account.getTimeline()).toHaveLength(statusCount);
  },
);

test('without a lock, overlapping requests both create', async () => {
  const { mastodon, account, create: createStatus } = await setUp({ idempotency: 'no-lock' });
  const hold = mastodon.faults.hold({ operation: 'create' }, 'before');
  const heldCreate = createStatus({ status: 'one' }, IDEMPOTENCY_HEADER);
  await hold.arrived;
  await createStatus({ status: 'one' }, IDEMPOTENCY_HEADER);
  hold.release();
  await heldCreate;
  await createStatus({ status: 'one' }, IDEMPOTENCY_HEADER);
  expect(account.getTexts()).toEqual(['one', 'one']);
});

test('replays a cached error until the key expires', async () => {
  const { clock, create: createStatus } = await setUp({ idempotency: 'errors-cached' });
  await createStatus({ status: '' }, IDEMPOTENCY_HEADER);
  expect((await createStatus({ status: 'one' }, IDEMPOTENCY_HEADER)).status).toBe(422);
  clock.time += 3_600_000;
  expect((await createStatus({ status: 'one' }, IDEMPOTENCY_HEADER)).status).toBe(200);
});

test('attaches media only once, and removes media that a PUT omits', async () => {
  const { account, call: callApi, create: createStatus } = await setUp();
  const media = (await callApi('POST', 'v2/media', createForm({ file: await createImage(), description: 'Hills' })))
    .body;
  const { id } = (await createStatus(createForm({ status: 'one', 'media_ids[]': media.id }))).body;
  expect((await createStatus({ media_ids: [media.id] })).status).toBe(422);
  await callApi('PUT', `v1/statuses/${id}`, { status: 'one', media_ids: [media.id] });
  expect(account.getTimeline()).toMatchObject([{ edits: 0, media: [{ alt: 'Hills' }] }]);
  await callApi('PUT', `v1/statuses/${id}`, { status: 'two' });
  expect(account.getTimeline()).toMatchObject([{ text: 'two', edits: 1, media: [] }]);
});

test('rejects a video until it is processed', async () => {
  const { call: callApi, create: createStatus } = await setUp({ processingPolls: 1 });
  const { status, body } = await callApi('POST', 'v2/media', createForm({ file: createVideo() }));
  const attachVideo = async () => (await createStatus({ media_ids: [body.id] })).status;
  const pollVideo = async () => (await callApi('GET', `v1/media/${body.id}`)).status;
  expect(status).toBe(202);
  expect(await attachVideo()).toBe(422);
  expect(await pollVideo()).toBe(206);
  expect(await pollVideo()).toBe(200);
  expect(await attachVideo()).toBe(200);
  expect(await pollVideo()).toBe(404);
});

test('paginates statuses newest first, and requires the read scope', async () => {
  const { account, call: callApi, create: createStatus } = await setUp();
  const ids: string[] = [];
  for (const status of ['a', 'b', 'c', 'd']) ids.push((await createStatus({ status })).body.id);
  const getPage = (query: string) => callApi('GET', `v1/accounts/${account.id}/statuses?limit=2&${query}`);
  expect((await getPage(`max_id=${ids[3]}`)).body).toMatchObject([{ id: ids[2] }, { id: ids[1] }]);
  expect((await getPage(`since_id=${ids[0]}`)).body).toMatchObject([{ id: ids[3] }, { id: ids[2] }]);
  expect((await getPage(`min_id=${ids[0]}`)).body).toMatchObject([{ id: ids[2] }, { id: ids[1] }]);
  account.settings.scopes = ['write'];
  expect((await getPage('')).status).toBe(403);
});
