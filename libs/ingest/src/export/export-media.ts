import { basename } from 'node:path';
import { computeDigest } from '@tgmirror/base';
import type { ExportFileFields } from './export-schema.ts';

const FIELD_BY_MEDIA_TYPE = new Map([
  ['sticker', 'sticker'],
  ['video_message', 'video_note'],
  ['voice_message', 'voice'],
  ['animation', 'animation'],
  ['video_file', 'video'],
  ['audio_file', 'audio'],
]);

export interface ExportMedia {
  /** The Bot API's fields for the attachment. They have no `file_id`, since Telegram cannot serve these files. */
  fields: object;
  /** By file key, as the export gives them. */
  paths: Map<string, string>;
  thumbnailKey?: string;
}

/** `identity` identifies this version of the message, so its file has the same key in every export, even if omitted. */
export function convertExportMedia(source: ExportFileFields, identity: unknown[]): ExportMedia | undefined {
  const path = source.photo ?? source.file;
  if (!path) return undefined;
  const key = `export-${computeDigest(identity)}`;
  const paths = new Map([[key, path]]);
  const file = { file_unique_id: key, width: source.width ?? undefined, height: source.height ?? undefined };
  if (source.photo) return { fields: { photo: [{ ...file, file_size: source.photo_file_size ?? undefined }] }, paths };

  const thumbnailKey = source.thumbnail ? `${key}-thumbnail` : undefined;
  if (thumbnailKey && source.thumbnail) paths.set(thumbnailKey, source.thumbnail);
  const fileFields = {
    ...file,
    file_name: source.file_name ?? (path.startsWith('(File ') ? undefined : basename(path)),
    file_size: source.file_size ?? undefined,
    mime_type: source.mime_type ?? undefined,
    duration: source.duration_seconds ?? undefined,
    emoji: source.sticker_emoji ?? undefined,
    performer: source.performer ?? undefined,
    title: source.title ?? undefined,
    thumbnail: thumbnailKey && { file_unique_id: thumbnailKey },
    ...(source.media_type === 'sticker' && { is_animated: path.endsWith('.tgs'), is_video: path.endsWith('.webm') }),
  };
  return {
    fields: { [FIELD_BY_MEDIA_TYPE.get(source.media_type ?? '') ?? 'document']: fileFields },
    paths,
    thumbnailKey,
  };
}
