import { SECOND } from '@tgmirror/base';
import { runSubprocess } from '../subprocess.ts';

/** Larger frames would need more memory than a 1 GB host has left. */
export const MAX_VIDEO_INPUT_PIXELS = 4096 ** 2;

/** Returns the arguments that read `path`. No listed demuxer follows a reference to another file or a URL. */
export const createInputArgs = (path: string): string[] => [
  ...['-loglevel', 'fatal', '-protocol_whitelist', 'file', '-format_whitelist', 'mov,matroska,gif,avi,mpegts,flv,ogg'],
  ...['-threads', '1', '-max_pixels', String(MAX_VIDEO_INPUT_PIXELS), '-i', `file:${path}`],
];

export type FfmpegStatus = { kind: 'available'; version: string } | { kind: 'missing'; component: string };

/** Checks that ffmpeg and ffprobe run, and that ffmpeg has the H.264 encoder. */
export async function getFfmpegStatus(): Promise<FfmpegStatus> {
  const limits = { timeoutMs: 30 * SECOND };
  const [ffmpeg, ffprobe] = await Promise.all([
    runSubprocess('ffmpeg', ['-version'], limits),
    runSubprocess('ffprobe', ['-version'], limits),
  ]);
  if (ffmpeg.kind !== 'succeeded') return { kind: 'missing', component: 'ffmpeg' };
  if (ffprobe.kind !== 'succeeded') return { kind: 'missing', component: 'ffprobe' };
  if (!ffmpeg.stdout.includes('--enable-libx264')) return { kind: 'missing', component: "ffmpeg's libx264 encoder" };
  return { kind: 'available', version: /version (\S+)/.exec(ffmpeg.stdout)?.[1] ?? 'unknown' };
}
