import { type FileContent, getContentSize } from '@tgmirror/base';
import type { Metadata } from 'sharp';
import { computeOnce, type FitOptions } from './conversion-cache.ts';
import { fitDocument } from './document.ts';
import { canDecode, isAnimated, MAX_INPUT_PIXELS, readMetadata } from './image/decode.ts';
import { fitImage, isImageAccepted, rejectOversizedImage, UNREADABLE_IMAGE } from './image/fit-image.ts';
import { convertHeic, MAX_HEIC_PIXELS } from './image/heic.ts';
import { halveInterlacedPng } from './image/interlaced-png.ts';
import type { AttachmentKind, FitResult, MediaLimits } from './types.ts';
import { convertGifToVideo, fitVideo } from './video/fit-video.ts';
import { formatMegabytes } from './video/limits.ts';

/** Parsing the header of a GIF or WebP reads the whole file. */
const MAX_IMAGE_FILE_BYTES = 100_000_000;

export interface FitMediaOptions extends FitOptions {
  /** Whether an animated GIF may become a video, which must be its post's only attachment. */
  allowsVideo?: boolean;
}

/** Makes a file satisfy `limits`, and removes its location. It converts only if necessary, and never changes `content`. */
export async function fitMedia(
  content: FileContent,
  kind: AttachmentKind,
  limits: MediaLimits,
  options: FitMediaOptions,
): Promise<FitResult> {
  const size = getContentSize(content);
  if (size === 0) return { kind: 'unusable', reason: 'the file is empty' };
  if (kind === 'document') return fitDocument(content, limits, options.file?.mimeType);
  if (kind === 'video') return fitVideo(content, limits.video, options);
  if (size > MAX_IMAGE_FILE_BYTES)
    return { kind: 'unusable', reason: `the image is too large to process (${formatMegabytes(size)})` };

  const metadata = await readMetadata(content);
  if (!metadata) return UNREADABLE_IMAGE;
  if (metadata.compression === 'hevc') {
    if (metadata.width * metadata.height > MAX_HEIC_PIXELS) return rejectOversizedImage(metadata);
    const { file: jpeg } = await computeOnce('heic', options, (temporaryFiles) => convertHeic(content, temporaryFiles));
    return jpeg ? fitMedia(jpeg, kind, limits, options) : UNREADABLE_IMAGE;
  }
  if (needsHalving(content, metadata, limits)) {
    const { file: png } = await computeOnce('halve', options, (scope) => halveInterlacedPng(content, scope));
    return png ? fitMedia(png, kind, limits, options) : UNREADABLE_IMAGE;
  }
  const isAnimatedGif = metadata.format === 'gif' && isAnimated(metadata);
  const needsVideo = options.allowsVideo && isAnimatedGif && !isImageAccepted(content, metadata, limits.image);
  const video = needsVideo && (await convertGifToVideo(content, limits.video, options));
  return video || fitImage(content, metadata, limits.image, options.temporaryFiles.signal);
}

function needsHalving(content: FileContent, metadata: Metadata, limits: MediaLimits): boolean {
  const { format, isProgressive, width, height } = metadata;
  if (format !== 'png' || !isProgressive || width * height > MAX_INPUT_PIXELS) return false;
  return !canDecode(content, metadata) && !isImageAccepted(content, metadata, limits.image);
}
