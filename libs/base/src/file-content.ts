import { createReadStream } from 'node:fs';
import { open, readFile, stat } from 'node:fs/promises';
import { Readable } from 'node:stream';

/** A file up to this size is kept in memory, where it is faster to process than on disk. */
export const MAX_MEMORY_FILE_BYTES = 2 ** 20;

export interface DiskFile {
  path: string;
  size: number;
}

/** A file's content: on disk, unless it is small or its source is memory. It is read-only, because it can be shared. */
export type FileContent = DiskFile | { bytes: Buffer };

export const getContentSize = (content: FileContent): number =>
  'bytes' in content ? content.bytes.length : content.size;

/** Returns `content` without its other properties, for spreading into a new object. */
export const pickContent = (content: FileContent): FileContent =>
  'bytes' in content ? { bytes: content.bytes } : { path: content.path, size: content.size };

/** Returns the content of the file at `path`, which is read into memory only if it is small. */
export async function openContent(path: string): Promise<FileContent> {
  const { size } = await stat(path);
  return size > MAX_MEMORY_FILE_BYTES ? { path, size } : { bytes: await readFile(path) };
}

/** Reads `length` bytes from the offset `start`, or fewer at the end of the file. */
export async function readContent(content: FileContent, start: number, length: number): Promise<Buffer> {
  if ('bytes' in content) return content.bytes.subarray(start, start + length);
  await using handle = await open(content.path);
  const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(length, content.size - start)));
  const { bytesRead } = await handle.read({ buffer, position: start });
  return buffer.subarray(0, bytesRead);
}

export const streamContent = (content: FileContent): Readable =>
  'bytes' in content ? Readable.from(content.bytes) : createReadStream(content.path);
