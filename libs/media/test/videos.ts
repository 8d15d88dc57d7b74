import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

export const LOCATION = '+48.8584+002.2945/';

const run = promisify(execFile);
const createPath = (extension = '') => join(tmpdir(), `tgmirror-clip-${randomUUID()}${extension}`);

/** Encodes a test pattern. `args` are ffmpeg's further inputs and its output options, separated by spaces. */
export async function createClip({ size = '64x48', rate = 10, seconds = 1, extension = '.mp4', args = '' } = {}) {
  const path = createPath(extension);
  const isH264 = ['.mp4', '.mov', '.mkv'].includes(extension) && !args.includes('-c:v');
  const source = `testsrc=size=${size}:rate=${rate}:duration=${seconds}${extension === '.gif' ? '' : ',format=yuv420p'}`;
  const options = `${args} ${isH264 ? '-preset ultrafast' : ''} -t ${seconds}`.trim().split(/ +/);
  await run('ffmpeg', ['-loglevel', 'error', '-f', 'lavfi', '-i', source, ...options, path]);
  return readFile(path).finally(() => rm(path));
}

/** Decodes every frame with ffprobe, and throws if it reports an error. */
export async function inspectClip(bytes: Buffer) {
  const path = createPath();
  await writeFile(path, bytes);
  const args = ['-loglevel', 'error', '-count_frames', '-show_streams', '-show_format', '-of', 'json', path];
  const { stdout, stderr } = await run('ffprobe', args).finally(() => rm(path));
  if (stderr) throw new Error(stderr);
  const { streams, format } = JSON.parse(stdout);
  const findStream = (type: string) => streams.find((stream) => stream.codec_type === type);
  return { streams, format, video: findStream('video'), audio: findStream('audio') };
}

export const toUint = (byteCount: number, ...values: number[]) =>
  Buffer.from(values.map((value) => value.toString(16).padStart(2 * byteCount, '0')).join(''), 'hex');

export function createBox(type: string, ...contents: (Buffer | string)[]) {
  const payload = Buffer.concat(
    contents.map((each) => (typeof each === 'string' ? Buffer.from(each, 'latin1') : each)),
  );
  return Buffer.concat([toUint(4, 8 + payload.length), Buffer.from(type, 'latin1'), payload]);
}

function sliceBox(bytes: Buffer, type: string) {
  const start = bytes.indexOf(type) - 4;
  return bytes.subarray(start, start + bytes.readUInt32BE(start));
}

/** Creates a HEIC as an iPhone does: a grid of HEVC tiles, with a rotation of 90 degrees and a colour profile. */
export async function createHeic({ tileSide = 64, columns = 3, rows = 2, profile = undefined as Buffer | undefined }) {
  const args = '-c:v libx265 -preset ultrafast -x265-params log-level=none:info=0';
  const clip = await createClip({ size: `${tileSide}x${tileSide}`, rate: 1, args });
  const tile = sliceBox(clip, 'mdat').subarray(8);
  const [width, height] = [tileSide * columns, tileSide * rows];
  const grid = Buffer.concat([toUint(1, 0, 0, rows - 1, columns - 1), toUint(2, width, height)]);
  const tileIds = Array.from({ length: columns * rows }, (_, index) => index + 2);
  const header = createBox('ftyp', 'heic\0\0\0\0mif1heic');
  const gridOffset = header.length + 8;
  const version = (number = 0, flags = 0) => toUint(1, number, 0, 0, flags);
  const describeItem = (id: number, type: string) =>
    createBox('infe', version(2, id === 1 ? 0 : 1), toUint(2, id, 0), `${type}\0`);
  const locateItem = (id: number, offset: number, { length }: Buffer) => [
    toUint(2, id, 0, 1),
    toUint(4, offset, length),
  ];
  const properties = [
    sliceBox(clip, 'hvcC'),
    createBox('ispe', toUint(4, 0, tileSide, tileSide)),
    createBox('ispe', toUint(4, 0, width, height)),
    profile ? createBox('colr', 'prof', profile) : createBox('pixi', version(), toUint(1, 3, 8, 8, 8)),
    createBox('irot', toUint(1, 3)),
  ];
  const associations = [
    toUint(1, 0, 1, 3, 3, 4, 0x85),
    ...tileIds.flatMap((id) => [toUint(2, id), toUint(1, 2, 0x81, 2)]),
  ];
  const itemCount = tileIds.length + 1;
  const meta = createBox(
    'meta',
    version(),
    createBox('hdlr', toUint(4, 0, 0), 'pict', Buffer.alloc(13)),
    createBox('pitm', version(), toUint(2, 1)),
    createBox(
      'iinf',
      version(),
      toUint(2, itemCount),
      describeItem(1, 'grid'),
      ...tileIds.map((id) => describeItem(id, 'hvc1')),
    ),
    createBox('iref', version(), createBox('dimg', toUint(2, 1, tileIds.length, ...tileIds))),
    createBox('iprp', createBox('ipco', ...properties), createBox('ipma', toUint(4, 0, itemCount), ...associations)),
    createBox(
      'iloc',
      version(),
      toUint(2, 0x4400, itemCount),
      ...locateItem(1, gridOffset, grid),
      ...tileIds.flatMap((id) => locateItem(id, gridOffset + grid.length, tile)),
    ),
  );
  return Buffer.concat([header, createBox('mdat', grid, tile, LOCATION), meta]);
}

/** Returns a playable MP4 of `size` bytes, most of which are a `free` box. */
export async function createPaddedClip(size: number) {
  const clip = await createClip({ size: '320x240', rate: 25, args: '-movflags +faststart' });
  return Buffer.concat([clip, createBox('free', Buffer.alloc(size - clip.length - 8))]);
}
