import { ContainerError, type ContainerReader } from './container-reader.ts';

const MAX_PAYLOAD_BYTES = 8 * 2 ** 20;

/** A box of the ISO base media file format (MP4, MOV, 3GP). Offsets are from the start of the file. */
export interface Box {
  /** Empty for trailing bytes that are not a box. */
  type: string;
  start: number;
  payloadStart: number;
  end: number;
}

/** Yields the children of `parent`. A box that exceeds its parent is truncated to it. */
export async function* listBoxes(
  reader: ContainerReader,
  parent: Pick<Box, 'payloadStart' | 'end'>,
): AsyncGenerator<Box> {
  for (let start = parent.payloadStart; start < parent.end;) {
    const box = parseBox(await reader.read(start, Math.min(16, parent.end - start)), start, parent.end);
    yield box;
    start = box.end;
  }
}

function parseBox(header: Buffer, start: number, parentEnd: number): Box {
  const trailer = { type: '', start, payloadStart: start, end: parentEnd };
  if (header.length < 8) return trailer;
  const hasLargeSize = header.readUInt32BE(0) === 1 && header.length === 16;
  const headerLength = hasLargeSize ? 16 : 8;
  const size = hasLargeSize ? Number(header.readBigUInt64BE(8)) : header.readUInt32BE(0) || parentEnd - start;
  if (size < headerLength || header.readUInt32BE(4) === 0) return trailer;
  const type = header.toString('latin1', 4, 8);
  return { type, start, payloadStart: start + headerLength, end: Math.min(start + size, parentEnd) };
}

/** Returns the first descendant of `parent` at the path `types`. */
export async function findBox(reader: ContainerReader, parent: Box, ...types: string[]): Promise<Box | undefined> {
  const [type, ...remainingTypes] = types;
  if (type === undefined) return parent;
  for await (const box of listBoxes(reader, parent)) {
    if (box.type === type) return findBox(reader, box, ...remainingTypes);
  }
  return undefined;
}

/** Returns the payload of the box that `findBox` returns. Throws if it is missing or too large for memory. */
export async function readPayload(reader: ContainerReader, parent: Box, ...types: string[]): Promise<Buffer> {
  const box = await findBox(reader, parent, ...types);
  if (!box || box.end - box.payloadStart > MAX_PAYLOAD_BYTES)
    throw new ContainerError(`the box ${[parent.type, ...types].join('/')} is missing or too large`);
  return reader.read(box.payloadStart, box.end - box.payloadStart);
}
