import type { Message } from '@grammyjs/types';
import type { FileRef } from './files.ts';

// `animation` also sets `document`, so it comes first.
const FILE_KINDS = ['animation', 'video', 'video_note', 'sticker', 'voice', 'audio', 'document'] as const;

export type AttachmentKind = 'photo' | (typeof FILE_KINDS)[number];

export interface Attachment {
  kind: AttachmentKind;
  /** For a photo, its largest size. */
  file: FileRef;
}

interface TelegramFile {
  file_id?: string;
  file_unique_id?: string;
  mime_type?: string;
  file_name?: string;
  file_size?: number;
  width?: number;
  height?: number;
  /** A round video's diameter. */
  length?: number;
  duration?: number;
}

export function toFileRef(file: TelegramFile): FileRef {
  return {
    key: file.file_unique_id ?? file.file_id ?? '',
    fileId: file.file_id,
    mimeType: file.mime_type,
    fileName: file.file_name,
    size: file.file_size,
    width: file.width ?? file.length,
    height: file.height ?? file.length,
    durationSeconds: file.duration,
  };
}

/** The Bot API does not guarantee the order of `sizes`. */
export function selectLargestPhoto(sizes: readonly TelegramFile[]): FileRef | undefined {
  const getArea = (size: TelegramFile): number => (size.width ?? 0) * (size.height ?? 0);
  const [largest] = sizes.toSorted((a, b) => getArea(b) - getArea(a) || (b.file_size ?? 0) - (a.file_size ?? 0));
  return largest && { ...toFileRef(largest), mimeType: 'image/jpeg' };
}

/** Returns the file of `message`, if any. A message has at most one. */
export function getAttachment(message: Message): Attachment | undefined {
  const photo = message.photo && selectLargestPhoto(message.photo);
  if (photo) return { kind: 'photo', file: photo };
  for (const kind of FILE_KINDS) {
    const file = message[kind];
    if (file) return { kind, file: toFileRef(file) };
  }
  return undefined;
}
