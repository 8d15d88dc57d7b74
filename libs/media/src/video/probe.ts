import { SECOND } from '@tgmirror/base';
import { acquireLimit } from '../process-limits.ts';
import { runSubprocess } from '../subprocess.ts';
import { createInputArgs } from './ffmpeg.ts';

export interface VideoProperties {
  /** The displayed width, after rotation and the pixel aspect ratio. */
  width: number;
  height: number;
  /** Undefined for a stream whose container does not state it. */
  durationSeconds?: number;
  frameRate: number;
  /** Progressive 8-bit 4:2:0 H.264 with square pixels. */
  isStandardVideo: boolean;
  /** Absent, or AAC-LC with at most two channels. */
  isStandardAudio: boolean;
  hasAudio: boolean;
}

export type ProbeResult = { kind: 'probed'; video: VideoProperties } | { kind: 'missing' | 'timed-out' | 'failed' };

interface Stream {
  codec_type?: string;
  codec_name?: string;
  profile?: string;
  width?: number;
  height?: number;
  pix_fmt?: string;
  field_order?: string;
  sample_aspect_ratio?: string;
  avg_frame_rate?: string;
  r_frame_rate?: string;
  channels?: number;
  disposition?: { attached_pic?: number };
  side_data_list?: { rotation?: number }[];
}

const ENTRIES = [
  'format=duration',
  'stream=codec_type,codec_name,profile,width,height,pix_fmt,field_order,sample_aspect_ratio,avg_frame_rate,r_frame_rate,channels',
  'stream_disposition=attached_pic',
  'stream_side_data=rotation',
].join(':');

const DEFAULT_FRAME_RATE = 30;

/** Reads the properties of the first video stream and the first audio stream with ffprobe. */
export async function probeVideo(path: string, signal: AbortSignal): Promise<ProbeResult> {
  using _slot = await acquireLimit('probe', 1, signal);
  const args = [...createInputArgs(path), '-show_entries', ENTRIES, '-of', 'json'];
  const result = await runSubprocess('ffprobe', args, { timeoutMs: 30 * SECOND, signal });
  if (result.kind !== 'succeeded') return result;
  const { streams = [], format }: { streams?: Stream[]; format?: { duration?: string } } = JSON.parse(result.stdout);
  const video = streams.find((stream) => stream.codec_type === 'video' && !stream.disposition?.attached_pic);
  const audio = streams.find((stream) => stream.codec_type === 'audio');
  if (!video?.width || !video.height) return { kind: 'failed' };

  const pixelAspectRatio = parseRatio(video.sample_aspect_ratio) ?? 1;
  const [width, height] = [Math.max(1, Math.round(video.width * pixelAspectRatio)), video.height];
  const isRotated = video.side_data_list?.some(({ rotation = 0 }) => Math.abs(rotation) % 180 === 90);
  const isProgressive = ['progressive', 'unknown'].includes(video.field_order ?? 'unknown');
  const isStandardPixelFormat = /^yuvj?420p$/.test(video.pix_fmt ?? '') && pixelAspectRatio === 1;
  return {
    kind: 'probed',
    video: {
      ...(isRotated ? { width: height, height: width } : { width, height }),
      durationSeconds: Number(format?.duration) || undefined,
      frameRate: parseRatio(video.avg_frame_rate) ?? parseRatio(video.r_frame_rate) ?? DEFAULT_FRAME_RATE,
      isStandardVideo: video.codec_name === 'h264' && isStandardPixelFormat && isProgressive,
      isStandardAudio: !audio || (audio.codec_name === 'aac' && audio.profile === 'LC' && (audio.channels ?? 0) <= 2),
      hasAudio: audio !== undefined,
    },
  };
}

/** Parses `30000/1001` or `4:3`. Returns undefined unless the ratio is positive. */
function parseRatio(text = ''): number | undefined {
  const [numerator = 0, denominator = 0] = text.split(/[/:]/).map(Number);
  return numerator > 0 && denominator > 0 ? numerator / denominator : undefined;
}
