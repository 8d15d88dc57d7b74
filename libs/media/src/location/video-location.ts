import { constants, copyFile, open, writeFile } from 'node:fs/promises';
import { type FileContent, readContent, type TemporaryFiles } from '@tgmirror/base';
import { ContainerError, ContainerReader, type Patch } from './container-reader.ts';
import { listMatroskaPatches } from './matroska.ts';
import { listMp4Patches } from './mp4.ts';

const BLOCK_BYTES = 2 ** 20;
const MAX_PATCH_COUNT = 500_000;
const ZEROS = Buffer.alloc(BLOCK_BYTES);

/** Returns the MIME type of a container from which `removeVideoLocation` can remove a location, else undefined. */
export async function detectVideoType(content: FileContent): Promise<string | undefined> {
  const header = (await readContent(content, 0, 64)).toString('latin1');
  if (header.startsWith('\x1a\x45\xdf\xa3')) return header.includes('webm') ? 'video/webm' : 'video/x-matroska';
  if (/^.{4}(?:ftypqt|moov|mdat|wide|free|skip)/s.test(header)) return 'video/quicktime';
  return header.startsWith('ftyp', 4) ? 'video/mp4' : undefined;
}

/**
 * Returns `content` if it has nothing that can hold a location, else a copy of the same size in which that is erased.
 * Returns undefined if the container is malformed. `mimeType` is the result of `detectVideoType`.
 */
export async function removeVideoLocation(
  content: FileContent,
  mimeType: string,
  temporaryFiles: TemporaryFiles,
): Promise<FileContent | undefined> {
  const reader = new ContainerReader(content, temporaryFiles.signal);
  const listPatches = /webm|matroska/.test(mimeType) ? listMatroskaPatches : listMp4Patches;
  try {
    let isClean = true;
    for await (const { position, bytes } of listWrites(listPatches(reader), reader.size)) {
      isClean = bytes.equals(await reader.read(position, bytes.length));
      if (!isClean) break;
    }
    if (isClean) return content;

    const path = temporaryFiles.createPath();
    await ('bytes' in content
      ? writeFile(path, content.bytes)
      : copyFile(content.path, path, constants.COPYFILE_FICLONE));
    await using output = await open(path, 'r+');
    for await (const { position, bytes } of listWrites(listPatches(reader), reader.size)) {
      temporaryFiles.signal.throwIfAborted();
      await output.write(bytes, { position });
    }
    return { path, size: reader.size };
  } catch (error) {
    // A RangeError is a read past the end of a truncated table.
    if (error instanceof ContainerError || error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Splits `patches` into blocks within the file. Throws if they are too many, or overlap so as to exceed its size. */
async function* listWrites(
  patches: AsyncIterable<Patch>,
  fileSize: number,
): AsyncGenerator<{ position: number; bytes: Buffer }> {
  let patchCount = 0;
  let byteCount = 0;
  for await (const patch of patches) {
    const { start, header } = patch;
    const end = Math.min(patch.end, fileSize);
    byteCount += Math.max(0, end - start);
    if (start < 0 || ++patchCount > MAX_PATCH_COUNT || byteCount > fileSize)
      throw new ContainerError(`the range at offset ${start} is invalid, or exceeds the limit of ranges`);
    if (header) yield { position: start, bytes: header };
    for (let position = start + (header?.length ?? 0); position < end; position += BLOCK_BYTES) {
      yield { position, bytes: ZEROS.subarray(0, end - position) };
    }
  }
}
