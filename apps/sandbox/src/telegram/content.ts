import type { Message, MessageEntity } from '@grammyjs/types';
import type { Fields } from '../core/http-messages.ts';
import { detectMediaType } from '../core/media-file.ts';
import { addDetectedEntities } from './entities.ts';
import type { FileInput, FileStore, StoredFile } from './files.ts';

/** The kinds of file that a message can carry. */
export const MEDIA_KINDS = ['photo', 'animation', 'document', 'video', 'voice', 'audio'] as const;

export type MediaKind = (typeof MEDIA_KINDS)[number];

/** The content to post. Any other field, such as `poll` or `has_media_spoiler`, is copied to the message unchanged. */
export interface PostInput extends Partial<Record<MediaKind, FileInput | undefined>> {
  /** The text, which becomes the caption if there is a file. */
  text?: string | undefined;
  entities?: readonly MessageEntity[] | undefined;
  replyTo?: number | { message_id: number } | undefined;
  /** In Unix seconds, as in the Bot API. Default: the current time. */
  date?: number;
  [field: string]: unknown;
}

const THUMBNAIL_DIMENSION = 90;
/** A grey JPEG, so that tests detect a client that downloads a photo's small size by mistake. */
const THUMBNAIL_JPEG = Buffer.from(
  '/9j/2wBDACgcHiMeGSgjISMtKygwPGRBPDc3PHtYXUlkkYCZlo+AjIqgtObDoKrarYqMyP/L2u71////m8H////6/+b9//j/2wBDASstLTw1PHZBQXb4' +
    'pYyl+Pj4+Pj4+Pj4+Pj4+Pj4+Pj4+Pj4+Pj4+Pj4+Pj4+Pj4+Pj4+Pj4+Pj4+Pj4+Pj4+Pj/wAARCABEAFoDASIAAhEBAxEB/8QAFAABAAAAAAAAAAAA' +
    'AAAAAAAAAP/EABQQAQAAAAAAAAAAAAAAAAAAAAD/xAAUAQEAAAAAAAAAAAAAAAAAAAAA/8QAFBEBAAAAAAAAAAAAAAAAAAAAAP/aAAwDAQACEQMRAD8A' +
    'AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA/9k=',
  'base64',
);

/** Whether a message carries a file. */
export const hasMedia = (message: Partial<Record<MediaKind, unknown>>): boolean =>
  MEDIA_KINDS.some((kind) => message[kind] !== undefined);

/** Returns a copy of `base` with the text, file and other fields of `input`. */
export function composeMessage(base: Message, input: PostInput, files: FileStore): Message {
  const { text, caption, entities, replyTo: _replyTo, ...extra } = input;
  const fields: Fields = { ...base, ...extra };
  const kind = MEDIA_KINDS.find((candidate) => input[candidate]);
  const file = kind && input[kind];
  if (kind && file) {
    for (const other of MEDIA_KINDS) fields[other] = undefined;
    Object.assign(fields, createMediaFields(kind, files.add(file), files));
  }

  const inputText = text ?? caption?.toString();
  const messageText = inputText ?? base.text ?? base.caption;
  const explicitEntities = entities ?? (inputText === undefined ? (base.entities ?? base.caption_entities) : undefined);
  const allEntities = messageText ? addDetectedEntities(messageText, explicitEntities) : undefined;
  const textFields = hasMedia(fields)
    ? {
        text: undefined,
        entities: undefined,
        caption: messageText || undefined,
        caption_entities: extra.caption_entities ?? allEntities,
      }
    : {
        text: messageText,
        entities: allEntities,
        link_preview_options: fields.link_preview_options ?? getDefaultPreviewOptions(allEntities),
      };
  // The round trip drops undefined fields, so that callers get exactly what the bot gets.
  return JSON.parse(JSON.stringify({ ...fields, ...textFields }));
}

/** Link previews are disabled by default, so that no link in a test causes a request to an external host. */
function getDefaultPreviewOptions(entities: MessageEntity[] = []): object | undefined {
  return entities.some(({ type }) => type === 'url' || type === 'text_link') ? { is_disabled: true } : undefined;
}

function createMediaFields(kind: MediaKind, file: StoredFile, files: FileStore): Fields {
  if (kind === 'photo') return { photo: createPhotoSizes(file, files) };
  const document = {
    ...pickFileFields(file),
    file_name: file.fileName,
    mime_type: file.mimeType ?? detectMediaType(file.bytes).mimeType,
    thumbnail: file.thumbnail && toPhotoSize(files.add(file.thumbnail)),
  };
  if (kind === 'document') return { document };
  const { duration = 3, width = 640, height = 360 } = file;
  if (kind === 'voice' || kind === 'audio') return { [kind]: { ...document, duration } };
  const videoFields = { ...document, duration, width, height };
  return kind === 'video' ? { video: videoFields } : { animation: videoFields, document };
}

function createPhotoSizes(file: StoredFile, files: FileStore): object[] {
  const fullSize = toPhotoSize(file);
  const scale = THUMBNAIL_DIMENSION / Math.max(fullSize.width, fullSize.height);
  if (scale >= 1) return [fullSize];
  const size = { width: Math.ceil(fullSize.width * scale), height: Math.ceil(fullSize.height * scale) };
  return [{ ...pickFileFields(files.add({ bytes: THUMBNAIL_JPEG, failure: file.failure })), ...size }, fullSize];
}

function toPhotoSize(file: StoredFile): { width: number; height: number } {
  const { width = 1280, height = 960 } = detectMediaType(file.bytes);
  return { ...pickFileFields(file), width: file.width ?? width, height: file.height ?? height };
}

const pickFileFields = ({ file_id, file_unique_id, file_size }: StoredFile): object => ({
  file_id,
  file_unique_id,
  file_size,
});
