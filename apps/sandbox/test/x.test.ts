import { expect, test } from 'vitest';
import { createImage, createVideo, type XSettings } from '../src/index.ts';
import { createForm, createOAuth1Header, sendRequest, startTestSandbox, type TestResponse } from './fixture.ts';

async function setUp(settings: Partial<XSettings> = {}) {
  const { sandbox, clock } = await startTestSandbox();
  const account = sandbox.x.addAccount('bird', settings);
  const callApi = (method: string, path: string, body?: object) => {
    const url = `${sandbox.x.url}/2/${path}`;
    return sendRequest(method, url, body, createOAuth1Header(method, url, account.config, clock.time));
  };
  return { clock, account, call: callApi, createPost: (body: object) => callApi('POST', 'tweets', body) };
}

test('rejects a wrong secret, an unsigned query and a stale timestamp', async () => {
  const { clock, account } = await setUp();
  const url = `${account.config.url}/2/users/me`;
  const getStatus = async (query: string, keys: object, time: number) =>
    (
      await sendRequest(
        'GET',
        url + query,
        undefined,
        createOAuth1Header('GET', url, { ...account.config, ...keys }, time),
      )
    ).status;
  expect(await getStatus('', {}, clock.time)).toBe(200);
  expect(await getStatus('', { api_secret: 'wrong' }, clock.time)).toBe(401);
  expect(await getStatus('?user.fields=id', {}, clock.time)).toBe(401);
  expect(await getStatus('', {}, clock.time - 600_000)).toBe(401);
});

test.each([
  [{ text: '語'.repeat(140) }, 201],
  [{ text: '語'.repeat(141) }, 400],
  [{ text: `${'a'.repeat(257)} a.io` }, 400],
  [{ text: '$AAA and $BBB' }, 403],
  [{ text: 'a', media: { media_ids: [] } }, 400],
  [{ text: 'a', unknown: true }, 400],
  [{}, 400],
])('validates the content of a post (%#)', async (body, status) => {
  const { createPost } = await setUp();
  expect((await createPost(body)).status).toBe(status);
});

test('rejects duplicate content, and every request once the credit is depleted', async () => {
  const { account, call: callApi, createPost } = await setUp();
  await createPost({ text: 'one' });
  expect((await createPost({ text: 'one' })).body).toMatchObject({
    status: 403,
    detail: expect.stringContaining('duplicate content'),
  });
  account.depleteCredit();
  expect((await callApi('GET', 'users/me')).status).toBe(402);
});

test('assigns an edit a new id, and requires Premium and an open edit window', async () => {
  const { clock, account, createPost } = await setUp();
  const editPost = (previous_post_id: string) => createPost({ text: 'two', edit_options: { previous_post_id } });
  const firstId = (await createPost({ text: 'one' })).body.data.id;
  const secondId = (await editPost(firstId)).body.data.id;
  expect(account.getTimeline()).toMatchObject([{ id: secondId, text: 'two', edits: 1 }]);
  expect((await editPost(firstId)).status).toBe(400);
  clock.time += 30 * 60_000;
  expect((await editPost(secondId)).status).toBe(400);
  account.settings.premium = false;
  expect((await editPost(secondId)).status).toBe(403);
});

test('returns text escaped, with t.co links and a link to the media', async () => {
  const { account, call: callApi, createPost } = await setUp();
  const media = (
    await callApi('POST', 'media/upload', createForm({ media: await createImage(), media_category: 'tweet_image' }))
  ).body.data;
  await callApi('POST', 'media/metadata', { id: media.id, metadata: { alt_text: { text: 'Hills' } } });
  const { id } = (await createPost({ text: 'a & example.com', media: { media_ids: [media.id] } })).body.data;
  const { text, entities } = (await callApi('GET', `tweets/${id}?post.fields=entities`)).body.data;
  expect(entities.urls).toMatchObject([{ expanded_url: 'http://example.com' }, { media_key: media.media_key }]);
  expect(text).toBe(`a &amp; ${entities.urls[0].url} ${entities.urls[1].url}`);
  expect(account.getTimeline()).toMatchObject([{ text: 'a & example.com', media: [{ alt: 'Hills' }] }]);
});

test('accepts a video in chunks, and attaches it only after processing', async () => {
  const { call: callApi, createPost } = await setUp();
  const initializeBody = { media_type: 'video/mp4', total_bytes: 4096, media_category: 'tweet_video' };
  const { id } = (await callApi('POST', 'media/upload/initialize', initializeBody)).body.data;
  const appendSegment = (segment_index: string, media: Buffer) =>
    callApi('POST', `media/upload/${id}/append`, createForm({ segment_index, media }));
  await appendSegment('1', createVideo().subarray(1000));
  expect((await callApi('POST', `media/upload/${id}/finalize`)).status).toBe(400);
  await appendSegment('0', createVideo().subarray(0, 1000));
  expect((await callApi('POST', `media/upload/${id}/finalize`)).body.data.processing_info.state).toBe('pending');
  expect((await createPost({ media: { media_ids: [id] } })).status).toBe(400);
  await callApi('GET', `media/upload?command=STATUS&media_id=${id}`);
  expect((await createPost({ media: { media_ids: [id] } })).status).toBe(201);
});

test('serves a timeline that lags and has empty pages', async () => {
  const {
    clock,
    account,
    call: callApi,
    createPost,
  } = await setUp({ timelineLagMs: 1000, pageSize: 2, emptyPages: true });
  for (const text of ['a', 'b', 'c']) await createPost({ text });
  clock.time += 1000;
  await createPost({ text: 'too new' });
  const pages: unknown[] = [];
  for (let query: string | undefined = ''; query !== undefined;) {
    const { data, meta }: TestResponse['body'] = (await callApi('GET', `users/${account.id}/tweets${query}`)).body;
    pages.push(data?.map((post: { text: string }) => post.text));
    query = meta.next_token && `?pagination_token=${meta.next_token}`;
  }
  expect(pages).toEqual([undefined, ['c', 'b'], undefined, ['a']]);
});
