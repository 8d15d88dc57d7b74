import { execFileSync } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import sharp from 'sharp';
import { BenchmarkEnvironment, type BenchmarkOptions } from './environment.ts';
import { checkMaximum, formatNumber, type Reporter } from './measurement.ts';
import { getMemoryMb, withLibrary } from './product.ts';

const MAX_PEAK_MB = 400;
const VIDEO_BYTES = 20_000_000;
const STALL_TIMEOUT_MS = 300_000;
const SAMPLE_INTERVAL_MS = 50;
const STRANGER_COUNT = 100;
const PNG_SIDE_PIXELS = 16_000;
/** The default quota would spare half of the strangers' downloads. */
const OPTIONS = { channelCount: 10, config: { media: { unrouted_quota_mb: 4096 } } };

/** Posts a load, and resolves when it is processed. */
type Load = (environment: BenchmarkEnvironment) => Promise<void>;

export async function benchmarkMemory(report: Reporter): Promise<void> {
  const loads: [string, Load, Partial<BenchmarkOptions>?][] = [
    ['50 videos of 20 MB, each to three networks', (environment) => publishVideos(environment, 50)],
    [`${STRANGER_COUNT} strangers' videos of 20 MB`, ingestUnroutedVideos],
    ['A transparent PNG of 16,000 × 16,000 pixels', (environment) => publishLargePng(environment, false)],
    ['The same PNG, interlaced', (environment) => publishLargePng(environment, true)],
    ['A 4K HEVC video, which is converted', publishHevcVideo],
    [
      '500 videos of 20 MB, each to one network',
      (environment) => publishVideos(environment, 500),
      { isSingleAccount: true },
    ],
  ];
  for (const [name, runLoad, options] of loads) {
    await BenchmarkEnvironment.use({ ...OPTIONS, ...options }, async (environment) => {
      const { child } = await environment.startService(['run']);
      let peakTotalMb = 0;
      using _sampler = setInterval(() => {
        peakTotalMb = Math.max(peakTotalMb, getMemoryMb(child) + getDecoderMemoryMb(child));
      }, SAMPLE_INTERVAL_MS);
      await runLoad(environment);
      const peakMb = getMemoryMb(child, 'VmHWM');
      const totalMb = Math.max(peakMb, peakTotalMb);
      report({
        title: `${name}: peak memory of \`run\``,
        result: `${formatNumber(peakMb)} MB, or ${formatNumber(totalMb)} MB with ffmpeg and ffprobe`,
        ...checkMaximum(totalMb, MAX_PEAK_MB, ' MB'),
      });
    });
  }
}

/** Returns the resident memory of the ffmpeg and ffprobe processes that the process `pid` has started. */
function getDecoderMemoryMb({ pid }: { pid?: number }): number {
  let totalMb = 0;
  for (const childrenPath of globSync(`/proc/${pid}/task/*/children`)) {
    try {
      for (const childPid of readFileSync(childrenPath, 'utf8').match(/\d+/g) ?? [])
        if (readFileSync(`/proc/${childPid}/comm`, 'utf8').startsWith('ff')) totalMb += getMemoryMb({ pid: +childPid });
    } catch {
      // The thread or the process has exited.
    }
  }
  return totalMb;
}

/** Returns a playable MP4 that needs no conversion, padded to `VIDEO_BYTES` with a box that players skip. */
function createLargeVideo({ directory }: BenchmarkEnvironment): Buffer {
  const path = join(directory, 'video.mp4');
  const source = ['-f', 'lavfi', '-i', 'testsrc=duration=2:size=640x360:rate=25'];
  execFileSync('ffmpeg', ['-v', 'error', ...source, '-pix_fmt', 'yuv420p', '-movflags', '+faststart', path]);
  const video = readFileSync(path);
  const padding = Buffer.alloc(VIDEO_BYTES - video.length);
  padding.write('free', padding.writeUInt32BE(padding.length));
  return Buffer.concat([video, padding]);
}

/** Each post has its own file id, so nothing is shared between posts. */
async function publishVideos(environment: BenchmarkEnvironment, videoCount: number): Promise<void> {
  const { routes, accounts } = environment;
  const video = createLargeVideo(environment);
  const postCount = videoCount / routes.length;
  for (let index = 0; index < postCount; index++) for (const { from } of routes) from.post({ text: `${index}`, video });
  await environment.waitForWrites(postCount * accounts.length, STALL_TIMEOUT_MS);
  verifyMedia(environment, 'video');
}

function verifyMedia(environment: BenchmarkEnvironment, kind: 'image' | 'video'): void {
  environment.verifyTimelines();
  const posts = environment.accounts.flatMap((account) => account.getTimeline());
  if (!posts.every(({ media }) => media[0]?.kind === kind))
    throw new Error(`A post was published without its ${kind}.`);
}

async function ingestUnroutedVideos(environment: BenchmarkEnvironment): Promise<void> {
  const video = createLargeVideo(environment);
  for (let index = 0; index < STRANGER_COUNT; index++) environment.sandbox.telegram.addUser().post({ video });
  await withLibrary(environment.directory, async (library) => {
    while ((await library.call('messages.list', { limit: STRANGER_COUNT })).length < STRANGER_COUNT) await sleep(200);
  });
}

async function publishLargePng(environment: BenchmarkEnvironment, progressive: boolean): Promise<void> {
  const create = { width: PNG_SIDE_PIXELS, height: PNG_SIDE_PIXELS, channels: 4, background: '#36c8' } as const;
  const bytes = await sharp({ create, limitInputPixels: false }).png({ progressive }).toBuffer();
  environment.routes[0]?.from.post({ text: '1', document: { bytes, mimeType: 'image/png', fileName: 'large.png' } });
  await environment.waitForWrites(3, STALL_TIMEOUT_MS);
  verifyMedia(environment, 'image');
}

/** Its frame rate exceeds the limits of Mastodon and X, so it is converted for both. */
async function publishHevcVideo(environment: BenchmarkEnvironment): Promise<void> {
  const path = join(environment.directory, 'video.mp4');
  const source = ['-f', 'lavfi', '-i', 'color=duration=0.6:size=3840x2160:rate=125'];
  const codec = ['-c:v', 'libx265', '-preset', 'ultrafast', '-x265-params', 'log-level=none'];
  execFileSync('ffmpeg', ['-v', 'error', ...source, ...codec, path]);
  environment.routes[0]?.from.post({ text: '1', video: readFileSync(path) });
  await environment.waitForWrites(3, STALL_TIMEOUT_MS);
  verifyMedia(environment, 'video');
}
