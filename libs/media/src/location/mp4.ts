import { ContainerError, type ContainerReader, type Patch } from './container-reader.ts';
import { type Box, findBox, listBoxes, readPayload } from './mp4-boxes.ts';
import { assertIndependentFragment, listChunkRanges, listGpsRecordRanges, listRunRanges } from './mp4-samples.ts';

const TEXT_TAGS = ['©too', '©swr', '©enc', '©nam', '©ART', '©day', '©cpy', 'cprt', 'name', 'titl'];

/** The children that each container keeps. An allowlist, because each camera has its own box for a location. */
const ALLOWED_CHILDREN = new Map([
  ['file', ['ftyp', 'styp', 'moov', 'mdat', 'moof', 'mfra', 'sidx', 'ssix', 'pdin']],
  ['moov', ['mvhd', 'iods', 'trak', 'mvex', 'udta', 'meta']],
  ['trak', ['tkhd', 'tapt', 'edts', 'mdia', 'udta', 'meta']],
  ['mdia', ['mdhd', 'hdlr', 'elng', 'minf']],
  ['minf', ['vmhd', 'smhd', 'hdlr', 'dinf', 'stbl']],
  ['moof', ['mfhd', 'traf']],
  ['udta', ['meta', ...TEXT_TAGS]],
  ['meta', ['hdlr', 'ilst']],
  ['ilst', TEXT_TAGS],
]);

const MEDIA_HANDLERS = ['vide', 'soun'];
const MAX_REMOVED_TRACK_COUNT = 100;
const MAX_DEPTH = 8;

/** Turns `box` into a `free` box, which players skip. */
function eraseBox({ type, start, payloadStart, end }: Box): Patch {
  if (type === '') return { start, end };
  const header = Buffer.alloc(payloadStart - start);
  header.write('free', 4, 'latin1');
  header.writeUInt32BE(header.length === 16 ? 1 : end - start < 2 ** 32 ? end - start : 0);
  if (header.length === 16) header.writeBigUInt64BE(BigInt(end - start), 8);
  return { start, end, header };
}

/** Yields the patches that erase an MP4 or MOV file's metadata, and each track that is neither video nor audio. */
export async function* listMp4Patches(reader: ContainerReader): AsyncGenerator<Patch> {
  const file = { type: 'file', start: 0, payloadStart: 0, end: reader.size };
  const movie = await findBox(reader, file, 'moov');
  if (movie) return yield* new Mp4Scanner(reader, movie).scan(file, 0);
  // Without `moov` the file has no tracks, and the network rejects it.
  for await (const box of listBoxes(reader, file)) {
    if (['uuid', 'udta', 'meta'].includes(box.type)) yield eraseBox(box);
  }
}

class Mp4Scanner {
  readonly #reader: ContainerReader;
  readonly #movie: Box;
  /** The default sample size in the fragments of each erased track, by track id. */
  readonly #erasedTracks = new Map<number, number>();

  constructor(reader: ContainerReader, movie: Box) {
    this.#reader = reader;
    this.#movie = movie;
  }

  async *scan(parent: Box, depth: number): AsyncGenerator<Patch> {
    const allowedTypes = ALLOWED_CHILDREN.get(parent.type);
    if (!allowedTypes) return;
    if (depth > MAX_DEPTH) throw new ContainerError(`boxes are nested more than ${MAX_DEPTH} deep`);
    for await (const box of listBoxes(this.#reader, parent)) {
      if (box.type === 'cmov') throw new ContainerError('the moov box is compressed');
      if (box.type === 'gps ') yield* listGpsRecordRanges(this.#reader, box);
      // Padding can hold a tag that an editor has replaced.
      if (['free', 'skip', 'wide'].includes(box.type)) yield { start: box.payloadStart, end: box.end };
      else if (!allowedTypes.includes(box.type)) yield eraseBox(box);
      else if (box.type === 'meta') yield* this.#scanMetadata(box, depth);
      else if (box.type === 'trak') yield* this.#scanTrack(box, depth);
      else if (box.type === 'traf') yield* this.#scanFragment(box, parent);
      else yield* this.scan(box, depth + 1);
    }
  }

  /** Only iTunes-style metadata has tags that can be kept. QuickTime's refers to a table of keys. */
  async *#scanMetadata(box: Box, depth: number): AsyncGenerator<Patch> {
    const prefix = (await this.#reader.read(box.payloadStart, 24)).toString('latin1');
    if (prefix.slice(8, 12) !== 'hdlr' || prefix.slice(20) !== 'mdir') yield eraseBox(box);
    else yield* this.scan({ ...box, payloadStart: box.payloadStart + 4 }, depth + 1);
  }

  async *#scanTrack(track: Box, depth: number): AsyncGenerator<Patch> {
    const handler = (await readPayload(this.#reader, track, 'mdia', 'hdlr')).toString('latin1', 8, 12);
    if (MEDIA_HANDLERS.includes(handler)) return yield* this.scan(track, depth + 1);
    const header = await readPayload(this.#reader, track, 'tkhd');
    const trackId = header.readUInt32BE(header[0] === 1 ? 20 : 12);
    if (this.#erasedTracks.has(trackId) || this.#erasedTracks.size === MAX_REMOVED_TRACK_COUNT)
      throw new ContainerError(`the track ${trackId} is a duplicate, or exceeds ${MAX_REMOVED_TRACK_COUNT} tracks`);
    this.#erasedTracks.set(trackId, 0);
    yield* listChunkRanges(this.#reader, track);
    yield eraseBox(track);
    const fragmentDefaults = await findBox(this.#reader, this.#movie, 'mvex');
    for await (const box of fragmentDefaults ? listBoxes(this.#reader, fragmentDefaults) : []) {
      const defaults = box.type === 'trex' && (await readPayload(this.#reader, box));
      if (!defaults || defaults.readUInt32BE(4) !== trackId) continue;
      this.#erasedTracks.set(trackId, defaults.readUInt32BE(16));
      yield eraseBox(box);
    }
  }

  async *#scanFragment(fragment: Box, moof: Box): AsyncGenerator<Patch> {
    if (this.#erasedTracks.size === 0) return;
    const header = await readPayload(this.#reader, fragment, 'tfhd');
    assertIndependentFragment(header);
    const trackSampleSize = this.#erasedTracks.get(header.readUInt32BE(4));
    if (trackSampleSize === undefined) return;
    yield* listRunRanges(this.#reader, fragment, { moofStart: moof.start, trackSampleSize });
    yield eraseBox(fragment);
  }
}
