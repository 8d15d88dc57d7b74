import type { FileContent } from '@tgmirror/base';
import { acquireLimit } from '../process-limits.ts';
import { canDecode, estimateDecoderBytes, openImage, readMetadata } from './decode.ts';

const MAX_ASPECT_RATIO = 8;

/** Returns a JPEG that is at most `width` pixels wide, or undefined if `content` cannot be decoded. */
export async function createThumbnail(content: FileContent, width: number): Promise<Buffer | undefined> {
  const metadata = await readMetadata(content);
  if (!metadata || !canDecode(content, metadata)) return undefined;
  using _memory = await acquireLimit('imageMemory', estimateDecoderBytes(content, metadata));
  return await (await openImage(content))
    .resize({ width, height: width * MAX_ASPECT_RATIO, fit: 'inside', withoutEnlargement: true })
    .flatten({ background: 'white' })
    .jpeg()
    .toBuffer()
    .catch(() => undefined);
}
