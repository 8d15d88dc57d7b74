import { open, readFile, writeFile } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import { readContent } from '@tgmirror/base';
import { createTemporaryFiles } from '@tgmirror/base/testing';
import * as fc from 'fast-check';
import sharp from 'sharp';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { removeImageLocation } from '../src/location/image-location.ts';
import { removeVideoLocation } from '../src/location/video-location.ts';
import { createBox, createClip, createNoiseImage, fitBytes, inspectClip, LOCATION, toUint } from './support.ts';

const XMP = `<x:xmpmeta xmlns:x="adobe:ns:meta/"><exif:GPSLatitude>${LOCATION}</exif:GPSLatitude></x:xmpmeta>`;
const XMP_UUID = Buffer.from('be7acfcb97a942e89c71999491e3afac', 'hex');
const TAG = `-metadata location=${LOCATION}`;
const APPLE_TAG = `-movflags use_metadata_tags -metadata com.apple.quicktime.location.ISO6709=${LOCATION}`;

async function createClipWithTrack(extension: string, args: string) {
  const path = createTemporaryFiles().createPath('.srt');
  const cues = [0, 3, 6].map((time) => `${time + 1}\n00:00:00,${time}00 --> 00:00:00,${time + 3}00\nGPS ${LOCATION}\n`);
  await writeFile(path, cues.join('\n'));
  return createClip({ extension, args: `-i ${path} -f lavfi -i sine -map 0 -map 1 -map 2 ${args}` });
}

const appendToClip = async (trailer: Buffer) => Buffer.concat([await createClip(), trailer]);

async function fitWithoutFfmpeg(bytes: Buffer) {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('PATH', '/nonexistent');
  return fitBytes(bytes, 'video').finally(() => vi.unstubAllEnvs());
}

describe('a video', () => {
  it.each([
    ['udta ©xyz', () => createClip({ extension: '.mov', args: TAG })],
    ['3GPP loci', () => createClip({ args: `${TAG} -movflags faststart` }), 'loci'],
    ['Apple keys', () => createClip({ extension: '.mov', args: APPLE_TAG })],
    ['an XMP box', () => appendToClip(createBox('uuid', XMP_UUID, XMP))],
    ['a free box', () => appendToClip(createBox('free', LOCATION))],
    ['a trailer', () => appendToClip(Buffer.from(LOCATION))],
    ['a timed track', () => createClipWithTrack('.mp4', '-c:s mov_text')],
    ['track fragments', () => createClipWithTrack('.mp4', '-c:s mov_text -g 4 -movflags frag_keyframe+empty_moov')],
    ['WebM tags', () => createClip({ extension: '.webm', args: `-c:v libvpx ${TAG}` })],
    ['a WebM track', () => createClipWithTrack('.webm', '-c:v libvpx -c:s webvtt')],
  ])('loses the location in %s without ffmpeg, and still plays', async (_form, create, marker = LOCATION) => {
    const original = await create();
    expect(original.includes(marker)).toBe(true);
    const { bytes } = await fitWithoutFfmpeg(original);
    const clip = await inspectClip(bytes);

    expect(bytes.includes(marker)).toBe(false);
    expect(bytes).toHaveLength(original.length);
    expect(JSON.stringify(clip)).not.toMatch(/48\.858|subtitle/);
    expect(clip.video.nb_read_frames).toBe('10');
    expect(clip.audio?.nb_read_frames).toBe((await inspectClip(original)).audio?.nb_read_frames);
  });

  it.each(['.mp4', '.mov', '.webm'])('is sent byte for byte if it is a %s without a location', async (extension) => {
    const original = await createClip({ extension });
    expect((await fitBytes(original, 'video')).bytes.equals(original)).toBe(true);
  });

  it('is not sent without ffmpeg if its container is unknown', async () => {
    await expect(fitWithoutFfmpeg(await createClip({ extension: '.avi' }))).rejects.toThrow(
      'the video is not a valid MP4, MOV or WebM file; install ffmpeg to convert it',
    );
  });

  it('is patched in a copy, at any offset, and the original is unchanged', async () => {
    const temporaryFiles = createTemporaryFiles();
    const path = temporaryFiles.createPath();
    const clip = await createClip({ args: TAG });
    const padding = Buffer.concat([toUint(4, 1), Buffer.from('mdat'), toUint(8, 2 ** 23)]);
    const [xmpStart, xmp] = [clip.length + 2 ** 23, createBox('uuid', XMP_UUID, XMP)];
    await writeFile(path, Buffer.concat([clip, padding]));
    await using handle = await open(path, 'r+');
    await handle.write(xmp, { position: xmpStart });
    const original = await readFile(path);
    const output = await removeVideoLocation({ path, size: original.length }, 'video/mp4', temporaryFiles);

    expect((await readContent(output, 0, original.length)).toString('latin1')).not.toMatch(/loci|GPS/);
    expect((await readFile(path)).equals(original)).toBe(true);
  });
});

describe('an image', () => {
  const gps = { IFD3: { GPSLatitudeRef: 'N', GPSMapDatum: LOCATION } };
  const decode = (bytes: Buffer) => sharp(bytes, { animated: true }).raw().toBuffer();

  it.each(['jpeg', 'png', 'webp', 'gif', 'avif', 'tiff'])('loses its EXIF, XMP and trailer as %s', async (format) => {
    const image = await createNoiseImage(40, 30).withExif(gps).withXmp(XMP).toFormat(format).toBuffer();
    const { bytes, mimeType } = await fitBytes(Buffer.concat([image, createBox('free', LOCATION)]), 'image');

    expect(bytes.includes(LOCATION)).toBe(false);
    const { exif, xmp } = await sharp(bytes).metadata();
    expect([exif, xmp]).toEqual([undefined, undefined]);
    if (mimeType === `image/${format}`) expect((await decode(bytes)).equals(await decode(image))).toBe(true);
  });

  it("loses a motion photo's video, and keeps its own bytes", async () => {
    const photo = await createNoiseImage(200, 100).withIccProfile('p3').jpeg({ progressive: true }).toBuffer();
    const motionPhoto = Buffer.concat([photo, await createClip({ args: TAG })]);
    expect((await fitBytes(motionPhoto, 'image')).bytes.equals(photo)).toBe(true);
  });

  it("loses a GIF's extension, and a PNG's chunk after the pixels", async () => {
    const gif = await createNoiseImage(20, 20, { frames: 3 }).gif().toBuffer();
    const extension = Buffer.from(`!\xff\x0bXMP DataXMP\x12${LOCATION}\0;`, 'latin1');
    expect((await fitBytes(Buffer.concat([gif.subarray(0, -1), extension]), 'image')).bytes).toEqual(gif);

    const png = await createNoiseImage(20, 20).png().toBuffer();
    const text = Buffer.from(`tEXtPlace\0${LOCATION}`);
    const chunks = [png.subarray(0, -12), toUint(4, text.length - 4), text, toUint(4, crc32(text)), png.subarray(-12)];
    expect((await fitBytes(Buffer.concat(chunks), 'image')).bytes).toEqual(png);
  });
});

it('no corruption makes a parser throw', async () => {
  const temporaryFiles = createTemporaryFiles();
  const samples = [
    ['video/mp4', await createClipWithTrack('.mp4', '-c:s mov_text')],
    ['video/webm', await createClipWithTrack('.webm', '-c:v libvpx -c:s webvtt')],
  ];
  for (const format of ['jpeg', 'png', 'webp', 'gif'])
    samples.push([format, await createNoiseImage(8, 8).toFormat(format).toBuffer()]);
  const edits = fc.array(fc.tuple(fc.integer({ min: -2500, max: 600 }), fc.nat(255)), { minLength: 10, maxLength: 30 });
  const property = fc.asyncProperty(fc.constantFrom(...samples), edits, async ([type, original], changes) => {
    const bytes = Buffer.from(original);
    for (const [offset, value] of changes) bytes[(offset + 2500 * bytes.length) % bytes.length] = value;
    const output = type.startsWith('video/')
      ? await removeVideoLocation({ bytes }, type, temporaryFiles)
      : removeImageLocation(bytes, type);
    expect(output?.size ?? output?.length ?? 0).toBeLessThanOrEqual(bytes.length);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
