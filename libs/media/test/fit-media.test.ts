import { createTemporaryFiles } from '@tgmirror/base/testing';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { createThumbnail, fitMedia, type MediaFile, type MediaLimits } from '../src/index.ts';
import { createNoiseImage, createSolidImage } from './images.ts';

const limits: MediaLimits = {
  image: { maxBytes: 1_000_000, mimeTypes: ['image/jpeg', 'image/png', 'image/webp', 'image/gif'] },
  video: { maxBytes: 100, maxSeconds: 140, mimeTypes: ['video/mp4'] },
};

async function fitImageOrThrow(bytes: Buffer, image: Partial<MediaLimits['image']> = {}): Promise<MediaFile> {
  const result = await fitMedia(
    { bytes },
    'image',
    { ...limits, image: { ...limits.image, ...image } },
    { temporaryFiles: createTemporaryFiles() },
  );
  if (result.kind === 'unusable') throw new Error(result.reason);
  return result.file;
}

describe('an image', () => {
  it('is unchanged, including its metadata, if it is within the limits', async () => {
    const bytes = await createSolidImage(40, 30)
      .withExif({ IFD0: { Copyright: 'Harbour News' } })
      .jpeg()
      .toBuffer();
    const file = await fitImageOrThrow(bytes);
    expect(file.bytes).toBe(bytes);
    expect(file).toMatchObject({ mimeType: 'image/jpeg', width: 40, height: 30 });
  });

  it.each(['jpeg', 'png', 'webp'] as const)('has its EXIF location removed as %s', async (format) => {
    const gps = { IFD3: { GPSLatitudeRef: 'N', GPSLatitude: '51/1 30/1 0/1' } };
    const file = await fitImageOrThrow(await createSolidImage(40, 30).withExif(gps).toFormat(format).toBuffer());
    expect((await sharp(file.bytes).metadata()).exif).toBeUndefined();
  });

  it('has its XMP location removed', async () => {
    const xmp = '<x:xmpmeta xmlns:x="adobe:ns:meta/"><GPSLatitude>51,30N</GPSLatitude></x:xmpmeta>';
    const file = await fitImageOrThrow(await createSolidImage(40, 30).withXmp(xmp).jpeg().toBuffer());
    expect(file.bytes.includes('GPSLatitude')).toBe(false);
  });

  it('is rotated according to its EXIF orientation', async () => {
    const file = await fitImageOrThrow(
      await createSolidImage(40, 30).withMetadata({ orientation: 6 }).jpeg().toBuffer(),
    );
    const { width, height, orientation } = await sharp(file.bytes).metadata();
    expect(file).toMatchObject({ width: 30, height: 40 });
    expect({ width, height, orientation }).toEqual({ width: 30, height: 40, orientation: undefined });
  });

  it('is downscaled to maxBytes and keeps its aspect ratio', async () => {
    const file = await fitImageOrThrow(await createNoiseImage(600, 300).png().toBuffer(), { maxBytes: 30_000 });
    const { width, height } = await sharp(file.bytes).metadata();
    expect(file).toMatchObject({ mimeType: 'image/jpeg', width, height });
    expect(file.bytes.length).toBeLessThanOrEqual(30_000);
    expect(width / height).toBeCloseTo(2, 1);
  });

  it('is downscaled to maxPixels', async () => {
    const file = await fitImageOrThrow(await createSolidImage(400, 100).png().toBuffer(), { maxPixels: 10_000 });
    expect(file).toMatchObject({ mimeType: 'image/png', width: 200, height: 50 });
  });

  it('keeps its transparency if the network accepts a format with an alpha channel', async () => {
    const bytes = await createNoiseImage(200, 200, { channels: 4 }).png().toBuffer();
    expect((await sharp((await fitImageOrThrow(bytes, { maxBytes: 30_000 })).bytes).metadata()).hasAlpha).toBe(true);
    expect((await fitImageOrThrow(bytes, { mimeTypes: ['image/jpeg'] })).mimeType).toBe('image/jpeg');
  });

  it('stays animated if it fits, and is otherwise its first frame', async () => {
    const bytes = await createNoiseImage(60, 40, { frames: 6 }).gif().toBuffer();
    expect(await fitImageOrThrow(bytes)).toEqual({
      kind: 'image',
      bytes,
      mimeType: 'image/gif',
      width: 60,
      height: 40,
      animated: true,
    });
    const converted = await fitImageOrThrow(bytes, { mimeTypes: ['image/webp'], maxPixels: 600 });
    expect(await sharp(converted.bytes).metadata()).toMatchObject({ format: 'webp', pages: 6, width: 30, height: 20 });
    const firstFrame = await fitImageOrThrow(bytes, { maxBytes: 2500 });
    expect(firstFrame).toMatchObject({ width: 60, height: 40 });
    expect(firstFrame.animated).toBeUndefined();
  });

  it.each([
    ['', /empty/],
    ['not a picture', /cannot be read/],
    ['<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>', /cannot be read/],
  ])('is unusable when it is %j', async (text, reason) => {
    expect(
      await fitMedia({ bytes: Buffer.from(text) }, 'image', limits, { temporaryFiles: createTemporaryFiles() }),
    ).toEqual({
      kind: 'unusable',
      reason: expect.stringMatching(reason),
    });
  });

  it('is unusable if no encoding is within maxBytes', async () => {
    await expect(fitImageOrThrow(await createSolidImage(40, 30).png().toBuffer(), { maxBytes: 10 })).rejects.toThrow(
      /limits/,
    );
  });
});

it('passes an animated GIF within the GIF limits unchanged, and downscales one that exceeds them', async () => {
  const bytes = await createNoiseImage(200, 100, { frames: 4 }).gif().toBuffer();
  const animatedGif = { maxBytes: bytes.length, maxWidth: 200, maxHeight: 100, maxFrames: 4 };
  const image = { maxBytes: bytes.length - 1, mimeTypes: ['image/gif', 'image/jpeg'] };
  const isUnchanged = async (gifLimits) => {
    const fitted = await fitMedia(
      { bytes },
      'image',
      { ...limits, image: { ...image, animatedGif: gifLimits } },
      { temporaryFiles: createTemporaryFiles() },
    );
    return fitted.file.bytes.equals(bytes);
  };
  expect(await isUnchanged(animatedGif)).toBe(true);
  for (const [name, value] of Object.entries(animatedGif)) {
    expect(await isUnchanged({ ...animatedGif, [name]: value - 1 }), name).toBe(false);
  }
});

it('createThumbnail returns a JPEG for an image, and undefined for other data', async () => {
  const thumbnail = await createThumbnail({ bytes: await createSolidImage(400, 100).png().toBuffer() }, 80);
  expect(await sharp(thumbnail).metadata()).toMatchObject({ format: 'jpeg', width: 80, height: 20 });
  expect(await createThumbnail({ bytes: Buffer.from('not a picture') }, 80)).toBeUndefined();
});
