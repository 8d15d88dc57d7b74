// Usage: node heic-decoder INPUT OUTPUT. Converts a HEIC file's primary image to a JPEG without metadata.
// It is a separate process because WebAssembly blocks the event loop, and never returns memory.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { MainModule } from 'libheif-js/libheif-wasm/libheif.js';
import sharp from 'sharp';

interface DecodedImage {
  channels: [{ data: Uint8Array; width: number; height: number; stride: number }];
}

const CHANNEL_COUNT = 3;
const MAX_PROFILE_BYTES = 65_000;

/** Returns the JPEG segment for an ICC profile. sharp can convert to a profile, but not attach one. */
function createProfileSegment(profile: Buffer): Buffer {
  const segment = Buffer.concat([Buffer.from('\xff\xe2\0\0ICC_PROFILE\0\x01\x01', 'latin1'), profile]);
  segment.writeUInt16BE(segment.length - 2, 2);
  return segment;
}

const [inputPath = '', outputPath = ''] = process.argv.slice(2);
const libheif: MainModule = createRequire(import.meta.url)('libheif-js/wasm-bundle');
const context = libheif.heif_context_alloc();
if (!context) throw new Error('libheif could not allocate a context');
libheif.heif_context_read_from_memory(context, readFileSync(inputPath));
const decoded: DecodedImage = await libheif.heif_js_decode_image2(
  libheif.heif_js_context_get_primary_image_handle(context),
  libheif.heif_colorspace.heif_colorspace_RGB,
  libheif.heif_chroma.heif_chroma_interleaved_RGB,
);
const [{ data, width, height, stride }] = decoded.channels;
// Removes the rows' padding in place, because a copy would double the memory.
const rowLength = width * CHANNEL_COUNT;
for (let row = 1; row < height; row++) data.copyWithin(row * rowLength, row * stride, row * stride + rowLength);

const jpeg = await sharp(data.subarray(0, height * rowLength), { raw: { width, height, channels: CHANNEL_COUNT } })
  .jpeg({ quality: 90, optimiseCoding: false })
  .toBuffer();
const { icc } = await sharp(inputPath).metadata();
const profileSegments = icc && icc.length <= MAX_PROFILE_BYTES ? [createProfileSegment(icc)] : [];
writeFileSync(outputPath, Buffer.concat([jpeg.subarray(0, 2), ...profileSegments, jpeg.subarray(2)]));
