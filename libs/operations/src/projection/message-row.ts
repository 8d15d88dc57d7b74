import { toIsoTime } from '@tgmirror/base';
import { isInferredAlbum } from '@tgmirror/ingest';
import {
  extractMessageFiles,
  extractMessageHashtags,
  getPeerNames,
  isImportedVersion,
  type MessageRecord,
} from '@tgmirror/store';
import { formatRef, type Message } from '@tgmirror/telegram';
import type { MessageRow } from '../contracts/messages.ts';

export function toMessageRow(record: MessageRecord): MessageRow {
  const message: Message = JSON.parse(record.payload);
  return {
    ref: formatRef(record.chatId, record.messageId),
    chat_id: record.chatId,
    message_id: record.messageId,
    date: record.date,
    edit_date: record.editDate,
    text: record.text,
    chat_title: getPeerNames(message.chat).name ?? null,
    sender_id: record.senderId,
    sender_name: getPeerNames(message.sender_chat ?? message.from ?? {}).name ?? null,
    media_kind: extractMessageFiles(message)[0]?.kind ?? null,
    media_group_id: record.mediaGroupId,
    album_inferred: isInferredAlbum(record.mediaGroupId ?? ''),
    hashtags: extractMessageHashtags(message),
    imported: isImportedVersion(record.version),
    scope: record.scope || null,
    deleted_at: record.deletedAt === null ? null : toIsoTime(record.deletedAt),
    cursor: record.id,
  };
}
