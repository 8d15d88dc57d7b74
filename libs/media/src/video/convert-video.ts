import { rm, stat } from 'node:fs/promises';
import { type DiskFile, MINUTE, SECOND, type TemporaryFiles } from '@tgmirror/base';
import { acquireLimit } from '../process-limits.ts';
import { runSubprocess } from '../subprocess.ts';
import type { MediaFile, VideoLimits } from '../types.ts';
import { type ConversionPlan, planRemux, planTranscode } from './conversion-plan.ts';
import { createInputArgs } from './ffmpeg.ts';
import type { VideoProperties } from './probe.ts';

export type ConversionFailure = 'missing' | 'timed-out' | 'failed' | 'too-large';
export type ConversionResult = { kind: 'converted'; file: MediaFile } | { kind: ConversionFailure };

/** The fraction of `maxBytes` that each attempt targets. Rate control and the container's overhead are inexact. */
const TARGET_FRACTIONS = [0.85, 0.55];
const MAX_TIMEOUT_MS = 30 * MINUTE;

const OUTPUT_ARGS = [
  // Only the first video and audio streams are kept, without their metadata, which can include a location.
  ...['-map', '0:V:0', '-map', '0:a:0?', '-map_metadata', '-1', '-map_chapters', '-1'],
  ...['-threads', '2', '-movflags', '+faststart', '-f', 'mp4'],
];

/** Converts `input` to an MP4 within `limits`. Rejects if `temporaryFiles` is cancelled. */
export async function convertVideo(
  input: DiskFile,
  video: VideoProperties,
  limits: VideoLimits,
  temporaryFiles: TemporaryFiles,
): Promise<ConversionResult> {
  const { signal } = temporaryFiles;
  const { maxBytes } = limits;
  const plans: (ConversionPlan | undefined)[] = [
    input.size <= maxBytes ? planRemux(video, limits) : undefined,
    ...TARGET_FRACTIONS.map((fraction) => planTranscode(video, limits, maxBytes * fraction)),
  ];
  using _slot = await acquireLimit('decoder', 1, signal);
  const timeoutMs = Math.min(MAX_TIMEOUT_MS, 2 * MINUTE + 10 * (video.durationSeconds ?? Infinity) * SECOND);
  const deadline = performance.now() + timeoutMs;
  for (const { args, width, height } of plans.filter((plan) => plan !== undefined)) {
    const path = temporaryFiles.createPath('.mp4');
    const result = await runSubprocess(
      'ffmpeg',
      [
        ...['-nostdin', '-filter_threads', '1', ...createInputArgs(input.path)],
        ...[...args, ...OUTPUT_ARGS, '-fs', String(maxBytes + 1), `file:${path}`],
      ],
      { timeoutMs: Math.max(1, Math.ceil(deadline - performance.now())), signal },
    );
    const size = result.kind === 'succeeded' ? (await stat(path)).size : Infinity;
    if (size <= maxBytes)
      return { kind: 'converted', file: { kind: 'video', mimeType: 'video/mp4', path, size, width, height } };
    await rm(path, { force: true });
    if (result.kind !== 'succeeded') return result;
  }
  return { kind: 'too-large' };
}
