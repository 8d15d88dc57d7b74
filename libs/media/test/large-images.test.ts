import { crc32 } from 'node:zlib';
import { createTemporaryFiles } from '@tgmirror/base/testing';
import sharp from 'sharp';
import { expect, it, onTestFinished, vi } from 'vitest';
import { halveInterlacedPng } from '../src/image/interlaced-png.ts';
import { createThumbnail } from '../src/index.ts';
import { createHeic, createNoiseImage, createSolidImage, fitBytes, LOCATION, toUint } from './support.ts';

/** Each function changes a header's dimensions to 16,000 × 16,000. Decoding the result would fail as "damaged". */
const HEADER_EDITS = {
  jpeg: (bytes) => toUint(2, 16_000, 16_000).copy(bytes, bytes.indexOf('ffc2', 0, 'hex') + 5),
  webp: (bytes) => toUint(2, 16_000, 16_000).swap16().copy(bytes, 26),
  gif: (bytes) =>
    toUint(2, 16_000, 16_000)
      .swap16()
      .copy(bytes, bytes.indexOf('2c00000000', 0, 'hex') + 5),
};

it.each(Object.keys(HEADER_EDITS))('a %s that would be decoded whole is rejected by its header', async (format) => {
  const bytes = await createSolidImage(40, 30).toFormat(format, { progressive: true }).toBuffer();
  HEADER_EDITS[format](bytes);
  await expect(fitBytes(bytes, 'image')).rejects.toThrow('the image is too large to process (16000 × 16000 pixels');
  expect(await createThumbnail({ bytes }, 320)).toBeUndefined();
});

it.each([
  [16_000, 'the image cannot be read'],
  [20_000, 'the image is too large to process (20000 × 20000 pixels, interlaced)'],
])('an interlaced PNG whose header claims sides of %i pixels is rejected', async (side, reason) => {
  const bytes = await createSolidImage(40, 30).png({ progressive: true }).toBuffer();
  toUint(4, side, side).copy(bytes, 16);
  bytes.writeUInt32BE(crc32(bytes.subarray(12, 29)), 29);
  await expect(fitBytes(bytes, 'image', { maxSide: 500 })).rejects.toThrow(reason);
});

it.each([
  ['RGB', 403, 301, (image) => image.png({ progressive: true })],
  ['16-bit RGBA', 3, 9, (image) => image.ensureAlpha(0.5).toColourspace('rgb16').png({ progressive: true })],
  ['a palette', 37, 22, (image) => image.png({ progressive: true, colours: 4 })],
])('halving an interlaced PNG with %s keeps every second pixel', async (_, width, height, encode) => {
  const bytes = await encode(createNoiseImage(width, height)).toBuffer();
  const { file } = await halveInterlacedPng({ bytes }, createTemporaryFiles());
  const { data, info } = await sharp(bytes).raw().toBuffer({ resolveWithObject: true });
  const isSampled = (pixel) => (pixel % width) % 2 === 1 && Math.floor(pixel / width) % 2 === 0;
  const expected = data.filter((_, index) => isSampled(Math.floor(index / info.channels)));
  expect((await sharp(file.path).raw().toBuffer()).equals(expected)).toBe(true);
});

it.each([
  ['transparent', 16_000, 1500, false],
  ['interlaced', 6000, 5000, true],
])('a %s PNG that does not fit in memory as it is, is converted', async (_, width, height, progressive) => {
  const create = { width, height, channels: 4, background: '#36c8' };
  const bytes = await sharp({ create }).png({ progressive, compressionLevel: 1 }).toBuffer();
  const file = await fitBytes(bytes, 'image', { maxSide: 500 });
  expect(await sharp(file.bytes).metadata()).toMatchObject({ width: 500, hasAlpha: progressive });
});

it('a conversion that times out is not reported as a damaged image', async () => {
  const bytes = await createSolidImage(40, 30).png().toBuffer();
  const toBuffer = vi.spyOn(sharp.prototype, 'toBuffer').mockRejectedValue(new Error('timeout: 42% complete'));
  onTestFinished(() => toBuffer.mockRestore());
  await expect(fitBytes(bytes, 'image', { maxSide: 20 })).rejects.toThrow('converting the image took too long');
});

it('a tall image keeps its width when it is compressed', async () => {
  const bytes = await createNoiseImage(200, 6000).png().toBuffer();
  expect(await fitBytes(bytes, 'image', { maxBytes: 600_000 })).toMatchObject({ width: 200, height: 6000 });
});

it("a tall image is arranged in columns, in order, if the network's side limit would make it illegible", async () => {
  const levels = [0, 60, 200, 255];
  const pixels = Buffer.concat(levels.map((level) => Buffer.alloc(100 * 500, level)));
  const tall = await sharp(pixels, { raw: { width: 100, height: 2000, channels: 1 } })
    .png()
    .toBuffer();
  const file = await fitBytes(tall, 'image', { maxSide: 500 });
  const firstRow = await sharp(file.bytes).greyscale().raw().toBuffer();

  expect(file).toMatchObject({ width: 412, height: 500 });
  expect([50, 154, 258, 362].map((x) => firstRow[x])).toEqual(levels);
});

it('a tiled HEIC becomes an upright JPEG with its colour profile', async () => {
  const { icc: profile } = await sharp(await createSolidImage(8, 8).withIccProfile('p3').jpeg().toBuffer()).metadata();
  const heic = await createHeic({ profile });
  const { bytes, mimeType } = await fitBytes(heic, 'image');

  expect(mimeType).toBe('image/jpeg');
  expect(await sharp(bytes).metadata()).toMatchObject({ format: 'jpeg', width: 128, height: 192, icc: profile });
  expect((await sharp(bytes).stats()).channels[0].stdev).toBeGreaterThan(50);
  expect(bytes.includes(LOCATION)).toBe(false);
  await expect(fitBytes(heic.fill(0, 40, 400), 'image')).rejects.toThrow('damaged');
});
