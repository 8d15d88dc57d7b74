import type { FileContent } from '@tgmirror/base';
import type { Metadata } from 'sharp';
import type { ImageLimits, MediaFile } from '../types.ts';
import { arrangeInColumns, getArrangedDimensions, getColumnCount } from './columns.ts';
import { canKeepAlpha, getMaxOutputPixels, isAnimated, MAX_INPUT_PIXELS, openImage } from './decode.ts';

interface Encoding {
  format: 'jpeg' | 'png' | 'webp' | 'gif';
  animated?: boolean;
  quality?: number;
}

/** JPEG's limit is the lowest but for WebP's. */
const MAX_SIDE = 65_500;
const MAX_WEBP_SIDE = 16_383;
/** The WebP and GIF encoders hold several copies of a frame, and so does an arrangement in columns. */
const MAX_BUFFERED_PIXELS = { frame: 2048 ** 2, columns: 10_000_000 };
const LOSSY_QUALITY = 85;
/** Text stays more legible at a lower quality than at a lower resolution. */
const TALL_IMAGE_QUALITY = 50;
const MAX_RESIZE_COUNT = 8;

/**
 * Tests each encoding at full size in order of preference, then downscales with the last one until the file fits. The
 * output has no metadata, which is sharp's default.
 */
export async function recompressImage(
  content: FileContent,
  metadata: Metadata,
  limits: ImageLimits,
  signal?: AbortSignal,
): Promise<MediaFile | undefined> {
  const columnCount = isAnimated(metadata) ? 1 : getColumnCount(metadata.autoOrient, limits);
  const source = getArrangedDimensions(metadata.autoOrient, columnCount);
  const encodings = await selectEncodings(content, metadata, limits, columnCount);
  const maxPixels = Math.min(limits.maxPixels ?? Infinity, getMaxOutputPixels(content, metadata));
  for (const encoding of encodings) {
    const { format, animated, quality } = encoding;
    const isLast = encoding === encodings.at(-1);
    let scale = getMaxScale(source, encoding, { ...limits, maxPixels }, columnCount);
    for (let resizeCount = 0; resizeCount <= (isLast ? MAX_RESIZE_COUNT : 0); resizeCount++) {
      signal?.throwIfAborted();
      const scaleLength = (length: number): number => Math.max(1, Math.floor(length * scale));
      const dimensions = { width: scaleLength(source.width), height: scaleLength(source.height) };
      const input = await openImage(content, animated);
      const image =
        columnCount > 1
          ? await arrangeInColumns(input, columnCount, dimensions)
          : input.resize({ ...dimensions, fit: 'fill' });
      if (format === 'jpeg' || !canKeepAlpha(content, metadata)) image.flatten({ background: 'white' });
      const bytes = await image.toFormat(format, { quality }).toBuffer();
      if (bytes.length <= limits.maxBytes)
        return { kind: 'image', bytes, mimeType: `image/${format}`, ...dimensions, ...(animated && { animated }) };
      scale *= 0.95 * Math.sqrt(limits.maxBytes / bytes.length);
    }
  }
  return undefined;
}

function getMaxScale(
  { width, height }: Metadata['autoOrient'],
  { format }: Encoding,
  limits: ImageLimits & { maxPixels: number },
  columnCount: number,
): number {
  const maxPixels = Math.min(
    limits.maxPixels,
    columnCount > 1 ? MAX_BUFFERED_PIXELS.columns : Infinity,
    format === 'webp' || format === 'gif' ? MAX_BUFFERED_PIXELS.frame : Infinity,
    (format === 'gif' && limits.maxGifPixels) || Infinity,
  );
  const maxSide = Math.min(limits.maxSide ?? Infinity, format === 'webp' ? MAX_WEBP_SIDE : MAX_SIDE);
  const gif = format === 'gif' ? limits.animatedGif : undefined;
  const gifScale = gif ? Math.min(gif.maxWidth / width, gif.maxHeight / height) : 1;
  return Math.min(1, gifScale, Math.sqrt(maxPixels / (width * height)), maxSide / Math.max(width, height));
}

async function selectEncodings(
  content: FileContent,
  metadata: Metadata,
  limits: ImageLimits,
  columnCount: number,
): Promise<Encoding[]> {
  const { width, height } = metadata.autoOrient;
  const { pages = 1 } = metadata;
  const filterAccepted = (...formats: Encoding['format'][]): Encoding[] =>
    formats
      .filter((format) => limits.mimeTypes.includes(`image/${format}`))
      .map((format) => ({ format, quality: format === 'jpeg' || format === 'webp' ? LOSSY_QUALITY : undefined }));
  const keepsAnimation =
    isAnimated(metadata) &&
    width * height * pages <= MAX_INPUT_PIXELS &&
    pages <= (limits.animatedGif?.maxFrames ?? Infinity);
  const animated = keepsAnimation ? filterAccepted('gif', 'webp').map((each) => ({ ...each, animated: true })) : [];
  const lossless = metadata.format === 'png' ? filterAccepted('png') : [];
  const isTall = height >= 3 * width;
  const keepsTransparency =
    canKeepAlpha(content, metadata) && columnCount === 1 && !isTall && (await hasTransparency(content));
  const compact = (
    keepsTransparency ? filterAccepted('webp', 'png', 'jpeg') : filterAccepted('jpeg', 'webp', 'png')
  ).slice(0, 1);
  const coarse = compact
    .filter(({ quality }) => isTall && quality)
    .map((each) => ({ ...each, quality: TALL_IMAGE_QUALITY }));
  return [...animated, ...lossless, ...compact, ...coarse];
}

/** Samples a downscaled copy, because sharp's `stats` holds the whole image in memory. */
async function hasTransparency(content: FileContent): Promise<boolean> {
  const image = (await openImage(content)).resize(1024, 1024, { fit: 'inside', withoutEnlargement: true });
  return (await image.extractChannel('alpha').raw().toBuffer()).some((alpha) => alpha < 0xfe);
}
