import { expect, onTestFinished, test } from 'vitest';
import { splitIntoRuns } from '../src/demo/text-runs.ts';
import { createImage, DemoChannel, postSamples, startDemoPage } from '../src/index.ts';
import { createForm, sendRequest, startTestSandbox } from './fixture.ts';

const STYLE = { label: 'X', color: { light: '#000', dark: '#fff' } };

async function setUp() {
  const { sandbox } = await startTestSandbox();
  const channel = sandbox.telegram.addChannel({ username: 'demo' });
  const demoChannel = new DemoChannel(channel);
  const timelines = [{ ...STYLE, account: sandbox.x.addAccount() }];
  const page = await startDemoPage({ sandbox, channel: demoChannel, timelines });
  onTestFinished(() => page.close());
  return { channel, demoChannel, url: page.url };
}

test('posts several images as an album, edits its caption, and deletes every part', async () => {
  const { channel, url } = await setUp();
  const image = await createImage({ format: 'png' });
  await sendRequest('POST', `${url}/posts`, createForm({ text: 'one\ntwo', 'images[]': [image, image] }));
  const [first, second] = channel.listMessages();
  expect(first).toMatchObject({ caption: 'one\ntwo', media_group_id: second?.media_group_id });
  await sendRequest('PUT', `${url}/posts/1`, createForm({ text: 'three' }));
  expect(channel.find(1)?.caption).toBe('three');
  await sendRequest('DELETE', `${url}/posts/1`);
  expect(channel.listMessages()).toEqual([]);
});

test('rejects an invalid draft and a cross-origin request', async () => {
  const { channel, url } = await setUp();
  const postDraft = (form: FormData, headers?: object) => sendRequest('POST', `${url}/posts`, form, headers);
  expect(await postDraft(createForm({ text: ' ' }))).toMatchObject({
    status: 400,
    body: { error: expect.stringContaining('empty') },
  });
  expect(await postDraft(createForm({ text: 'a'.repeat(4097) }))).toMatchObject({
    status: 400,
    body: { error: expect.stringContaining('4096') },
  });
  expect(await postDraft(createForm({ 'images[]': Buffer.from('words') }))).toMatchObject({
    status: 400,
    body: { error: expect.stringContaining('not an image') },
  });
  expect(await postDraft(createForm({ text: 'a' }), { origin: 'http://127.0.0.1:1' })).toMatchObject({ status: 403 });
  expect(channel.listMessages()).toEqual([]);
});

test('streams the samples as four posts, the first of them edited', async () => {
  const { demoChannel, url } = await setUp();
  await postSamples(demoChannel, { pauseMs: 0 });
  const event = await (await fetch(`${url}/events`)).body?.getReader().read();
  const state = JSON.parse(Buffer.from(event?.value).toString().slice('data: '.length));
  expect(state.channel.posts).toMatchObject([
    { isEdited: true },
    { media: [] },
    { media: [{}] },
    { media: [{}, {}, {}] },
  ]);
  expect((await sendRequest('GET', url + state.channel.posts[2].media[0].src)).headers.get('content-type')).toBe(
    'image/jpeg',
  );
  expect((await sendRequest('GET', url)).body).toContain('These networks are fake servers');
});

test.each([
  ['https://t.me/Demo/2', '/?post=1'],
  ['https://t.me/demo', '/'],
  ['https://t.me/other/1', null],
  ['not a URL', null],
])('the link %s leads to %s, or else to an explanation', async (target, expectedLocation) => {
  const { channel, url } = await setUp();
  const photo = await createImage();
  channel.postAlbum([{ photo }, { photo }]);
  const response = await fetch(`${url}/link?url=${encodeURIComponent(target)}`, { redirect: 'manual' });
  expect([response.status, response.headers.get('location')]).toEqual([expectedLocation ? 302 : 200, expectedLocation]);
});

test('a truncated URL links to its target, and a URL that the network does not link stays text', () => {
  const text = 'example.com/long... and example.org #tag';
  const runs = splitIntoRuns(text, ['https://example.com/long/path']);
  expect(runs.map((run) => run.text).join('')).toBe(text);
  expect(runs.flatMap((run) => run.href ?? [])).toEqual([
    `/link?url=${encodeURIComponent('https://example.com/long/path')}`,
    '/?tag=tag',
  ]);
});
