import { ContainerError, type ContainerReader, type Patch } from './container-reader.ts';

const ID = {
  header: 0x1a45dfa3,
  segment: 0x18538067,
  seekHead: 0x114d9b74,
  info: 0x1549a966,
  tracks: 0x1654ae6b,
  trackNumber: 0xd7,
  trackType: 0x83,
  cues: 0x1c53bb6b,
  cluster: 0x1f43b675,
  simpleBlock: 0xa3,
  blockGroup: 0xa0,
  block: 0xa1,
  tags: 0x1254c367,
  tag: 0x7373,
  simpleTag: 0x67c8,
  tagName: 0x45a3,
  attachments: 0x1941a469,
  chapters: 0x1043a770,
  checksum: 0xbf,
  void: 0xec,
};

/** A cluster's timestamp, position and previous size. */
const CLUSTER_FIELD_IDS = [0xe7, 0xa7, 0xab];
const KEPT_IDS = [ID.header, ID.seekHead, ID.info, ID.cues, ...CLUSTER_FIELD_IDS];
const KEPT_TAG_NAME = /^(?:ENCODER|DURATION|TITLE|ARTIST|COPYRIGHT|ALPHA_MODE)$/i;
/** Video and audio. */
const MEDIA_TRACK_TYPES = [1, 2];
const MAX_ERASED_TRACK_COUNT = 100;

interface Element {
  /** 0 for trailing bytes that are not an element. */
  id: number;
  start: number;
  payloadStart: number;
  /** Equals `payloadStart` if the size is unknown, so that the children are listed as the following siblings. */
  end: number;
}

type Parent = Pick<Element, 'payloadStart' | 'end'>;

/** Parses an EBML variable-length integer. `value` is undefined for the reserved value "unknown". */
function parseInteger(bytes: Buffer): { length: number; value: number | undefined } | undefined {
  const length = Math.clz32(bytes[0] ?? 0) - 23;
  if (length > 8 || length > bytes.length) return undefined;
  const mask = (1n << BigInt(7 * length)) - 1n;
  const value = BigInt(`0x${bytes.toString('hex', 0, length)}`) & mask;
  return { length, value: value === mask ? undefined : Number(value) };
}

async function* listElements(reader: ContainerReader, parent: Parent): AsyncGenerator<Element> {
  for (let start = parent.payloadStart; start < parent.end;) {
    const header = await reader.read(start, Math.min(12, parent.end - start));
    const id = parseInteger(header);
    const size = id && id.length <= 4 && parseInteger(header.subarray(id.length));
    if (!size) return yield { id: 0, start, payloadStart: start, end: parent.end };
    const payloadStart = start + id.length + size.length;
    const end = Math.min(payloadStart + (size.value ?? 0), parent.end);
    yield { id: header.readUIntBE(0, id.length), start, payloadStart, end };
    start = end;
  }
}

/** Replaces the range with a Void element, which players skip. */
function eraseRange({ start, end }: Pick<Element, 'start' | 'end'>): Patch {
  if (end - start < 2) return { start, end };
  if (end - start < 9) return { start, end, header: Buffer.from([ID.void, 0x80 | (end - start - 2)]) };
  const header = Buffer.alloc(9, ID.void);
  header.writeBigUInt64BE((1n << 56n) | BigInt(end - start - 9), 1);
  return { start, end, header };
}

/** Keeps the element itself, because the seek index refers to it. */
const erasePayload = ({ payloadStart, end }: Element): Patch => eraseRange({ start: payloadStart, end });

/** Yields the patches that erase a WebM or Matroska file's tags, and each track that is neither video nor audio. */
export async function* listMatroskaPatches(reader: ContainerReader): AsyncGenerator<Patch> {
  const erasedTracks = new Set<number | undefined>();
  const readPrefix = ({ payloadStart, end }: Element): Promise<Buffer> =>
    reader.read(payloadStart, Math.min(end - payloadStart, 32));

  async function readChild(parent: Element, id: number): Promise<Buffer> {
    for await (const child of listElements(reader, parent)) if (child.id === id) return readPrefix(child);
    return Buffer.alloc(0);
  }

  async function hasUnknownTag(parent: Element, depth: number): Promise<boolean> {
    if (depth > 3) return true;
    for await (const child of listElements(reader, parent)) {
      if (child.id === ID.tagName && !KEPT_TAG_NAME.test((await readPrefix(child)).toString())) return true;
      if ([ID.tag, ID.simpleTag].includes(child.id) && (await hasUnknownTag(child, depth + 1))) return true;
    }
    return false;
  }

  async function* scanTracks(tracks: Element): AsyncGenerator<Patch> {
    let checksum: Element | undefined;
    for await (const entry of listElements(reader, tracks)) {
      if (entry.id === ID.checksum) checksum = entry;
      const type = entry === checksum ? undefined : (await readChild(entry, ID.trackType)).at(-1);
      if (type === undefined || MEDIA_TRACK_TYPES.includes(type)) continue;
      const number = await readChild(entry, ID.trackNumber);
      erasedTracks.add(number.reduce((value, byte) => value * 256 + byte, 0));
      if (erasedTracks.size > MAX_ERASED_TRACK_COUNT) throw new ContainerError('the file has too many tracks');
      yield eraseRange(entry);
    }
    if (checksum && erasedTracks.size > 0) yield eraseRange(checksum);
  }

  async function* scan(parent: Parent, depth: number): AsyncGenerator<Patch> {
    if (depth > 2) throw new ContainerError('a segment or cluster is nested in a cluster');
    for await (const element of listElements(reader, parent)) {
      const { id, payloadStart, end } = element;
      if (id === ID.segment) yield* scan(element, depth + 1);
      else if (id === ID.tracks) yield* scanTracks(element);
      else if (id === ID.cluster) yield* erasedTracks.size > 0 ? scan(element, depth + 1) : [];
      else if (id === ID.tags) yield* (await hasUnknownTag(element, 0)) ? [erasePayload(element)] : [];
      else if (id === ID.attachments || id === ID.chapters) yield erasePayload(element);
      else if (id === ID.void) yield { start: payloadStart, end };
      else if (id === ID.simpleBlock || id === ID.blockGroup) {
        const block = await (id === ID.simpleBlock ? readPrefix(element) : readChild(element, ID.block));
        if (erasedTracks.has(parseInteger(block)?.value)) yield eraseRange(element);
      } else if (!KEPT_IDS.includes(id)) yield eraseRange(element);
    }
  }

  yield* scan({ payloadStart: 0, end: reader.size }, 0);
}
