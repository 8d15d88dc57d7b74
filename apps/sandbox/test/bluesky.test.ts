import { expect, test } from 'vitest';
import { createImage, createVideo } from '../src/index.ts';
import { createBearerHeader, sendRequest, startTestSandbox } from './fixture.ts';

const RECORD_KEY = '3mbd3542mo2ce';

async function setUp() {
  const { sandbox, clock } = await startTestSandbox();
  const account = sandbox.bluesky.addAccount('sky', { loginLimit: 2, processingPolls: 1 });
  const xrpcUrl = `${sandbox.bluesky.url}/xrpc`;
  const logIn = () => sendRequest('POST', `${xrpcUrl}/com.atproto.server.createSession`, account.config);
  const session = (await logIn()).body;
  const authHeader = createBearerHeader(session.accessJwt);
  const writeRecord = async (method: string, input: object) => {
    const body = { repo: account.did, collection: 'app.bsky.feed.post', rkey: RECORD_KEY, ...input };
    return (await sendRequest('POST', `${xrpcUrl}/com.atproto.repo.${method}`, body, authHeader)).body;
  };
  const putRecord = (record: object, input: object = {}) =>
    writeRecord('putRecord', { record: { text: '', createdAt: '2026-01-01T00:00:00Z', ...record }, ...input });
  return { clock, account, xrpc: xrpcUrl, logIn, session, auth: authHeader, write: writeRecord, put: putRecord };
}

test('enforces the grapheme and byte limits, and requires a TID record key', async () => {
  const { put: putRecord } = await setUp();
  expect((await putRecord({ text: 'a'.repeat(301) })).message).toContain('grapheme too big');
  expect((await putRecord({ text: '👨‍👩‍👧‍👦'.repeat(121) })).message).toContain('string too big');
  expect((await putRecord({}, { rkey: 'tg-1-42' })).message).toContain('Invalid TID');
  expect((await putRecord({ text: '🎉'.repeat(300) })).validationStatus).toBe('valid');
});

test('commits a repeated put once, and rejects a different record by swapRecord', async () => {
  const { account, put: putRecord } = await setUp();
  const { cid } = await putRecord({ text: 'one' }, { swapRecord: null });
  expect(await putRecord({ text: 'one' }, { swapRecord: null })).not.toHaveProperty('commit');
  expect(await putRecord({ text: 'two' }, { swapRecord: null })).toEqual({
    error: 'InvalidSwap',
    message: `Record was at ${cid}`,
  });
  expect(account.history).toHaveLength(1);
});

test('displays only the first update, and displays a re-created post', async () => {
  const { account, put: putRecord, write: writeRecord } = await setUp();
  for (const text of ['one', 'two', 'three']) await putRecord({ text });
  expect(account.getTexts()).toEqual(['two']);
  expect(account.listRecords()[0]?.value.text).toBe('three');
  await writeRecord('deleteRecord', {});
  await putRecord({ text: 'four' });
  expect(account.getTimeline()).toMatchObject([{ text: 'four', edits: 2 }]);
});

const createLabels = (val: string) => ({ $type: 'com.atproto.label.defs#selfLabels', values: [{ val }] });
const createFacets = (tag: string, byteEnd: number) => [
  { index: { byteStart: 0, byteEnd }, features: [{ $type: 'app.bsky.richtext.facet#tag', tag }] },
];

test.each([
  ['moves a facet', { facets: createFacets('a', 1) }, { facets: createFacets('a', 2) }, 'new'],
  ['adds a label and a language', { facets: [] }, { labels: createLabels('nudity'), langs: ['en'] }, 'new'],
  ["changes a facet's target", { facets: createFacets('a', 1) }, { facets: createFacets('b', 1) }, 'old'],
  ['removes a label', { labels: createLabels('nudity') }, { labels: createLabels('sexual') }, 'old'],
  ['changes createdAt', {}, { createdAt: '2026-01-02T00:00:00Z' }, 'old'],
])('applies or ignores an update that %s', async (_, before, after, expectedText) => {
  const { account, put: putRecord } = await setUp();
  await putRecord({ text: 'old', ...before });
  await putRecord({ text: 'new', ...after });
  expect(account.getTexts()).toEqual([expectedText]);
});

test('omits one of two posts with the same createdAt from the feed', async () => {
  const { account, put: putRecord } = await setUp();
  await putRecord({ text: 'one' });
  await putRecord({ text: 'two' }, { rkey: '3mbd3542mo3ce' });
  expect(account.getTexts()).toEqual(['two']);
});

test('deletes a blob with its last record, even if it was just uploaded again', async () => {
  const { account, xrpc: xrpcUrl, auth: authHeader, put: putRecord, write: writeRecord } = await setUp();
  const bytes = await createImage();
  const uploadFile = () =>
    sendRequest('POST', `${xrpcUrl}/com.atproto.repo.uploadBlob`, bytes, { ...authHeader, 'content-type': 'a/b' });
  const embed = { $type: 'app.bsky.embed.images', images: [{ image: (await uploadFile()).body.blob, alt: 'Hills' }] };
  await putRecord({ embed });
  expect(account.getTimeline()[0]?.media).toEqual([
    { kind: 'image', alt: 'Hills', bytes, mimeType: 'image/jpeg', width: 320, height: 240 },
  ]);
  await uploadFile();
  await writeRecord('deleteRecord', {});
  expect((await putRecord({ embed })).error).toBe('BlobNotFound');
});

test('expires tokens, rotates to one successor, and limits logins', async () => {
  const { clock, xrpc: xrpcUrl, logIn, session, put: putRecord } = await setUp();
  const refreshSession = async () =>
    (
      await sendRequest(
        'POST',
        `${xrpcUrl}/com.atproto.server.refreshSession`,
        undefined,
        createBearerHeader(session.refreshJwt),
      )
    ).body;
  await logIn();
  expect((await logIn()).headers.get('ratelimit-reset')).toBe(String(clock.time / 1000 + 300));
  clock.time += 7_200_000;
  expect((await putRecord({})).error).toBe('ExpiredToken');
  expect((await refreshSession()).refreshJwt).toBe((await refreshSession()).refreshJwt);
  clock.time += 7_200_000;
  expect((await refreshSession()).error).toBe('ExpiredToken');
});

test('processes a video uploaded with a service token', async () => {
  const { account, xrpc: xrpcUrl, auth: authHeader, put: putRecord } = await setUp();
  const serviceAuthQuery = 'aud=did:web:127.0.0.1&lxm=com.atproto.repo.uploadBlob';
  const { token } = (
    await sendRequest('GET', `${xrpcUrl}/com.atproto.server.getServiceAuth?${serviceAuthQuery}`, undefined, authHeader)
  ).body;
  const uploadFile = async (headers: object) =>
    (
      await sendRequest(
        'POST',
        `${xrpcUrl}/app.bsky.video.uploadVideo?did=${account.did}&name=a.mp4`,
        createVideo(),
        headers,
      )
    ).body;
  expect((await uploadFile(authHeader)).error).toBe('InvalidToken');
  const { jobId } = await uploadFile(createBearerHeader(token));
  const getJobStatus = async () =>
    (await sendRequest('GET', `${xrpcUrl}/app.bsky.video.getJobStatus?jobId=${jobId}`)).body.jobStatus;
  expect((await getJobStatus()).state).toBe('JOB_STATE_ENCODING');
  await putRecord({ embed: { $type: 'app.bsky.embed.video', video: (await getJobStatus()).blob } });
  expect(account.getTimeline()).toMatchObject([{ media: [{ kind: 'video' }] }]);
  expect((await uploadFile(createBearerHeader(token))).error).toBe('already_exists');
});
