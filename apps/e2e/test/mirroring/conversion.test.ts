import { createClip, createHeic, createSolidImage, inspectClip, LOCATION } from '@tgmirror/media/testing';
import { expect, test } from 'vitest';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';

test('every network receives media that it accepts, without a location', async () => {
  const { sandbox, channel, accounts, waitUntilIdle } = await createMirroringEnvironment();
  const tag = `-metadata location=${LOCATION}`;
  const tagged = await createClip({ args: tag });
  const { file_id, file_unique_id } = sandbox.telegram.addFile({ bytes: await createClip({ size: '96x96' }) });
  const hevc = await createClip({ size: '256x32', rate: 150, args: `-c:v libx265 -x265-params log-level=none ${tag}` });
  const posts = {
    tagged: { video: tagged },
    rejected: { video: hevc },
    round: { video_note: { file_id, file_unique_id, length: 96, duration: 1 } },
    gif: { document: await createClip({ extension: '.gif' }) },
    heic: { document: { bytes: await createHeic({}), mimeType: 'image/heic' } },
    motion: { document: Buffer.concat([await createSolidImage(40, 30).jpeg().toBuffer(), tagged]) },
    tall: { document: await createSolidImage(400, 9000).png().toBuffer() },
  };
  for (const post of Object.values(posts)) channel.post(post);
  await sandbox.waitFor(() => accounts.every((account) => account.history.length === 7));
  await waitUntilIdle();

  const received = [];
  for (const account of accounts) {
    const descriptions = [];
    for (const { bytes } of account.getTimeline().flatMap((post) => post.media)) {
      expect(bytes.toString('latin1')).not.toMatch(/loci|48\.858/);
      const { video } = await inspectClip(bytes);
      descriptions.push(`${video.codec_name} ${video.width}x${video.height}`);
    }
    received.push(descriptions);
  }
  expect(received).toEqual([
    ['h264 64x48', 'hevc 256x32', 'h264 96x96', 'h264 64x48', 'mjpeg 128x192', 'mjpeg 40x30', 'png 1232x3000'],
    ['h264 64x48', 'h264 256x32', 'h264 96x96', 'gif 64x48', 'mjpeg 128x192', 'mjpeg 40x30', 'png 400x9000'],
    ['h264 64x48', 'h264 256x86', 'h264 96x96', 'gif 64x48', 'mjpeg 128x192', 'mjpeg 40x30', 'png 816x4500'],
  ]);
  const [, , round, gif] = accounts[0].listRecords().map(({ value }) => value.embed);
  expect(round.aspectRatio).toEqual({ width: 96, height: 96 });
  expect(gif).toMatchObject({ $type: 'app.bsky.embed.video', presentation: 'gif' });
}, 120_000);

test('a GIF is published as an image if Bluesky rejects the video', async () => {
  const { channel, accounts, sandbox } = await createMirroringEnvironment();
  const [sky] = accounts;
  sky.settings.processingFails = true;
  channel.post({ document: await createClip({ extension: '.gif' }) });
  await sandbox.waitFor(() => sky.history.length === 1);
  expect(sky.getTimeline()[0].media).toMatchObject([{ kind: 'image', mimeType: 'image/webp' }]);
});
