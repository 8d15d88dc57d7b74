import { type FileContent, getContentSize, getErrorMessage, pickContent, readContent } from '@tgmirror/base';
import type { Metadata } from 'sharp';
import { removeImageLocation } from '../location/image-location.ts';
import { acquireLimit } from '../process-limits.ts';
import type { FitResult, ImageLimits, MediaFile } from '../types.ts';
import { canDecode, estimateDecoderBytes, estimateEncoderBytes, isAnimated } from './decode.ts';
import { recompressImage } from './recompress.ts';

export const UNREADABLE_IMAGE: FitResult = {
  kind: 'unusable',
  reason: 'the image cannot be read, because it is damaged or in an unknown format',
};

/** For a network that states no limit. Its own decoder has one. */
const DEFAULT_MAX_PIXELS = 8192 ** 2;

export function rejectOversizedImage({ width, height, isProgressive }: Metadata): FitResult {
  const description = `${width} × ${height} pixels${isProgressive ? ', interlaced' : ''}`;
  return { kind: 'unusable', reason: `the image is too large to process (${description})` };
}

/** Returns an image within `limits` and without a location. It is decoded only if necessary, and if memory allows. */
export async function fitImage(
  content: FileContent,
  metadata: Metadata,
  limits: ImageLimits,
  signal?: AbortSignal,
): Promise<FitResult> {
  const uncompressed = isImageAccepted(content, metadata, limits) && (await removeLocation(content, metadata, signal));
  if (uncompressed) return { kind: 'fitted', file: uncompressed };
  if (!canDecode(content, metadata)) return rejectOversizedImage(metadata);
  using _memory = await acquireLimit(
    'imageMemory',
    estimateDecoderBytes(content, metadata) + estimateEncoderBytes(content, metadata),
    signal,
  );
  try {
    const file = await recompressImage(content, metadata, limits, signal);
    if (file) return { kind: 'fitted', file };
    return { kind: 'unusable', reason: "the image cannot be compressed to this network's limits" };
  } catch (error) {
    signal?.throwIfAborted();
    const isTimeout = getErrorMessage(error).includes('timeout');
    return isTimeout ? { kind: 'unusable', reason: 'converting the image took too long' } : UNREADABLE_IMAGE;
  }
}

/** Whether the network accepts the image without recompression. */
export function isImageAccepted(content: FileContent, metadata: Metadata, limits: ImageLimits): boolean {
  const { format, width, height, pages = 1, orientation = 1 } = metadata;
  const gif = format === 'gif' && pages > 1 ? limits.animatedGif : undefined;
  return (
    limits.mimeTypes.includes(`image/${format}`) &&
    orientation === 1 &&
    getContentSize(content) <= (gif ?? limits).maxBytes &&
    width * height <= ((format === 'gif' && limits.maxGifPixels) || (limits.maxPixels ?? DEFAULT_MAX_PIXELS)) &&
    Math.max(width, height) <= (limits.maxSide ?? Infinity) &&
    (!gif || (width <= gif.maxWidth && height <= gif.maxHeight && pages <= gif.maxFrames))
  );
}

/** By the original bytes, which the accounts of a post share. */
const strippedImages = new WeakMap<Buffer, Buffer | undefined>();

async function removeLocation(
  content: FileContent,
  metadata: Metadata,
  signal?: AbortSignal,
): Promise<MediaFile | undefined> {
  const { format, width, height } = metadata;
  // Content that is in memory is small, and so never waits for a large image's decoding.
  using _memory = await acquireLimit('imageMemory', 'bytes' in content ? 0 : 4 * content.size, signal);
  const original = 'bytes' in content ? content.bytes : await readContent(content, 0, content.size);
  const bytes = strippedImages.getOrInsertComputed(original, () => removeImageLocation(original, format));
  const properties = { mimeType: `image/${format}`, width, height, ...(isAnimated(metadata) && { animated: true }) };
  return bytes && { kind: 'image', ...(bytes === original ? pickContent(content) : { bytes }), ...properties };
}
