import { readVideoStream } from '../core/video-stream.ts';

const HIGH_PROFILE = 100;

/** Returns the first requirement in X's "Best practices" page that the video violates. The messages are not X's. */
export function findVideoError(bytes: Buffer): string | undefined {
  const video = readVideoStream(bytes);
  if (!video) return undefined;
  const { width, height, durationSeconds, h264Profile = Infinity, audioCodec = 'mp4a' } = video;
  const [shortSide, longSide] = [Math.min(width, height), Math.max(width, height)];
  if (h264Profile > HIGH_PROFILE || audioCodec !== 'mp4a') return 'Unsupported video or audio format';
  if (shortSide < 32 || shortSide > 1024 || longSide > 1280) return 'Dimensions must be between 32x32 and 1280x1024';
  if (longSide > 3 * shortSide) return 'Aspect ratio must be between 1:3 and 3:1';
  if (!video.hasSquarePixels) return 'Pixel aspect ratio must be 1:1';
  if (Math.round(video.frameRate) > 60) return 'Frame rate must be 60 FPS or less';
  if (durationSeconds < 0.5 || durationSeconds > 1200) return 'Duration must be between 0.5 seconds and 20 minutes';
  return undefined;
}
