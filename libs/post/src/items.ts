import { type FileRef, getAttachment, type Message, selectLargestPhoto, toFileRef } from '@tgmirror/telegram';
import type { PostItem, UnsupportedItem, VisualItem } from './post.ts';

/** A message, or a rich message block mapped to the same field names. */
export type MediaContainer = Partial<Message>;

const IMAGE_MIME_TYPE = /^image\/(?:jpe?g|png|gif|webp|avif|heic|heif|tiff)$/i;
const IMAGE_FILE_NAME = /\.(?:jpe?g|png|gif|webp|avif|heic|heif|tiff?)$/i;

const UNSUPPORTED_ITEM_NAMES = {
  sticker: ['sticker', 'stickers'],
  voice: ['voice note', 'voice notes'],
  audio: ['audio file', 'audio files'],
  document: ['file', 'files other than images'],
  location: ['location', 'locations'],
  contact: ['contact', 'contacts'],
  dice: ['dice roll', 'dice rolls'],
  story: ['story', 'stories'],
  widget: ['widget', 'widgets'],
} as const;

const DOCUMENT_NAMES: string[] = (['voice', 'audio', 'document'] as const).map(
  (kind) => UNSUPPORTED_ITEM_NAMES[kind][0],
);

/** Returns the file of a voice note, an audio file or a document. */
export const getDocumentFile = (item: PostItem): FileRef | undefined =>
  item.kind === 'unsupported' && DOCUMENT_NAMES.includes(item.name) ? item.file : undefined;

/** Returns the non-text content of `container`, or undefined if it has none. */
export function extractItem(container: MediaContainer): PostItem | undefined {
  const attachment = getAttachment(container as Message);
  if (!attachment) {
    const kind = (['location', 'contact', 'dice', 'story', 'widget'] as const).find((field) => container[field]);
    return kind && createUnsupportedItem(kind);
  }
  const { kind, file } = attachment;
  const spoiler = container.has_media_spoiler || undefined;
  switch (kind) {
    case 'photo':
      return { kind: 'image', name: 'photo', file, spoiler };
    case 'document':
      return isImage(file) ? { kind: 'image', name: 'image', file, spoiler } : createUnsupportedItem(kind, file);
    case 'animation':
      if (isImage(file)) return { kind: 'image', name: 'GIF', file, spoiler };
      return { ...createVideoItem('GIF', file, container.animation), loops: true, spoiler };
    case 'video':
    case 'video_note':
      return { ...createVideoItem('video', file, container[kind]), spoiler };
    default:
      return createUnsupportedItem(kind, file);
  }
}

function isImage({ mimeType, fileName = '' }: FileRef): boolean {
  return mimeType && mimeType !== 'application/octet-stream'
    ? IMAGE_MIME_TYPE.test(mimeType)
    : IMAGE_FILE_NAME.test(fileName);
}

function createUnsupportedItem(kind: keyof typeof UNSUPPORTED_ITEM_NAMES, file?: FileRef): UnsupportedItem {
  const [name, plural] = UNSUPPORTED_ITEM_NAMES[kind];
  return { kind: 'unsupported', name, reason: `${plural} are not mirrored`, file };
}

type VideoRenditions = Pick<NonNullable<Message['video']>, 'qualities' | 'cover' | 'thumbnail'>;

function createVideoItem(
  name: string,
  file: FileRef,
  { qualities = [], cover, thumbnail }: VideoRenditions = {},
): VisualItem {
  // H.264 is the only codec that every network supports.
  const smaller = qualities
    .filter((quality) => quality.codec === 'h264')
    .sort((a, b) => b.width * b.height - a.width * a.height)
    .map((quality) => ({ ...toFileRef(quality), mimeType: 'video/mp4', durationSeconds: file.durationSeconds }));
  const still = selectLargestPhoto(cover ?? []) ?? (thumbnail && selectLargestPhoto([thumbnail]));
  return { kind: 'video', name, file: { ...file, mimeType: file.mimeType ?? 'video/mp4' }, smaller, still };
}
