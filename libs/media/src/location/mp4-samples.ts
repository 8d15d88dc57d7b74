import { ContainerError, type ContainerReader, type Patch } from './container-reader.ts';
import { type Box, findBox, listBoxes, readPayload } from './mp4-boxes.ts';

/** The flags of a `tfhd` box. */
const TFHD = { baseOffset: 0x1, descriptionIndex: 0x2, duration: 0x8, size: 0x10, baseIsMoof: 0x2_0000 };
/** The flags of a `trun` box. */
const TRUN = { dataOffset: 0x1, firstSampleFlags: 0x4, duration: 0x100, size: 0x200, flags: 0x400, timeOffset: 0x800 };

/** Returns the length of the 32-bit fields that `flags` enables, among `fieldFlags`. */
const getFieldsLength = (flags: number, ...fieldFlags: number[]): number =>
  4 * fieldFlags.filter((flag) => flags & flag).length;

/** Yields the range of each chunk of samples in the sample table of the `trak` box `track`. */
export async function* listChunkRanges(reader: ContainerReader, track: Box): AsyncGenerator<Patch> {
  const table = await findBox(reader, track, 'mdia', 'minf', 'stbl');
  if (!table) return;
  const largeOffsets = await findBox(reader, table, 'co64');
  const offsets = await readPayload(reader, table, largeOffsets ? 'co64' : 'stco');
  const chunkRuns = await readPayload(reader, table, 'stsc');
  const sizes = await readPayload(reader, table, 'stsz');
  const uniformSize = sizes.readUInt32BE(4);
  let runIndex = 0;
  let sampleIndex = 0;
  for (let chunkIndex = 0; chunkIndex < offsets.readUInt32BE(4); chunkIndex++) {
    const hasNextRun = runIndex + 1 < chunkRuns.readUInt32BE(4);
    if (hasNextRun && chunkRuns.readUInt32BE(8 + 12 * (runIndex + 1)) <= chunkIndex + 1) runIndex++;
    const sampleCount = Math.min(chunkRuns.readUInt32BE(12 + 12 * runIndex), sizes.readUInt32BE(8) - sampleIndex);
    const start = largeOffsets
      ? Number(offsets.readBigUInt64BE(8 + 8 * chunkIndex))
      : offsets.readUInt32BE(8 + 4 * chunkIndex);
    const length = uniformSize * sampleCount || sumFields(sizes, 12 + 4 * sampleIndex, 4, sampleCount);
    sampleIndex += sampleCount;
    yield { start, end: start + length };
  }
}

/** Yields the ranges that a dashboard camera's `gps ` box lists. They are in `mdat`, but belong to no track. */
export async function* listGpsRecordRanges(reader: ContainerReader, index: Box): AsyncGenerator<Patch> {
  const entries = await readPayload(reader, index);
  for (let offset = 8; offset + 8 <= entries.length; offset += 8) {
    const start = entries.readUInt32BE(offset);
    const isRecord = (await reader.read(start + 4, 8)).toString('latin1') === 'freeGPS ';
    if (isRecord) yield { start, end: start + entries.readUInt32BE(offset + 4) };
  }
}

/** Yields the range of each run of samples of the `traf` box `fragment`, whose `moof` box starts at `moofStart`. */
export async function* listRunRanges(
  reader: ContainerReader,
  fragment: Box,
  { moofStart, trackSampleSize }: { moofStart: number; trackSampleSize: number },
): AsyncGenerator<Patch> {
  const header = await readPayload(reader, fragment, 'tfhd');
  const headerFlags = header.readUInt32BE(0);
  const baseOffset = headerFlags & TFHD.baseOffset ? Number(header.readBigUInt64BE(8)) : moofStart;
  const sizeOffset =
    8 + (headerFlags & TFHD.baseOffset) * 8 + getFieldsLength(headerFlags, TFHD.descriptionIndex, TFHD.duration);
  const defaultSize = headerFlags & TFHD.size ? header.readUInt32BE(sizeOffset) : trackSampleSize;
  let end = baseOffset;
  for await (const box of listBoxes(reader, fragment)) {
    if (box.type !== 'trun') continue;
    const run = await readPayload(reader, box);
    const [flags, sampleCount] = [run.readUInt32BE(0), run.readUInt32BE(4)];
    const start = flags & TRUN.dataOffset ? baseOffset + run.readInt32BE(8) : end;
    const firstSizeOffset = 8 + getFieldsLength(flags, TRUN.dataOffset, TRUN.firstSampleFlags, TRUN.duration);
    const stride = getFieldsLength(flags, TRUN.duration, TRUN.size, TRUN.flags, TRUN.timeOffset);
    end =
      start + (flags & TRUN.size ? sumFields(run, firstSizeOffset, stride, sampleCount) : defaultSize * sampleCount);
    yield { start, end };
  }
}

/** Throws if the data offsets of the fragment with the `tfhd` payload `header` depend on the preceding fragment. */
export function assertIndependentFragment(header: Buffer): void {
  if (!(header.readUInt32BE(0) & (TFHD.baseOffset | TFHD.baseIsMoof)))
    throw new ContainerError('a track fragment has no base data offset');
}

function sumFields(table: Buffer, firstOffset: number, stride: number, count: number): number {
  let sum = 0;
  for (let index = 0; index < count; index++) sum += table.readUInt32BE(firstOffset + index * stride);
  return sum;
}
