import { createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { Transform } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { crc32, createDeflate, createInflate } from 'node:zlib';
import type { FileContent, TemporaryFiles } from '@tgmirror/base';
import { ContainerReader } from '../location/container-reader.ts';
import type { MediaFile } from '../types.ts';

/*
 * An interlaced PNG stores seven passes, each a regular sample of its pixels, in the format of a non-interlaced image.
 * The sixth has half the width and half the height, so it can be copied to a PNG that is decoded row by row.
 */

interface Chunk {
  type: string;
  /** The offset of the data. */
  start: number;
  length: number;
}

/** The first six passes of Adam7: the first column and row, and the steps between columns and between rows. */
const PASSES = [
  [0, 0, 8, 8],
  [4, 0, 8, 8],
  [0, 4, 4, 8],
  [2, 0, 4, 4],
  [0, 2, 2, 4],
  [1, 0, 2, 2],
] as const;
const SAMPLE_COUNT_BY_COLOR_TYPE = [1, 0, 3, 1, 2, 0, 4];
const COLOR_CHUNKS = /^(PLTE|tRNS|gAMA|cHRM|sRGB|iCCP|cICP)$/;
const SIGNATURE_BYTES = 8;
const HEADER = { start: 16, length: 13 };
const BLOCK_BYTES = 2 ** 18;

/** Converts an interlaced PNG to a non-interlaced one of half its size. The result has no `file` if it is damaged. */
export async function halveInterlacedPng(
  content: FileContent,
  temporaryFiles: TemporaryFiles,
): Promise<{ kind: string; file?: MediaFile }> {
  const { signal } = temporaryFiles;
  const path = temporaryFiles.createPath('.png');
  try {
    await pipeline(generateHalvedPng(new ContainerReader(content, signal)), createWriteStream(path), { signal });
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof Error && 'syscall' in error) throw error;
    return { kind: 'failed' };
  }
  return { kind: 'succeeded', file: { kind: 'image', mimeType: 'image/png', path, size: (await stat(path)).size } };
}

async function* generateHalvedPng(reader: ContainerReader): AsyncGenerator<Buffer> {
  const header = Buffer.from(await reader.read(HEADER.start, HEADER.length));
  const { width, height, start, end } = locateSixthPass(header);
  header.writeUInt32BE(width, 0);
  header.writeUInt32BE(height, 4);
  header.writeUInt8(0, 12);
  yield await reader.read(0, SIGNATURE_BYTES);
  yield createChunk('IHDR', header);
  for await (const chunk of listChunks(reader)) {
    if (chunk.type === 'IDAT') break;
    if (COLOR_CHUNKS.test(chunk.type) && chunk.length <= BLOCK_BYTES)
      yield createChunk(chunk.type, await reader.read(chunk.start, chunk.length));
  }
  const rows = transformBlocks(readImageData(reader), createInflate({ chunkSize: BLOCK_BYTES }));
  const deflate = createDeflate({ level: 1, chunkSize: BLOCK_BYTES });
  for await (const block of transformBlocks(sliceBlocks(rows, start, end), deflate)) yield createChunk('IDAT', block);
  yield createChunk('IEND', Buffer.alloc(0));
}

/** Returns the dimensions of the pass, and its byte range in the inflated image data. */
function locateSixthPass(header: Buffer): Record<'width' | 'height' | 'start' | 'end', number> {
  const bitsPerPixel = header.readUInt8(8) * (SAMPLE_COUNT_BY_COLOR_TYPE[header.readUInt8(9)] ?? 0);
  let pass = { width: 0, height: 0, start: 0, end: 0 };
  for (const [column, row, columnStep, rowStep] of PASSES) {
    const width = Math.ceil((header.readUInt32BE(0) - column) / columnStep);
    const height = Math.ceil((header.readUInt32BE(4) - row) / rowStep);
    // Each row starts with its filter type. An empty pass has no rows.
    const length = width > 0 ? height * (1 + Math.ceil((width * bitsPerPixel) / 8)) : 0;
    pass = { width, height, start: pass.end, end: pass.end + length };
  }
  return pass;
}

async function* listChunks(reader: ContainerReader): AsyncGenerator<Chunk> {
  for (let offset = SIGNATURE_BYTES; offset + 8 <= reader.size;) {
    const header = await reader.read(offset, 8);
    const length = header.readUInt32BE(0);
    yield { type: header.toString('latin1', 4), start: offset + 8, length };
    offset += length + 12;
  }
}

async function* readImageData(reader: ContainerReader): AsyncGenerator<Buffer> {
  for await (const { type, start, length } of listChunks(reader)) {
    if (type !== 'IDAT') continue;
    const end = Math.min(start + length, reader.size);
    for (let offset = start; offset < end; offset += BLOCK_BYTES)
      yield await reader.read(offset, Math.min(BLOCK_BYTES, end - offset));
  }
}

function transformBlocks(blocks: AsyncIterable<Buffer>, transform: Transform): AsyncIterable<Buffer> {
  // An error destroys `transform`, so its reader receives it.
  pipeline(blocks, transform).catch(() => undefined);
  return transform;
}

async function* sliceBlocks(blocks: AsyncIterable<Buffer>, start: number, end: number): AsyncGenerator<Buffer> {
  let offset = 0;
  for await (const block of blocks) {
    if (offset + block.length > start) yield block.subarray(Math.max(0, start - offset), end - offset);
    offset += block.length;
    if (offset >= end) return;
  }
}

function createChunk(type: string, data: Buffer): Buffer {
  const chunk = Buffer.concat([Buffer.from(`\0\0\0\0${type}`, 'latin1'), data, Buffer.alloc(4)]);
  chunk.writeUInt32BE(data.length);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  return chunk;
}
