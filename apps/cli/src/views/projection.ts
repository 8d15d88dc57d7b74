import type { ChatRow, MessageRow, OperationResult, UpdateRow } from '@tgmirror/operations';
import { formatCount, formatLocalTime, joinPhrases } from '../terminal/format.ts';
import {
  formatFields,
  formatTable,
  getScreenOptions,
  indentLines,
  joinBlocks,
  truncateCell,
} from '../terminal/layout.ts';
import { formatPublicationTable } from './publications.ts';

const NAME_WIDTH = 20;

export const formatChatTable = (rows: ChatRow[]): string =>
  formatTable(
    rows,
    {
      chat: (row) => row.chat_id,
      type: (row) => row.type,
      username: (row) => row.username && `@${row.username}`,
      messages: (row) => row.message_count,
      latest: (row) => formatLocalTime(row.last_message_date),
      title: (row) => row.title,
    },
    { ...getScreenOptions(), empty: 'No chats yet. `tgmirror run`, `ingest` and `import` add them.' },
  );

export const formatMessageTable = (rows: MessageRow[]): string =>
  formatTable(
    rows,
    {
      ref: (row) => row.ref,
      date: (row) => formatLocalTime(row.date),
      from: (row) => truncateCell(row.sender_name ?? row.chat_title, NAME_WIDTH),
      text: (row) => [formatMessageTags(row), row.text].filter(Boolean).join(' '),
    },
    { ...getScreenOptions(), empty: 'No messages found.' },
  );

function formatMessageTags({ media_kind, edit_date, deleted_at }: MessageRow): string {
  const tags = joinPhrases(media_kind, edit_date && 'edited', deleted_at && 'deleted');
  return tags && `[${tags}]`;
}

export function formatUpdateTable(rows: UpdateRow[]): string {
  const columns = {
    id: (row: UpdateRow) => row.id,
    received: (row: UpdateRow) => formatLocalTime(row.received_at),
    kind: (row: UpdateRow) => truncateCell(row.kind),
    ref: (row: UpdateRow) => [row.chat_id, row.message_id].filter(Boolean).join('/'),
    source: (row: UpdateRow) => row.source,
  };
  return rows.some((row) => row.error)
    ? formatTable(rows, { ...columns, error: (row) => row.error })
    : formatTable(rows, { ...columns, text: (row) => row.text }, { ...getScreenOptions(), empty: 'No updates found.' });
}

export function formatMessageDetails(message: OperationResult<'messages.show'>): string {
  const { versions, media, reactions, publications } = message;
  const header = formatFields({
    Message: message.ref,
    Link: message.link,
    Chat: message.chat_title,
    From: message.sender_name,
    Date: formatLocalTime(message.date),
    Edited: formatLocalTime(message.edit_date),
    Deleted: formatLocalTime(message.deleted_at),
    Album: message.media_group_id,
    Reactions: reactions.map(({ emoji, type, count }) => `${emoji ?? type} ${count}`).join('  '),
  });
  const files = formatTable(media, {
    media: (file) => file.kind,
    bytes: (file) => file.size,
    name: (file) => truncateCell(file.file_name),
    stored: (file) => (file.stored ? (file.local_path ?? 'in the database') : `no: ${file.omission}`),
  });
  const history = formatTable(
    versions.length > 1 ? versions : [],
    { version: (version) => formatLocalTime(version.edit_date ?? version.date), text: (version) => version.text },
    getScreenOptions(),
  );
  return joinBlocks(
    header,
    message.text && indentLines(message.text),
    files,
    history,
    formatPublicationTable(publications),
  );
}

export function formatIngestSummary({ stored, repeated, parked, dropped }: OperationResult<'ingest'>): string {
  const droppedText = dropped && `${dropped} of unrouted chats dropped (telegram.record or media.unrouted_quota_mb)`;
  const parkedText = parked && `${parked} parked (see \`tgmirror updates list --parked\`)`;
  return `${joinPhrases(`${formatCount(stored, 'update')} stored`, repeated && `${repeated} seen before`, parkedText, droppedText)}.`;
}

export const formatImportSummary = (result: OperationResult<'import'>): string =>
  formatFields({
    Chats: result.chats,
    Messages: joinPhrases(`${result.stored} stored`, result.repeated && `${result.repeated} stored before`),
    Unsupported: result.unsupported ? `${result.unsupported}, which Telegram Desktop could not export` : null,
    Files: joinPhrases(`${result.files} found`, result.missing_files && `${result.missing_files} not in the export`),
    Albums: result.inferred_albums ? `${result.inferred_albums}, inferred from timestamps` : null,
  });
