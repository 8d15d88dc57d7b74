import { resolve } from 'node:path';
import { toIsoTime, UserError } from '@tgmirror/base';
import { getMirrorableMessage, parseUpdate } from '@tgmirror/ingest';
import type { MediaRecord, ReactionRecord, UpdateRecord } from '@tgmirror/store';
import { formatMessageLink, formatRef } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import type { MediaRow, MessageDetail, ReactionRow, VersionRow } from '../contracts/messages.ts';

import { toMessageRow } from './message-row.ts';
import { resolveRef } from './resolve.ts';

/** One message with its versions, reactions and media. */
export function getMessageDetail(context: Pick<OperationContext, 'store' | 'config'>, ref: string): MessageDetail {
  const { chatId, messageId } = resolveRef(context, ref);
  const { messages, updates, reactions, media, chats } = context.store.telegram;
  const record = messages.findRecord(chatId, messageId);
  if (!record) {
    throw new UserError(
      'not_found',
      `Message ${formatRef(chatId, messageId)} is not stored. A bot sees only what is posted after it joins; ` +
        '`tgmirror import` adds history.',
    );
  }
  const versions = updates.listByMessage(chatId, messageId).flatMap(toVersionRows);
  return {
    ...toMessageRow(record),
    link: formatMessageLink(chats.find(chatId) ?? { id: chatId }, messageId) ?? null,
    version: record.version,
    versions: versions.sort((a, b) => (a.edit_date ?? 0) - (b.edit_date ?? 0) || compareUpdateIds(a, b)),
    reactions: reactions.listByMessage(chatId, messageId).flatMap(toReactionRows),
    media: media.listByMessage(record.id).map((file) => toMediaRow(file, context.config.data_dir)),
    message: JSON.parse(record.payload),
  };
}

const compareUpdateIds = ({ update_id: a }: VersionRow, { update_id: b }: VersionRow): number => (a && b ? a - b : 0);

function toVersionRows({ updateId, kind, source, receivedAt, payload }: UpdateRecord): VersionRow[] {
  const message = getMirrorableMessage(parseUpdate(JSON.parse(payload)))?.message;
  if (!message) return [];
  const { date, edit_date = null } = message;
  const text = message.text ?? message.caption ?? null;
  return [{ update_id: updateId, kind, date, edit_date, text, source, received_at: toIsoTime(receivedAt) }];
}

function toReactionRows({ actorId, reactions }: ReactionRecord): ReactionRow[] {
  return reactions.map(({ type: reaction, total_count }) => ({
    type: reaction.type,
    emoji: 'emoji' in reaction ? reaction.emoji : null,
    custom_emoji_id: 'custom_emoji_id' in reaction ? reaction.custom_emoji_id : null,
    count: total_count,
    actor_id: actorId || null,
  }));
}

function toMediaRow(file: MediaRecord, dataDir: string): MediaRow {
  return {
    kind: file.kind,
    file_unique_id: file.fileKey,
    mime_type: file.mimeType,
    file_name: file.fileName,
    size: file.size,
    width: file.width,
    height: file.height,
    duration_seconds: file.durationSeconds,
    stored: file.omission === null,
    local_path: file.localPath && resolve(dataDir, file.localPath),
    omission: file.omission,
  };
}
