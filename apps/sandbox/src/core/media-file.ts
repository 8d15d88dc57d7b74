import { createHash } from 'node:crypto';
import { imageSize } from 'image-size';
import type { TimelineMedia } from './account.ts';

/** Uploaded bytes, with the type and dimensions detected from their content. */
export interface MediaFile {
  readonly bytes: Buffer;
  readonly sha256: string;
  readonly mimeType: string;
  readonly width: number | undefined;
  readonly height: number | undefined;
}

/** Deduplicates uploads by SHA-256, which bounds memory in a long benchmark that reuses a few images. */
export class MediaFileStore {
  readonly #files = new Map<string, MediaFile>();

  store(bytes: Buffer): MediaFile {
    const sha256 = createHash('sha256').update(bytes).digest('hex');
    return this.#files.getOrInsertComputed(sha256, () => ({ bytes, sha256, ...detectMediaType(bytes) }));
  }
}

/** Detects the MIME type and pixel dimensions from a file's header. */
export function detectMediaType(bytes: Buffer): Pick<MediaFile, 'mimeType' | 'width' | 'height'> {
  try {
    const { type, width, height } = imageSize(bytes);
    return { mimeType: `image/${type === 'jpg' ? 'jpeg' : type}`, width, height };
  } catch {
    return { mimeType: sniffVideoType(bytes), width: undefined, height: undefined };
  }
}

function sniffVideoType(bytes: Buffer): string {
  if (bytes.toString('hex', 0, 4) === '1a45dfa3') return 'video/webm';
  if (bytes.toString('latin1', 4, 10) === 'ftypqt') return 'video/quicktime';
  return bytes.toString('latin1', 4, 8) === 'ftyp' ? 'video/mp4' : 'application/octet-stream';
}

/** Classifies a file as an image, GIF or video by its MIME type. */
export function getMediaKind({ mimeType }: MediaFile): TimelineMedia['kind'] {
  if (mimeType === 'image/gif') return 'gif';
  return mimeType.startsWith('image/') ? 'image' : 'video';
}

/** Converts a file to its timeline representation. */
export function toTimelineMedia(file: MediaFile, alt: string): TimelineMedia {
  const { bytes, mimeType, width, height } = file;
  return { kind: getMediaKind(file), alt, bytes, mimeType, width, height };
}
