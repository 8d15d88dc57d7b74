import { createImage, createVideo } from '@tgmirror/sandbox';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { createImages } from '../support/content.ts';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';
import { getMediaBytes, listRequests } from '../support/networks.ts';
import { getMessageRef } from '../support/updates.ts';

const ORIGINAL_URL = 'https://t.me/news/1';

test.each(['file', 'blob', 'skip'] as const)(
  'a file is downloaded once for all networks (%s)',
  async (storage_mode) => {
    const { sandbox, channel, accounts, waitUntilIdle } = await createMirroringEnvironment({
      config: { media: { storage_mode } },
    });
    const [first, second] = await createImages(2);
    const files = [first, second].map((bytes) => sandbox.telegram.addFile({ bytes: bytes ?? Buffer.of() }));
    channel.post({ photo: files[0] });
    channel.post({ document: files[1], text: 'As a file' });
    await waitUntilIdle();
    for (const account of accounts) {
      expect(account.getTexts()).toEqual(['', 'As a file']);
      expect(getMediaBytes(account)).toEqual([[first], [second]]);
    }
    expect(files.map((file) => file.downloads)).toEqual([1, 1]);
  },
);

test('a post with an unavailable image is published with an omission, and retry adds the image', async () => {
  const { sandbox, accounts, toot, bird, post, listPublications, call } = await createMirroringEnvironment();
  const photo = sandbox.telegram.addFile({ bytes: await createImage(), failure: 'invalid' });
  const message = await post({ text: 'Look', photo });
  expect(toot.getTexts()).toEqual([`Look\n\nPhoto on Telegram: ${ORIGINAL_URL}`]);
  expect(bird.getTexts()).toEqual(['Look\n\nPhoto on Telegram']);
  for (const row of await listPublications(message)) {
    expect(row).toMatchObject({ status: 'published', media_omissions: [{ reason: expect.any(String) }] });
  }
  photo.failure = undefined;
  await call('publications.retry', { ref: getMessageRef(message) });
  for (const account of accounts) {
    expect(account.getTexts()).toEqual(['Look']);
    expect(getMediaBytes(account)).toEqual([[photo.bytes]]);
  }
});

test('with media_required, a rejected upload fails only that publication', async () => {
  const { sandbox, toot, post, getStatuses } = await createMirroringEnvironment({ route: { media_required: true } });
  sandbox.mastodon.faults.add({ operation: 'upload' }, { kind: 'status', status: 422 });
  const message = await post({ text: 'Look', photo: await createImage() });
  await post('Next');
  expect(await getStatuses(message)).toEqual({ sky: 'published', toot: 'failed', bird: 'published' });
  expect(toot.getTexts()).toEqual(['Next']);
});

test('a transient failure is retried, and causes no omission', async () => {
  const { sandbox, channel, accounts } = await createMirroringEnvironment();
  const photo = await createImage();
  sandbox.telegram.faults.add({ operation: 'download', times: 2 }, { kind: 'status', status: 502 });
  sandbox.mastodon.faults.once({ operation: 'upload' }, { kind: 'status', status: 503 });
  channel.post({ text: 'Look', photo });
  channel.post('Next');
  await sandbox.waitFor(() => accounts.every((account) => account.history.length === 2));
  for (const account of accounts) expect(getMediaBytes(account)).toEqual([[photo], []]);
});

test('an image is published with its orientation applied, without its GPS data, and with its alt text', async () => {
  const { accounts, post } = await createMirroringEnvironment();
  const exif = { IFD3: { GPSLatitudeRef: 'N', GPSLatitude: '51/1 30/1 0/1' } };
  const document = await sharp(await createImage())
    .withExif(exif)
    .withMetadata({ orientation: 6 })
    .toBuffer();
  await post({ document, text: 'Dawn\nAlt: Hills under a sun' });
  for (const account of accounts) {
    const [remotePost] = account.getTimeline();
    expect(remotePost).toMatchObject({ text: 'Dawn', media: [{ alt: 'Hills under a sun', width: 240, height: 320 }] });
    expect((await sharp(remotePost?.media[0]?.bytes).metadata()).exif).toBeUndefined();
  }
});

test('an image is recompressed only for the network whose size limit it exceeds', async () => {
  const { sky, toot, post } = await createMirroringEnvironment();
  const photo = await createImage({ width: 1600, height: 1200, noise: true });
  await post({ photo });
  const compressed = sky.getTimeline()[0]?.media[0];
  expect(photo.length).toBeGreaterThan(2_000_000);
  expect(compressed?.bytes.length).toBeLessThanOrEqual(2_000_000);
  expect(Number(compressed?.width) / Number(compressed?.height)).toBeCloseTo(4 / 3);
  expect(getMediaBytes(toot)[0]?.[0]?.equals(photo)).toBe(true);
});

test('videos and GIFs are published natively, and a mixed album continues in a thread', async () => {
  const { channel, accounts, waitUntilIdle } = await createMirroringEnvironment();
  for (const account of accounts) account.settings.processingPolls = 1;
  channel.postAlbum([{ photo: await createImage(), text: 'Mixed' }, { video: createVideo(4096, 1) }]);
  channel.post({ animation: createVideo(4096, 2), text: 'Loop' });
  await waitUntilIdle();
  for (const account of accounts) {
    const posts = account.getTimeline();
    expect(posts.map((post) => post.media.map((item) => item.kind !== 'image'))).toEqual([[false], [true], [true]]);
    expect(posts.map((post) => post.replyTo)).toEqual([undefined, posts[0]?.id, undefined]);
  }
});

test("a video over the Bot API's 20 MB limit falls back to a smaller rendition, then to its thumbnail", async () => {
  const { sandbox, accounts, post, getPublication } = await createMirroringEnvironment();
  const thumbnail = await createImage();
  const video = { bytes: createVideo(), fileSize: 30_000_000, thumbnail };
  const message = await post({ text: 'Big', video });
  const { bytes, file_id, file_unique_id, file_size } = sandbox.telegram.addFile({ bytes: createVideo(2048, 3) });
  const qualities = [{ file_id, file_unique_id, file_size, width: 320, height: 180, codec: 'h264' }];
  const channel_post = { ...message, message_id: 2, caption: 'Small', video: { ...message.video, qualities } };
  sandbox.telegram.push({ channel_post });
  await sandbox.waitFor(() => accounts.every((account) => account.history.length === 2));
  for (const account of accounts) expect(getMediaBytes(account)).toEqual([[thumbnail], [bytes]]);
  expect((await getPublication(message, 'sky'))?.media_omissions).toHaveLength(1);
});

test.each([
  ['a video on a route with video: false', { video: createVideo() }],
  ['a voice note', { voice: Buffer.from('OggS') }],
  ['a file', { document: { bytes: Buffer.from('%PDF'), mimeType: 'application/pdf' } }],
])('%s is published as text with a link to the original, and an omission', async (_, media) => {
  const { sky, toot, bird, post, listPublications } = await createMirroringEnvironment({ route: { video: false } });
  const message = await post({ text: 'Hear', ...media });
  for (const account of [sky, toot])
    expect(account.getTimeline()).toMatchObject([{ links: [ORIGINAL_URL], media: [] }]);
  expect(bird.getTexts()).toEqual([expect.stringMatching(/^Hear\n\n(Audio|File|Video) on Telegram$/)]);
  for (const row of await listPublications(message)) expect(row.media_omissions).toHaveLength(1);
});

test('spoiler media is marked sensitive, or omitted where that is unsupported', async () => {
  const { sky, toot, bird, post } = await createMirroringEnvironment();
  await post({ text: 'The end', photo: await createImage(), has_media_spoiler: true });
  expect(toot.getTimeline()).toMatchObject([{ sensitive: true, media: [{ kind: 'image' }] }]);
  for (const account of [sky, bird]) expect(account.getTimeline()).toMatchObject([{ media: [] }]);
});

test('throughout a backlog, images are uploaded while earlier posts are being sent', async () => {
  // The lookahead does not extend to a post that still needs its deletion probe.
  const route = { deletions: 'ignore' };
  const { sandbox, channel, toot, call, waitUntilIdle } = await createMirroringEnvironment({ route });
  const { mastodon } = sandbox;
  const photo = await createImage({ width: 16, height: 16 });
  await call('accounts.pause', { account: 'toot' });
  for (let count = 0; count < 60; count++) channel.post({ photo, text: `Post ${count}` });
  await waitUntilIdle();

  const countUploads = () => listRequests(mastodon, 'upload').length;
  const holds = Array.from({ length: 59 }, () => mastodon.faults.hold({ operation: 'create' }, 'before'));
  const resumed = call('accounts.resume', { account: 'toot' });
  for (const [index, hold] of holds.entries()) {
    await hold.arrived;
    await mastodon.waitFor(() => countUploads() > index + 1);
    hold.release();
  }
  await resumed;
  await waitUntilIdle();
  expect(toot.history).toHaveLength(60);
  expect(countUploads()).toBe(60);
});
