import { type FileContent, getContentSize, lazy } from '@tgmirror/base';
import type { Metadata, Sharp } from 'sharp';
import { MAX_IMAGE_BYTES } from '../process-limits.ts';
import { pinMmapThreshold } from './allocator.ts';

export const MAX_INPUT_PIXELS = 16_384 ** 2;
/** No network displays more, and it would take longer to compress. */
const MAX_OUTPUT_PIXELS = 4096 ** 2;

const MIB = 2 ** 20;
const MAX_DECODER_BYTES = 100 * MIB;
const TIMEOUT_SECONDS = 120;
/** The rows that libvips buffers while it downscales an image that it decodes sequentially. */
const BUFFERED_ROW_COUNT = 1500;
/** Decoded frames and their copies, for the formats whose decoder holds whole frames. */
const BYTES_PER_PIXEL: Partial<Record<string, number>> = { gif: 12, webp: 8, heif: 12 };
const ENCODER_BYTES_PER_PIXEL = 8;

export const loadSharp = lazy(async () => {
  const { default: sharp } = await import('sharp');
  pinMmapThreshold();
  // Each image is read once, so the cache would only use memory.
  sharp.cache(false);
  // Each thread has its own buffers, so the memory estimates assume one.
  sharp.concurrency(1);
  // The input is untrusted. SVG can contain scripts and external references.
  sharp.block({ operation: ['VipsForeignLoadSvg', 'VipsForeignLoadVips'] });
  return sharp;
});

export async function openImage(content: FileContent, animated = false): Promise<Sharp> {
  const options = { animated, autoOrient: true, failOn: 'error', limitInputPixels: MAX_INPUT_PIXELS } as const;
  return (await loadSharp())(toSharpInput(content), options).timeout({ seconds: TIMEOUT_SECONDS });
}

const toSharpInput = (content: FileContent): Buffer | string => ('bytes' in content ? content.bytes : content.path);

const metadataCache = new WeakMap<object, Promise<Metadata | undefined>>();

/** Parses the header without decoding, once for the accounts that share a download. Undefined if it is no image. */
export async function readMetadata(content: FileContent): Promise<Metadata | undefined> {
  // A failure to load sharp must not be reported as an unusable image.
  const sharp = await loadSharp();
  return metadataCache.getOrInsertComputed('bytes' in content ? content.bytes : content, () =>
    Promise.try(() => sharp(toSharpInput(content), { limitInputPixels: false }).metadata()).catch(() => undefined),
  );
}

/** Estimates the memory that decoding takes. An interlaced PNG or a progressive JPEG is held whole. */
export function estimateDecoderBytes(content: FileContent, metadata: Metadata): number {
  return estimateBufferBytes(content, metadata, canKeepAlpha(content, metadata));
}

/** False for an image that must be flattened to be resized within the memory limit. */
export const canKeepAlpha = (content: FileContent, metadata: Metadata): boolean =>
  metadata.hasAlpha && estimateBufferBytes(content, metadata, true) <= MAX_DECODER_BYTES;

function estimateBufferBytes(content: FileContent, metadata: Metadata, keepsAlpha: boolean): number {
  const { format, width, height, channels, depth, isProgressive } = metadata;
  const isSequential = (format === 'jpeg' || format === 'png') && !isProgressive;
  // Premultiplying an alpha channel buffers the rows again.
  const rowCount = isSequential ? Math.min(height, BUFFERED_ROW_COUNT) * (keepsAlpha ? 2 : 1) : height;
  const bytesPerSample = depth === 'uchar' ? 1 : depth === 'ushort' ? 2 : 4;
  // A progressive JPEG is held as 16-bit coefficients, of which 4:2:0 has fewer.
  const coefficientBytes = metadata.chromaSubsampling === '4:2:0' ? 4 : 2 * channels;
  const bytesPerPixel =
    format === 'jpeg' && isProgressive ? coefficientBytes : (BYTES_PER_PIXEL[format] ?? channels * bytesPerSample);
  return width * rowCount * bytesPerPixel + (isSequential ? 0 : getContentSize(content));
}

/** The encoder gets the memory that the decoder leaves, which is enough for at least 3.6 megapixels. */
export const getMaxOutputPixels = (content: FileContent, metadata: Metadata): number =>
  Math.min(MAX_OUTPUT_PIXELS, (MAX_IMAGE_BYTES - estimateDecoderBytes(content, metadata)) / ENCODER_BYTES_PER_PIXEL);

export const estimateEncoderBytes = (content: FileContent, metadata: Metadata): number =>
  Math.min(metadata.width * metadata.height, getMaxOutputPixels(content, metadata)) * ENCODER_BYTES_PER_PIXEL;

export const canDecode = (content: FileContent, metadata: Metadata): boolean =>
  metadata.width * metadata.height <= MAX_INPUT_PIXELS && estimateDecoderBytes(content, metadata) <= MAX_DECODER_BYTES;

export const isAnimated = ({ format, pages = 1 }: Metadata): boolean =>
  pages > 1 && (format === 'gif' || format === 'webp');
