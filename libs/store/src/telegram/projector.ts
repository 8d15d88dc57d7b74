import type { ReactionCount } from '@grammyjs/types';
import { type Chat, getMigration, type Message, type Update, type User } from '@tgmirror/telegram';
import type { Callbacks } from './callbacks.ts';
import type { Chats } from './chats.ts';
import type { FileStorageResolver, Media, MessageFile } from './media.ts';
import { extractMessageFiles } from './message-content.ts';
import type { MessageRows, StoredMessage } from './message-rows.ts';
import { PeerBatch } from './peer-batch.ts';
import type { Reactions } from './reactions.ts';
import { createSearchEntry, type SearchEntry } from './search-entry.ts';
import type { SearchIndex } from './search-index.ts';
import {
  getUpdateChatId,
  getUpdateContent,
  getUpdateMessage,
  type UpdateBody,
  type UpdateMessage,
} from './update-content.ts';
import type { ReceivedUpdate, Updates } from './updates.ts';
import type { Users } from './users.ts';
import {
  compareVersions,
  formatImportedVersion,
  formatLiveVersion,
  isImportedVersion,
  toVersionInput,
} from './version.ts';

export interface ProjectionTables {
  updates: Updates;
  chats: Chats;
  users: Users;
  rows: MessageRows;
  media: Media;
  reactions: Reactions;
  callbacks: Callbacks;
  search: SearchIndex;
}

/** A message of an export. Its chat must be saved first. */
export interface ImportedMessage {
  message: Message;
  /** The message as JSON. */
  payload: string;
  searchEntry: SearchEntry;
  files: MessageFile[];
  resolveStorage: FileStorageResolver;
  reactions: ReactionCount[];
}

/** What projecting an update stored. */
export interface ProjectionResult {
  isDuplicate: boolean;
  /** Set if the update's message is now the newest version of an ordinary message that is not marked deleted. */
  projectedVersion?: string;
}

interface MessageVersion {
  scope: string;
  version: string;
  files: MessageFile[];
  resolveStorage: FileStorageResolver;
  payload: string;
  searchEntry: SearchEntry | undefined;
}

/**
 * Projects one batch in one transaction. Rows are written immediately; the search index and chat counts by `finish`.
 */
export class Projector {
  /** The files of replaced messages, by local path, with their keys. Other rows may still refer to them. */
  readonly replacedFiles = new Map<string, string>();
  readonly #tables: ProjectionTables;
  readonly #removed = new Set<number>();
  readonly #added = new Map<number, SearchEntry>();
  readonly #chats: PeerBatch<Chat>;
  readonly #users: PeerBatch<User>;
  /** By chat id: the number of new messages, and the latest date of those that were saved. */
  readonly #messageCounts = new Map<number, { added: number; date: number }>();
  /** The highest id of each chat's ordinary messages. */
  readonly #lastMessageIds = new Map<number, number>();

  constructor(tables: ProjectionTables) {
    this.#tables = tables;
    this.#chats = new PeerBatch(tables.chats);
    this.#users = new PeerBatch(tables.users);
  }

  /** Appends a validated update to the audit log and projects it. It counts `quotaBytes` against the unrouted quota. */
  projectUpdate(received: ReceivedUpdate, quotaBytes: number, resolveStorage: FileStorageResolver): ProjectionResult {
    const { update } = received;
    const { updates, callbacks } = this.#tables;
    const { kind, body } = getUpdateContent(update);
    const content = getUpdateMessage(update);
    const messageId = content?.scope === '' ? content.message.message_id : undefined;
    const columns = { kind, chatId: getUpdateChatId(body), messageId, quotaBytes };
    if (!updates.append(received, columns)) return { isDuplicate: true };
    this.#savePeers(body, Boolean(content?.scope));
    if (content) return this.#projectLiveMessage(content, received, resolveStorage);
    if (update.callback_query) callbacks.add(update.callback_query, received.receivedAt);
    else this.#projectReactions(update);
    return { isDuplicate: false };
  }

  /** Returns false if a live version of the message, or an imported one that is at least as new, is stored. */
  projectImported({ message, payload, searchEntry, files, resolveStorage, reactions }: ImportedMessage): boolean {
    const { media } = this.#tables;
    const versionInput = toVersionInput(message);
    const version = formatImportedVersion(versionInput);
    const stored = this.#findStored(message, '');
    if (reactions.length > 0) {
      const totals = { actorId: 0, date: versionInput.date, reactions };
      this.#tables.reactions.save(message.chat.id, message.message_id, totals, () => version);
    }
    // Version 0.1.0 imported a rich message without its content.
    const isIncomplete =
      message.rich_message && stored?.version === version && !JSON.parse(stored.payload).rich_message;
    if (stored && compareVersions(version, stored.version) <= 0 && !isIncomplete) {
      for (const { file } of isImportedVersion(stored.version) ? files : []) {
        const { localPath } = resolveStorage(file);
        if (localPath) media.relocate(stored.id, file.key, localPath);
      }
      return false;
    }
    if (message.from) this.#users.save(message.from, 0);
    this.#saveMessage(message, stored, { scope: '', version, files, resolveStorage, payload, searchEntry });
    return true;
  }

  finish(): void {
    this.#chats.finish();
    this.#users.finish();
    for (const [chatId, { added, date }] of this.#messageCounts)
      this.#tables.chats.addMessageCount(chatId, added, date);
    this.#tables.search.apply(this.#removed, this.#added);
  }

  /** The chat of a business or guest message can have the id of one of the bot's chats, and must not overwrite it. */
  #savePeers(body: UpdateBody, isScoped: boolean): void {
    const date = Number(body.edit_date ?? body.date ?? body.message?.date) || 0;
    const chat = body.chat ?? body.message?.chat;
    const user = body.from ?? body.user;
    if (chat && Number.isSafeInteger(chat.id)) this.#chats.save(chat, isScoped ? -1 : date);
    if (user && Number.isSafeInteger(user.id)) this.#users.save(user, date);
  }

  /** Saves the lookup of a message that follows all of its chat's stored ones, as nearly all do. */
  #findStored(message: Message, scope: string): StoredMessage | undefined {
    const { rows } = this.#tables;
    const { chat, message_id: messageId } = message;
    if (scope !== '') return rows.find(message, scope);
    const lastMessageId = this.#lastMessageIds.get(chat.id) ?? rows.getLastMessageId(chat.id);
    this.#lastMessageIds.set(chat.id, Math.max(lastMessageId, messageId));
    return messageId > lastMessageId ? undefined : rows.find(message, scope);
  }

  #projectLiveMessage(
    { message, isEdit, scope }: UpdateMessage,
    { update, messagePayload: payload = JSON.stringify(message), searchEntry }: ReceivedUpdate,
    resolveStorage: FileStorageResolver,
  ): ProjectionResult {
    const updateId: number | undefined = update.update_id;
    const stored = this.#findStored(message, scope);
    const version = formatLiveVersion(toVersionInput(message, isEdit, updateId), stored?.version);
    const isRepeat = updateId === undefined && stored?.payload === payload;
    if (isRepeat || (stored && compareVersions(version, stored.version) <= 0)) return { isDuplicate: false };
    const files = extractMessageFiles(message);
    this.#saveMessage(message, stored, { scope, version, files, resolveStorage, payload, searchEntry });
    const migration = getMigration(message);
    if (migration) this.#tables.chats.recordMigration(migration);
    if (scope !== '' || (stored && stored.deletedAt !== null)) return { isDuplicate: false };
    return { isDuplicate: false, projectedVersion: version };
  }

  #saveMessage(
    message: Message,
    stored: StoredMessage | undefined,
    { scope, version, files, resolveStorage, payload, searchEntry }: MessageVersion,
  ): void {
    const { rows, media } = this.#tables;
    const previousStorage = stored && media.getStorageByFileKey(stored.id);
    if (stored) this.#remove(stored.id);
    const row = rows.insert(message, { scope, version, payload, deletedAt: stored?.deletedAt });
    for (const [position, messageFile] of files.entries()) {
      media.add(
        row,
        position,
        messageFile,
        previousStorage?.get(messageFile.file.key) ?? resolveStorage(messageFile.file),
      );
      previousStorage?.delete(messageFile.file.key);
    }
    for (const [key, { localPath }] of previousStorage ?? []) if (localPath) this.replacedFiles.set(localPath, key);

    this.#added.set(row, searchEntry ?? createSearchEntry(message, files));
    const count = this.#messageCounts.getOrInsertComputed(message.chat.id, () => ({ added: 0, date: 0 }));
    count.added += stored ? 0 : 1;
    count.date = Math.max(count.date, message.date);
  }

  #remove(row: number): void {
    this.#tables.rows.remove(row);
    if (!this.#added.delete(row)) this.#removed.add(row);
  }

  #projectReactions({
    update_id: updateId,
    message_reaction: actorReaction,
    message_reaction_count: totals,
  }: Update): void {
    const subject = actorReaction ?? totals;
    if (!subject) return;
    const { chat, message_id: messageId, date } = subject;
    const actorId = (actorReaction?.user ?? actorReaction?.actor_chat)?.id ?? 0;
    const reactions = actorReaction?.new_reaction.map((type) => ({ type, total_count: 1 })) ?? totals?.reactions ?? [];
    this.#tables.reactions.save(chat.id, messageId, { actorId, date, reactions }, (stored) =>
      formatLiveVersion({ date, isEdit: false, updateId }, stored),
    );
  }
}
