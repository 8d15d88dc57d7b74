import type { FileRef } from '@tgmirror/telegram';
import type { VideoLimits } from '../types.ts';
import type { VideoProperties } from './probe.ts';

type VideoMetadata = Pick<FileRef, 'size' | 'durationSeconds' | 'mimeType'>;

export const formatMegabytes = (bytes: number): string => `${Number((bytes / 1e6).toFixed(1))} MB`;

/** Returns the reason why `video` is too long, which no conversion fixes, or undefined. */
export function findDurationViolation(
  { durationSeconds = 0 }: VideoMetadata,
  { maxSeconds = Infinity }: VideoLimits,
): string | undefined {
  const seconds = Math.round(durationSeconds);
  if (seconds <= maxSeconds) return undefined;
  return `the video is ${seconds} s long, and this network accepts at most ${maxSeconds} s`;
}

/** Returns the reason why `video` cannot be sent unconverted, or undefined. Missing metadata is not a violation. */
export function findVideoLimitViolation(video: VideoMetadata, limits: VideoLimits): string | undefined {
  const { size = 0, mimeType } = video;
  const { maxBytes, mimeTypes } = limits;
  if (size > maxBytes)
    return `the video is ${formatMegabytes(size)}, and this network accepts at most ${formatMegabytes(maxBytes)}`;
  if (mimeType && !mimeTypes.includes(mimeType.toLowerCase())) return `this network does not accept ${mimeType}`;
  return findDurationViolation(video, limits);
}

/** Whether the network accepts the video stream's codec, dimensions, frame rate and minimum duration. */
export function isVideoStreamAccepted(video: VideoProperties, limits: VideoLimits): boolean {
  const { width, height, frameRate, durationSeconds = Infinity } = video;
  const [shortSide, longSide] = [Math.min(width, height), Math.max(width, height)];
  return (
    (video.isStandardVideo || !limits.requiresStandardCodecs) &&
    width * height <= (limits.maxPixels ?? Infinity) &&
    longSide <= (limits.maxLongSide ?? Infinity) &&
    shortSide <= (limits.maxShortSide ?? Infinity) &&
    shortSide >= (limits.minSide ?? 0) &&
    longSide / shortSide <= (limits.maxAspectRatio ?? Infinity) &&
    frameRate <= (limits.maxFrameRate ?? Infinity) &&
    durationSeconds >= (limits.minSeconds ?? 0)
  );
}

export const areStreamsAccepted = (video: VideoProperties, limits: VideoLimits): boolean =>
  isVideoStreamAccepted(video, limits) && (video.isStandardAudio || !limits.requiresStandardCodecs);
