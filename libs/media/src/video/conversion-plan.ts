import type { VideoLimits } from '../types.ts';
import { isVideoStreamAccepted } from './limits.ts';
import type { VideoProperties } from './probe.ts';

export interface ConversionPlan {
  /** ffmpeg's output options for the streams. */
  args: string[];
  width: number;
  height: number;
}

/** x264's memory and time grow with the frame size. */
const MAX_OUTPUT_PIXELS = 1920 * 1080;
const MAX_OUTPUT_SIDE = 4096;
const MAX_OUTPUT_FRAME_RATE = 60;
const MAX_VIDEO_BIT_RATE = 8_000_000;
const MIN_VIDEO_BIT_RATE = 40_000;
const MAX_AUDIO_BIT_RATE = 128_000;
const MIN_AUDIO_BIT_RATE = 24_000;
/** Below this density, a smaller frame looks better. */
const MIN_BITS_PER_PIXEL = 0.03;

const roundDownToEven = (length: number): number => Math.max(2, 2 * Math.floor(length / 2 + 1e-6));
const roundUpToEven = (length: number): number => 2 * Math.ceil(length / 2);

/** Returns the plan that copies the video stream, or undefined if the network would reject that stream. */
export function planRemux(video: VideoProperties, limits: VideoLimits): ConversionPlan | undefined {
  if (!video.isStandardVideo || !isVideoStreamAccepted(video, limits)) return undefined;
  const audioArgs = video.isStandardAudio ? ['-c:a', 'copy'] : createAudioArgs(MAX_AUDIO_BIT_RATE);
  return { args: ['-c:v', 'copy', ...audioArgs], width: video.width, height: video.height };
}

/** Returns the plan that encodes H.264 and AAC-LC in `targetBytes`, or undefined if that would be unwatchable. */
export function planTranscode(
  video: VideoProperties,
  limits: VideoLimits,
  targetBytes: number,
): ConversionPlan | undefined {
  const { minSeconds = 0, maxFrameRate = Infinity } = limits;
  const { durationSeconds = 1, hasAudio } = video;
  const totalBitRate = (8 * targetBytes) / Math.max(durationSeconds, minSeconds);
  const audioBitRate = hasAudio ? Math.max(MIN_AUDIO_BIT_RATE, Math.min(MAX_AUDIO_BIT_RATE, totalBitRate / 5)) : 0;
  const bitRate = Math.floor(Math.min(MAX_VIDEO_BIT_RATE, totalBitRate - audioBitRate));
  if (bitRate < MIN_VIDEO_BIT_RATE) return undefined;

  const frameRate = Math.min(video.frameRate, maxFrameRate, MAX_OUTPUT_FRAME_RATE);
  const maxPixels = Math.min(limits.maxPixels ?? Infinity, MAX_OUTPUT_PIXELS, bitRate / frameRate / MIN_BITS_PER_PIXEL);
  const { picture, frame } = computeDimensions(video, { ...limits, maxPixels });
  const filters = [
    // A short clip holds its last frame. A GIF's delays vary, so the constant rate is no lower than 25.
    `fps=${Math.min(Math.max(frameRate, 25), maxFrameRate).toFixed(3)}`,
    ...(durationSeconds < minSeconds + 0.1 ? [`tpad=stop_mode=clone:stop_duration=${minSeconds + 0.1}`] : []),
    `scale=${picture.width}:${picture.height}`,
    'setsar=1',
    'format=yuv420p',
    `pad=${frame.width}:${frame.height}:(ow-iw)/2:(oh-ih)/2`,
  ];
  // The output can exceed the rate by the size of the rate control's buffer.
  const bufferBits = Math.floor(bitRate * Math.min(2, Math.max(durationSeconds / 10, 0.1)));
  const args = [
    ...['-vf', filters.join(), '-c:v', 'libx264', '-preset', 'veryfast', '-crf', '22'],
    ...['-maxrate', String(bitRate), '-bufsize', String(bufferBits)],
    ...(hasAudio ? createAudioArgs(audioBitRate) : []),
  ];
  return { args, ...frame };
}

function createAudioArgs(bitRate: number): string[] {
  return ['-c:a', 'aac', '-ac', '2', '-ar', '48000', '-b:a', String(Math.floor(bitRate))];
}

/** The picture keeps its aspect ratio, and is never cropped. The frame adds the borders that `limits` require. */
function computeDimensions(
  { width, height }: VideoProperties,
  limits: VideoLimits & { maxPixels: number },
): Record<'picture' | 'frame', { width: number; height: number }> {
  const { maxAspectRatio = Infinity, maxLongSide = MAX_OUTPUT_SIDE, maxShortSide = Infinity, minSide = 0 } = limits;
  const longSide = Math.max(width, height);
  const shortSide = Math.max(Math.min(width, height), longSide / maxAspectRatio);
  const pixelScale = Math.sqrt(limits.maxPixels / (longSide * shortSide));
  const scale = Math.min(1, pixelScale, maxLongSide / longSide, maxShortSide / shortSide);
  const picture = { width: roundDownToEven(width * scale), height: roundDownToEven(height * scale) };
  const minFrameSide = roundUpToEven(Math.max(minSide, Math.max(picture.width, picture.height) / maxAspectRatio));
  const frame = { width: Math.max(picture.width, minFrameSide), height: Math.max(picture.height, minFrameSide) };
  return { picture, frame };
}
