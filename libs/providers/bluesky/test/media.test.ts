import type { MediaFile } from '@tgmirror/media';
import type { PartMedia } from '@tgmirror/post';
import type { Draft, Provider } from '@tgmirror/provider-sdk';
import { allowSend, expectDone } from '@tgmirror/provider-sdk/testing';
import { createImage, createVideo } from '@tgmirror/sandbox';
import { describe, expect, test } from 'vitest';
import { createFixture } from './fixture.ts';
import { createDraft } from './support.ts';

const video: MediaFile = { kind: 'video', bytes: createVideo(), mimeType: 'video/mp4', width: 640, height: 360 };

async function createImageFile(hue = 0): Promise<MediaFile> {
  return { kind: 'image', bytes: await createImage({ hue }), mimeType: 'image/jpeg', width: 320, height: 240 };
}

async function createMediaDraft(provider: Provider, files: MediaFile[], item: Partial<PartMedia> = {}): Promise<Draft> {
  const uploads = await Promise.all(files.map((file) => expectDone(provider.upload(file, item, allowSend))));
  return createDraft({ media: files.map(({ kind }) => ({ kind, file: { key: 'file' }, ...item })) }, { uploads });
}

describe('images', () => {
  test.each([
    [4, 'app.bsky.embed.images'],
    [5, 'app.bsky.embed.gallery'],
  ])('%i are embedded in order as %s', async (count, $type) => {
    const { provider, account } = await createFixture();
    const files = await Promise.all(Array.from({ length: count }, (_, index) => createImageFile(index * 40)));
    await expectDone(provider.create(await createMediaDraft(provider, files, { alt: 'Hills' }), allowSend));
    expect(account.listRecords()).toMatchObject([{ value: { embed: { $type } } }]);
    expect(account.getTimeline()[0]?.media).toMatchObject(files.map(({ bytes }) => ({ bytes, alt: 'Hills' })));
  });

  test('become stale when the last post that used them is deleted', async () => {
    const { provider } = await createFixture();
    const draft = await createMediaDraft(provider, [await createImageFile()]);
    const { remotePost } = await expectDone(provider.create(draft, allowSend));
    await expectDone(provider.remove(remotePost, allowSend));
    expect(await provider.create(draft, allowSend)).toMatchObject({ kind: 'refused', cause: 'stale-media' });
  });

  test('are not-sent, never unknown, after a lost response', async () => {
    const { provider, network } = await createFixture();
    network.faults.once({ operation: 'upload' }, { kind: 'lose-response' });
    expect(await provider.upload(await createImageFile(), {}, allowSend)).toMatchObject({ kind: 'not-sent' });
  });

  test('can be the thumbnail of a link card', async () => {
    const { provider, account } = await createFixture();
    const file = await createImageFile();
    const page = { url: 'https://example.com/story', title: 'Story', description: '' };
    const card = { ...page, image: await expectDone(provider.upload(file, {}, allowSend)) };
    await expectDone(provider.create(createDraft({ text: 'Read this' }, { card }), allowSend));
    expect(account.getTimeline()[0]?.card).toEqual({ ...page, thumb: file.bytes });
  });
});

describe('a video', () => {
  test('is attached once the service has processed it', async () => {
    const { provider, account, listRequests } = await createFixture();
    account.settings.processingPolls = 3;
    await expectDone(
      provider.create(await createMediaDraft(provider, [video], { loops: true, alt: 'a'.repeat(1500) }), allowSend),
    );
    const shown = { kind: 'gif', bytes: video.bytes, width: 640, height: 360, alt: 'a'.repeat(1000) };
    expect(account.getTimeline()[0]?.media).toMatchObject([shown]);
    expect(listRequests('getJobStatus')).toHaveLength(4);
  });

  test('is uploaded directly to a server that has no video service', async () => {
    const { createProvider, account, listRequests } = await createFixture();
    const provider = createProvider({ video_url: undefined });
    await expectDone(provider.create(await createMediaDraft(provider, [video]), allowSend));
    expect(account.getTimeline()[0]?.media).toMatchObject([{ kind: 'video' }]);
    expect(listRequests('uploadVideo')).toEqual([]);
  });

  test.each([
    ['is uploaded again', 2 ** 20],
    ['too large for the server itself is processed again', 100],
  ])('%s when its post is re-created', async (_, maxBlobBytes) => {
    const { provider, account } = await createFixture();
    account.settings.maxBlobBytes = maxBlobBytes;
    const { remotePost } = await expectDone(provider.create(await createMediaDraft(provider, [video]), allowSend));
    await expectDone(provider.remove(remotePost, allowSend));
    await expectDone(provider.create(await createMediaDraft(provider, [video]), allowSend));
    const [post] = account.getTimeline();
    expect(post.media[0].bytes.subarray(0, video.bytes.length).equals(video.bytes)).toBe(true);
  });

  test('that cannot be processed is rejected', async () => {
    const { provider, account } = await createFixture();
    account.settings.processingFails = true;
    const reason = expect.stringContaining('could not be processed');
    expect(await provider.upload(video, {}, allowSend)).toEqual({ kind: 'refused', reason });
  });

  test('that the account may not upload does not pause the account', async () => {
    const { provider, network } = await createFixture();
    network.faults.once({ operation: 'upload' }, { kind: 'status', status: 401, body: { error: 'unconfirmed_email' } });
    const reason = expect.stringContaining('unconfirmed_email');
    expect(await provider.upload(video, {}, allowSend)).toEqual({ kind: 'refused', reason });
  });

  test('is no longer polled once the send guard returns false', async () => {
    const { provider, account, listRequests } = await createFixture();
    account.settings.processingPolls = 100;
    const sendGuard = () => listRequests('getJobStatus').length < 2;
    expect(await provider.upload(video, {}, sendGuard)).toMatchObject({ kind: 'not-sent' });
    expect(listRequests('getJobStatus')).toHaveLength(2);
  });
});
