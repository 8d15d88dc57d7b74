import { extname } from 'node:path';
import { getContentSize } from '@tgmirror/base';
import { type FormFile, getTransferTimeoutMs } from '@tgmirror/http';
import type { PartMedia } from '@tgmirror/post';
import type { Draft } from '@tgmirror/provider-sdk';
import type { WebhookRequest } from './client.ts';
import type { PendingFiles } from './pending-files.ts';

/** By upload id, the id of the attachment that it became. */
export type AttachmentIds = Record<string, string>;

/** Discord decides by a file's extension whether to show or play it. */
const EXTENSIONS: Partial<Record<string, string>> = {
  'image/jpeg': '.jpg',
  'image/png': '.png',
  'image/gif': '.gif',
  'image/webp': '.webp',
  'video/mp4': '.mp4',
  'video/webm': '.webm',
  'video/quicktime': '.mov',
  'audio/ogg': '.ogg',
  'audio/mpeg': '.mp3',
  'audio/mp4': '.m4a',
  'application/pdf': '.pdf',
};

const MAX_FILE_NAME_LENGTH = 200;

/**
 * Returns the body of a create or an edit. It names every attachment that the message is to have, and carries the
 * files that are not among `attachedIds`. Returns undefined if one of those is not in `pendingFiles`.
 */
export function createMessageRequest(
  { part, uploads }: Draft,
  attachedIds: AttachmentIds,
  pendingFiles: PendingFiles,
): WebhookRequest | undefined {
  const files: FormFile[] = [];
  const attachments: object[] = [];
  for (const [index, upload] of uploads.entries()) {
    const item = part.media[index];
    const metadata = { description: item?.alt ?? null, is_spoiler: item?.spoiler === true };
    const attachedId = attachedIds[upload.id];
    const file = pendingFiles.find(upload);
    if (attachedId) attachments.push({ id: attachedId, ...metadata });
    else if (item && file) {
      const name = getFileName(item, file.mimeType, index);
      attachments.push({ id: String(files.length), filename: name, ...metadata });
      files.push({ ...file, name });
    } else return undefined;
  }
  // An edit determines its mentions again, and allows all of them by default.
  const json = { content: part.text, allowed_mentions: { parse: [] }, attachments };
  if (files.length === 0) return { json };
  const fileFields = Object.fromEntries(files.map((file, index) => [`files[${index}]`, file]));
  const byteCount = files.reduce((sum, file) => sum + getContentSize(file), 0);
  return { form: { payload_json: JSON.stringify(json), ...fileFields }, timeoutMs: getTransferTimeoutMs(byteCount) };
}

/** Only a document keeps its name, as in Telegram. */
function getFileName({ kind, file }: PartMedia, mimeType: string, index: number): string {
  const ownName = kind === 'document' && file.fileName?.toWellFormed().replace(/[\p{Cc}\p{Bidi_Control}"/\\]/gu, '_');
  if (!ownName) return `${kind}-${index + 1}${EXTENSIONS[mimeType] ?? ''}`;
  const characters = [...ownName];
  if (characters.length <= MAX_FILE_NAME_LENGTH) return ownName;
  return characters.slice(0, MAX_FILE_NAME_LENGTH).join('') + extname(ownName).slice(0, MAX_FILE_NAME_LENGTH);
}
