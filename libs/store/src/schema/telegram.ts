import { isNotNull, isNull } from 'drizzle-orm';
import { blob, index, integer, primaryKey, sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core';

// Columns named `date` hold Telegram's Unix seconds; those ending in `_at` hold our own milliseconds.

/** Updates that wait for ingest, or are parked with an `error`. Ids are never reused, so a caller can wait on one. */
export const tgInbox = sqliteTable(
  'tg_inbox',
  {
    id: integer('id').primaryKey({ autoIncrement: true }),
    botId: integer('bot_id'),
    /** 0 for an update that belongs to no chat. */
    chatId: integer('chat_id').notNull(),
    mediaGroupId: text('media_group_id'),
    source: text('source').notNull(),
    mirror: text('mirror'),
    receivedAt: integer('received_at').notNull(),
    error: text('error'),
    payload: text('payload').notNull(),
  },
  (t) => [
    index('tg_inbox_waiting').on(t.chatId).where(isNull(t.error)),
    index('tg_inbox_parked').on(t.id).where(isNotNull(t.error)),
  ],
);

/** The append-only audit log. Update ids can restart, so the id and the digest together identify an update. */
export const tgUpdates = sqliteTable(
  'tg_updates',
  {
    id: integer('id').primaryKey(),
    botId: integer('bot_id'),
    updateId: integer('update_id'),
    digest: text('digest').notNull(),
    kind: text('kind').notNull(),
    chatId: integer('chat_id'),
    /** Set when the update is a version of an ordinary message. */
    messageId: integer('message_id'),
    source: text('source').notNull(),
    receivedAt: integer('received_at').notNull(),
    payload: text('payload').notNull(),
    /** The bytes that this update and its projection count against `media.unrouted_quota_mb`. */
    quotaBytes: integer('quota_bytes').notNull().default(0),
  },
  (t) => [
    uniqueIndex('tg_updates_identity').on(t.updateId, t.digest),
    index('tg_updates_chat').on(t.chatId),
    index('tg_updates_kind').on(t.kind),
    index('tg_updates_message').on(t.chatId, t.messageId).where(isNotNull(t.messageId)),
  ],
);

export const tgChats = sqliteTable(
  'tg_chats',
  {
    id: integer('id').primaryKey(),
    type: text('type').notNull(),
    title: text('title'),
    /** Lower case. */
    username: text('username'),
    /** The date of the update that this row came from. 0 or less for a row that any live update replaces. */
    date: integer('date').notNull(),
    migratedToChatId: integer('migrated_to_chat_id'),
    messageCount: integer('message_count').notNull().default(0),
    lastMessageDate: integer('last_message_date').notNull().default(0),
    payload: text('payload').notNull(),
  },
  (t) => [index('tg_chats_username').on(t.username, t.date).where(isNotNull(t.username))],
);

export const tgUsers = sqliteTable(
  'tg_users',
  {
    id: integer('id').primaryKey(),
    name: text('name'),
    /** Lower case. */
    username: text('username'),
    date: integer('date').notNull(),
    payload: text('payload').notNull(),
  },
  (t) => [index('tg_users_username').on(t.username, t.date).where(isNotNull(t.username))],
);

/** The newest version of each message. The full-text table `tg_search` shares its ids. */
export const tgMessages = sqliteTable(
  'tg_messages',
  {
    /** `date` × 2²¹ plus an offset within that second, so that the table and the search index are ordered by time. */
    id: integer('id').primaryKey(),
    chatId: integer('chat_id')
      .notNull()
      .references(() => tgChats.id),
    messageId: integer('message_id').notNull(),
    /** Empty for an ordinary message. Separates business, guest and ephemeral messages, which reuse ordinary ids. */
    scope: text('scope').notNull(),
    version: text('version').notNull(),
    date: integer('date').notNull(),
    editDate: integer('edit_date'),
    senderId: integer('sender_id'),
    mediaGroupId: text('media_group_id'),
    deletedAt: integer('deleted_at'),
    text: text('text'),
    /** A Bot API message, for imported history too. */
    payload: text('payload').notNull(),
  },
  (t) => [
    uniqueIndex('tg_messages_key').on(t.chatId, t.scope, t.messageId),
    index('tg_messages_album').on(t.chatId, t.mediaGroupId, t.messageId).where(isNotNull(t.mediaGroupId)),
  ],
);

const messageRow = () =>
  integer('message_row')
    .notNull()
    .references(() => tgMessages.id, { onDelete: 'cascade' });

export const tgMessageEntities = sqliteTable(
  'tg_message_entities',
  {
    messageRow: messageRow(),
    position: integer('position').notNull(),
    type: text('type').notNull(),
    /** In UTF-16 code units, like `length`. */
    offset: integer('offset').notNull(),
    length: integer('length').notNull(),
    text: text('text').notNull(),
    url: text('url'),
  },
  (t) => [primaryKey({ columns: [t.messageRow, t.position] })],
);

export const tgMessageMedia = sqliteTable(
  'tg_message_media',
  {
    messageRow: messageRow(),
    position: integer('position').notNull(),
    kind: text('kind').notNull(),
    /** The file's identity, which is the same for every message and bot. */
    fileKey: text('file_key').notNull(),
    fileId: text('file_id'),
    mimeType: text('mime_type'),
    fileName: text('file_name'),
    size: integer('size'),
    width: integer('width'),
    height: integer('height'),
    durationSeconds: integer('duration_seconds'),
    /** Why the file is not stored. */
    omission: text('omission'),
    /** The bytes that this row counts against `media.unrouted_quota_mb`. */
    quotaBytes: integer('quota_bytes').notNull(),
    /**
     * Relative to the data directory for a downloaded file. Absolute for a file of an export, which is never deleted.
     */
    localPath: text('local_path'),
    bytes: blob('bytes', { mode: 'buffer' }),
  },
  (t) => [
    primaryKey({ columns: [t.messageRow, t.position] }),
    index('tg_message_media_kept').on(t.fileKey).where(isNull(t.omission)),
  ],
);

export const tgCallbacks = sqliteTable('tg_callbacks', {
  id: text('id').primaryKey(),
  userId: integer('user_id').notNull(),
  chatId: integer('chat_id'),
  messageId: integer('message_id'),
  data: text('data'),
  receivedAt: integer('received_at').notNull(),
  payload: text('payload').notNull(),
});

/** Each actor's newest reactions. They can arrive before their message, or without it. */
export const tgReactions = sqliteTable(
  'tg_reactions',
  {
    chatId: integer('chat_id').notNull(),
    messageId: integer('message_id').notNull(),
    /** A user or a chat; 0 for the anonymous totals. */
    actorId: integer('actor_id').notNull(),
    version: text('version').notNull(),
    date: integer('date').notNull(),
    /** An array of the Bot API's `ReactionCount`. Empty once the reactions are removed. */
    reactions: text('reactions').notNull(),
  },
  (t) => [primaryKey({ columns: [t.chatId, t.messageId, t.actorId] })],
);

/** One row of running totals. Triggers maintain the bytes: a migration that rebuilds a table must recreate them. */
export const tgStorageUsage = sqliteTable('tg_storage_usage', {
  /** The distinct files under `media/`, by the sizes that Telegram gave. */
  mediaBytes: integer('media_bytes').notNull(),
  /** The sums of `quota_bytes`. */
  unroutedFileBytes: integer('unrouted_file_bytes').notNull(),
  unroutedUpdateBytes: integer('unrouted_update_bytes').notNull(),
  /** The updates that were not stored because the quota was spent. */
  droppedCount: integer('dropped_count').notNull(),
  lastDroppedAt: integer('last_dropped_at'),
});
