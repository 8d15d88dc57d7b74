import { getFfmpegStatus } from '@tgmirror/media';
import { createOkFinding, createWarningFinding, type Finding } from './finding.ts';

/** A missing ffmpeg is a warning, because everything that needs no conversion is still published. */
export async function checkFfmpeg(): Promise<Finding> {
  const check = 'ffmpeg';
  const status = await getFfmpegStatus();
  if (status.kind === 'available') return createOkFinding(check, `ffmpeg ${status.version} converts videos and GIFs.`);
  return createWarningFinding(
    check,
    `${status.component} is not on PATH, so a video that a network rejects is omitted, and such a GIF is not animated.`,
    'Install ffmpeg (on Debian: apt install ffmpeg), or use the container image.',
  );
}
