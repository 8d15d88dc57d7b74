import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createTemporaryFiles, createTemporaryStorage } from '@tgmirror/base/testing';
import { expect, it, onTestFinished, vi } from 'vitest';
import { ConversionCache, getFfmpegStatus } from '../src/index.ts';
import { runSubprocess } from '../src/subprocess.ts';
import { createClip, fitBytes, inspectClip, LOCATION } from './support.ts';

const STRICT_LIMITS = {
  mimeTypes: ['video/mp4'],
  minSeconds: 0.5,
  maxSeconds: 5,
  maxFrameRate: 60,
  minSide: 32,
  maxLongSide: 320,
  maxShortSide: 256,
  maxAspectRatio: 3,
  requiresStandardCodecs: true,
};
const createVp8Clip = () => createClip({ extension: '.webm', args: '-c:v libvpx' });

function stubPath(path: string) {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('PATH', path);
}

/** Puts an ffmpeg on PATH that logs its process id and then runs `script`. Returns a function that reads the log. */
function wrapFfmpeg(script = 'exec ffmpeg "$@"') {
  const directory = `${createTemporaryStorage().parentDirectory}/bin`;
  mkdirSync(directory);
  writeFileSync(`${directory}/log`, '');
  const source = `#!/bin/sh\nPATH='${process.env.PATH}'\necho $$ >>'${directory}/log'\n${script}\n`;
  writeFileSync(`${directory}/ffmpeg`, source, { mode: 0o755 });
  stubPath(`${directory}:${process.env.PATH}`);
  return () => readFileSync(`${directory}/log`, 'utf8').split('\n').filter(Boolean).map(Number);
}

it.each([
  ['HEVC', { args: '-c:v libx265 -x265-params log-level=none' }, { width: 64, height: 48 }],
  ['VP8 in WebM', { extension: '.webm', args: '-c:v libvpx' }, { width: 64 }],
  ['4:4:4 with odd sides', { size: '64x48', args: '-pix_fmt yuv444p -s 65x49' }, { width: 64, height: 48 }],
  ['120 frames a second', { rate: 120 }, { avg_frame_rate: '60/1' }],
  ['a large frame', { size: '360x640' }, { width: 180, height: 320 }],
  ['a wide frame', { size: '640x64' }, { width: 320, height: 108 }],
  ['a small frame', { size: '16x16' }, { width: 32, height: 32 }],
  ['wide pixels', { args: '-vf setsar=2' }, { width: 128, height: 48 }],
  ['a single frame', { seconds: 0.1 }, { width: 64 }],
])('converts %s to a video within the limits, without its location', async (_name, options, expected) => {
  const original = await createClip({ ...options, args: `${options.args ?? ''} -metadata location=${LOCATION}` });
  const file = await fitBytes(original, 'video', STRICT_LIMITS);
  const { video, format } = await inspectClip(file.bytes);

  expect(video).toMatchObject({ codec_name: 'h264', pix_fmt: 'yuv420p', sample_aspect_ratio: '1:1', ...expected });
  expect(file).toMatchObject({ mimeType: 'video/mp4', width: video.width, height: video.height });
  expect(Number(format.duration)).toBeGreaterThanOrEqual(0.5);
  expect(format.tags.location).toBeUndefined();
});

it('copies the video stream if only the container and the audio are rejected', async () => {
  const original = await createClip({ extension: '.mkv', args: '-f lavfi -i sine -c:a flac -ac 6' });
  const { video, audio } = await inspectClip((await fitBytes(original, 'video', STRICT_LIMITS)).bytes);
  expect(video).toMatchObject({ profile: 'Constrained Baseline', nb_read_frames: '10' });
  expect(audio).toMatchObject({ codec_name: 'aac', profile: 'LC', channels: 2 });
});

it('compresses a video to maxBytes, with its whole duration and its audio', async () => {
  const args = '-f lavfi -i sine -vf noise=alls=100:allf=t -crf 10';
  const original = await createClip({ size: '160x120', seconds: 2, args });
  const { bytes } = await fitBytes(original, 'video', { maxBytes: 60_000 });
  const { format, audio } = await inspectClip(bytes);

  expect(original.length).toBeGreaterThan(200_000);
  expect(bytes.length).toBeLessThanOrEqual(60_000);
  expect(Number(format.duration)).toBeCloseTo(2, 0);
  expect(audio.codec_name).toBe('aac');
  await expect(fitBytes(original, 'video', { maxBytes: 5000 })).rejects.toThrow(/too long to compress/);
});

it("reports a rotated video's displayed dimensions, and keeps them in a conversion", async () => {
  const original = await createClip({ size: '640x360' });
  // The matrix of a rotation by 90 degrees, in the track header.
  original.write('000000000001000000000000ffff000000000000', original.indexOf('tkhd') + 44, 'hex');
  expect(await fitBytes(original, 'video')).toMatchObject({ width: 360, height: 640 });
  const { video } = await inspectClip((await fitBytes(original, 'video', STRICT_LIMITS)).bytes);
  expect([video.width, video.height, video.side_data_list]).toEqual([180, 320, undefined]);
});

it('converts a GIF to a video only if the network rejects it and it is the only attachment', async () => {
  const gif = await createClip({ size: '65x49', extension: '.gif' });
  const limits = { mimeTypes: ['image/jpeg'] };
  const file = await fitBytes(gif, 'image', limits, { allowsVideo: true });

  expect(file).toMatchObject({ kind: 'video', animated: true });
  expect(Number((await inspectClip(file.bytes)).format.duration)).toBeCloseTo(1, 1);
  expect(await fitBytes(gif, 'image', {}, { allowsVideo: true })).toMatchObject({ mimeType: 'image/gif' });
  expect(await fitBytes(gif, 'image', limits)).toMatchObject({ mimeType: 'image/jpeg' });
  stubPath('/nonexistent');
  expect(await fitBytes(gif, 'image', limits, { allowsVideo: true })).toMatchObject({ mimeType: 'image/jpeg' });
});

it('converts once for each set of limits, across concurrent callers and retries', async () => {
  const original = await createVp8Clip();
  const listProcessIds = wrapFfmpeg();
  const [storage, cache] = [createTemporaryStorage(), new ConversionCache()];
  const fitOnce = async (limits) => {
    await using temporaryFiles = storage.createScope();
    return await fitBytes(original, 'video', limits, { cache, temporaryFiles, file: { key: 'clip' } });
  };
  await Promise.all([fitOnce(STRICT_LIMITS), fitOnce({ ...STRICT_LIMITS })]);
  expect((await inspectClip((await fitOnce(STRICT_LIMITS)).bytes)).video.codec_name).toBe('h264');
  expect(listProcessIds()).toHaveLength(1);
  await fitOnce({ ...STRICT_LIMITS, maxLongSide: 48 });
  expect(listProcessIds()).toHaveLength(2);
});

it('runs one ffmpeg at a time, and kills it on cancellation', async () => {
  const original = await createVp8Clip();
  const listProcessIds = wrapFfmpeg('exec sleep 100');
  const controller = new AbortController();
  const storage = createTemporaryStorage();
  const start = () =>
    fitBytes(original, 'video', STRICT_LIMITS, { temporaryFiles: storage.createScope(controller.signal) });
  const results = Promise.allSettled([start(), start()]);
  await vi.waitUntil(() => listProcessIds().length > 0, { timeout: 20_000 });
  // Probes run in order, so after this one the second conversion is waiting.
  await fitBytes(original, 'video');
  controller.abort();

  expect(await results).toMatchObject([{ status: 'rejected' }, { status: 'rejected' }]);
  expect(listProcessIds()).toHaveLength(1);
  expect(() => process.kill(listProcessIds()[0], 0)).toThrow('ESRCH');
});

it('a subprocess has a timeout and a memory limit, and no secrets', async () => {
  stubPath(process.env.PATH);
  vi.stubEnv('BOT_TOKEN', 'secret');
  expect(await runSubprocess('sleep', ['100'], { timeoutMs: 20 })).toEqual({ kind: 'timed-out' });
  const result = await runSubprocess('sh', ['-c', 'echo "$(ulimit -d)$BOT_TOKEN"'], { timeoutMs: 20_000 });
  expect(result).toEqual({ kind: 'succeeded', stdout: '655360\n' });
});

it('does not follow a playlist to another file', async () => {
  const path = createTemporaryFiles().createPath('.ts');
  writeFileSync(path, await createClip({ extension: '.ts' }));
  const playlist = Buffer.from(`#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n${path}\n#EXT-X-ENDLIST\n`);
  await expect(fitBytes(playlist, 'video')).rejects.toThrow(/not a valid MP4.*damaged, in an unknown format/);
});

it('gives the reason for a video that is too long', async () => {
  await expect(fitBytes(await createClip({ seconds: 7, rate: 1 }), 'video', STRICT_LIMITS)).rejects.toThrow(
    'the video is 7 s long, and this network accepts at most 5 s',
  );
});

it("without ffmpeg, sends a video of an accepted type with Telegram's dimensions, and names ffmpeg otherwise", async () => {
  const [mp4, webm] = [await createClip({ rate: 120 }), await createVp8Clip()];
  expect(await getFfmpegStatus()).toMatchObject({ kind: 'available' });
  stubPath('/nonexistent');

  expect(await getFfmpegStatus()).toEqual({ kind: 'missing', component: 'ffmpeg' });
  const file = { key: 'clip', width: 4, height: 3 };
  expect(await fitBytes(mp4, 'video', STRICT_LIMITS, { file })).toMatchObject({ bytes: mp4, width: 4, height: 3 });
  await expect(fitBytes(webm, 'video', STRICT_LIMITS)).rejects.toThrow(
    'this network does not accept video/webm; install ffmpeg to convert it',
  );
  await expect(fitBytes(Buffer.alloc(2_500_000), 'video', { maxBytes: 1e6 })).rejects.toThrow(
    'the video is 2.5 MB, and this network accepts at most 1 MB; install ffmpeg',
  );
});
