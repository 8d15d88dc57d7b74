import { DAY, SECOND } from '@tgmirror/base';
import type { Config } from '@tgmirror/config';
import { assemblePost, computeContentHash, keepStoredRendering, type Post } from '@tgmirror/post';
import { findSourceRetraction, getFirstWording, type RowTransition, UNFINISHED_STATUSES } from '@tgmirror/publication';
import {
  type Album,
  compareVersions,
  isImportedVersion,
  type MirrorRequest,
  type Publication,
  type Source,
  type Store,
  type Transaction,
} from '@tgmirror/store';
import { type Chat, type ChatMigration, getMigration, getSourceKey, type Message } from '@tgmirror/telegram';
import { AlbumDebouncer, type SubmittedMessage } from './album-debouncer.ts';
import { canReplaceSource } from './erased-source.ts';
import { type PlanOptions, PublicationPlanner, type PublicationRequest } from './publication-planner.ts';
import { PublishJobScheduler } from './publish-job-scheduler.ts';
import type { PublishTarget } from './publish-target.ts';
import { findOptOutHashtag } from './router.ts';
import { Routing } from './routing.ts';
import { addTopicFields } from './topics.ts';

/** Decides which publications exist for the stored messages, according to the routes. */
export class Planner {
  readonly routing: Routing;
  readonly scheduler: PublishJobScheduler;
  readonly publications: PublicationPlanner;
  readonly #store: Store;
  readonly #albums: AlbumDebouncer;
  readonly #sourceListeners = new Set<() => void>();

  constructor(store: Store, config: Config) {
    this.scheduler = new PublishJobScheduler(store);
    this.routing = new Routing(store, config, this.scheduler);
    this.#store = store;
    this.publications = new PublicationPlanner(store, config, this.scheduler);
    this.#albums = new AlbumDebouncer(store, this.scheduler, config.timing.album_settle_ms);
  }

  /** Calls `listener` after each commit in this process that adds a source, even if none of its posts is due. */
  addSourceListener(listener: () => void): void {
    this.#sourceListeners.add(listener);
  }

  isRouted(chat: Chat): boolean {
    return this.routing.isRouted(chat);
  }

  /**
   * Creates or revises the publications of a message. Call it in the transaction that projected the message, even for
   * a repeat or an older version: it plans from what is stored, and is idempotent.
   */
  planMessage(transaction: Transaction, submitted: SubmittedMessage): void {
    this.#planStoredMessage(transaction, submitted);
    const migration = getMigration(submitted.message);
    if (migration) this.followMigration(transaction, migration, submitted.request, submitted.queuedAt);
  }

  /**
   * Records `migration`, which extends the group's routes to the supergroup. Updates of two chats are not ordered, so
   * the supergroup's posts of the last day are planned again, as edits, which duplicates no publication.
   */
  followMigration(transaction: Transaction, migration: ChatMigration, request: MirrorRequest, queuedAt?: number): void {
    transaction.telegram.chats.recordMigration(migration);
    const since = transaction.clock.now() - DAY;
    this.planStoredMessages(transaction, migration.supergroupId, since, { isEdit: true, request, queuedAt });
  }

  /** Plans each message of chat `chatId` that is dated `sinceMs` or later and was not imported. Idempotent. */
  planStoredMessages(
    transaction: Transaction,
    chatId: number,
    sinceMs: number,
    submission: Omit<SubmittedMessage, 'message'>,
  ): void {
    const { messages } = transaction.telegram;
    const since = Math.floor(sinceMs / SECOND);
    for (const message of messages.listRange(chatId, { since, limit: Number.MAX_SAFE_INTEGER })) {
      const version = messages.findVersion(chatId, message.message_id);
      if (version && !isImportedVersion(version)) this.#planStoredMessage(transaction, { ...submission, message });
    }
  }

  /**
   * The newest stored version of the message, or of each part of its album. Excludes messages that the bot deleted.
   * `isStoredVersion`: that version is known to be `message`.
   */
  loadSourceMessages(message: Message, isStoredVersion = false): Message[] {
    const { chat, message_id: messageId, media_group_id: mediaGroupId } = message;
    const { messages, chats } = this.#store.telegram;
    const parts =
      isStoredVersion && !mediaGroupId
        ? [message]
        : messages.listBySource(chat.id, mediaGroupId ? { mediaGroupId } : { messageId });
    // An imported message lacks the chat's username, which a link to the message needs, and its forum topic.
    const currentChat = parts[0]?.chat.username ? undefined : chats.find(chat.id);
    if (currentChat?.is_forum && !parts[0]?.chat.is_forum) {
      return parts.map((part) => addTopicFields(this.#store, { ...part, chat: currentChat }));
    }
    return currentChat?.username ? parts.map((part) => ({ ...part, chat: currentChat })) : parts;
  }

  /** Stores the source that `parts` assemble to, and plans its publication on each of `targets`. `version` is that of the newest part. */
  planSource(
    transaction: Transaction,
    parts: Message[],
    targets: PublishTarget[],
    options: PlanOptions,
    version = this.#findNewestVersion(parts),
  ): Source {
    const { social } = transaction;
    const assembled = assemblePost(parts);
    const key = getSourceKey({ ...parts[0], chat: { id: assembled.chatId }, message_id: assembled.messageId });
    const existing = social.sources.find(key);
    const post = keepStoredRendering(assembled, parts, existing);
    if (existing) post.firstWording = getFirstWording(existing.post);
    const fields = this.#toSourceFields(post, version);
    if (existing && !canReplaceSource(existing, fields, parts)) return existing;
    const source = social.sources.save({ key, ...fields }, existing);
    if (!existing) for (const committed of this.#sourceListeners) transaction.onTransactionEnd({ committed });
    const previousPost = existing?.post.isErased ? undefined : existing?.post;
    const publications = existing ? social.publications.listBySource(source.id) : [];
    const sourceRetraction = findSourceRetraction(publications);

    const requests = targets.map((target): PublicationRequest => {
      const optOutHashtag = previousPost && findOptOutHashtag(post, previousPost, target.routes);
      const publication = publications.find(({ accountId }) => accountId === target.accountId);
      return { target, existing: publication, options: { optOutHashtag, sourceRetraction, ...options } };
    });
    // An unfinished publication will be sent with the new content, so its route filters must check that content. An
    // opt-out applies to every account now, because a later submission of this edit adds no hashtag.
    for (const other of publications) {
      if (targets.some(({ accountId }) => accountId === other.accountId)) continue;
      const target = this.routing.getTarget(source.chatId, other.accountId);
      const optOutHashtag = previousPost && findOptOutHashtag(post, previousPost, target.routes);
      if (optOutHashtag || UNFINISHED_STATUSES.includes(other.status)) {
        requests.push({ target, existing: other, options: { trigger: 'edit', optOutHashtag } });
      }
    }
    this.publications.plan(transaction, source, requests);
    return source;
  }

  /** Stores `transition`, and schedules a job if that makes work due. Returns false if nothing changed. */
  updatePublication(transaction: Transaction, publication: Publication, transition: RowTransition): boolean {
    return this.publications.update(transaction, publication, transition);
  }

  listFlushableAlbums(): Album[] {
    return this.#albums.listFlushable();
  }

  /** Ends the debounce of `album` and plans it. With `provider`, requests for other providers remain. */
  flushAlbum(transaction: Transaction, album: Album, provider?: string): Source | undefined {
    const { social, telegram } = transaction;
    const parts = telegram.messages.listBySource(album.chatId, { mediaGroupId: album.mediaGroupId });
    const chat = parts.at(-1)?.chat;
    let source: Source | undefined;
    for (const request of this.#albums.takeRequests(transaction, album, provider)) {
      const targets = chat ? this.routing.resolveTargets(transaction, chat, request) : [];
      if (targets.length === 0) continue;
      const options = { ...toPlanOptions(request, album.onlyEdits), receivedAt: album.lastPartAt };
      source = this.planSource(transaction, parts, targets, options);
    }
    // The posts that the album blocked are due now, even if the album itself is not published.
    for (const { accountId } of social.routes.listByChat(album.chatId)) this.scheduler.schedule(transaction, accountId);
    return source;
  }

  #planStoredMessage(transaction: Transaction, submitted: SubmittedMessage): void {
    const { message, isEdit, request, projectedVersion } = submitted;
    const targets = this.routing.resolveTargets(transaction, message.chat, request);
    const parts = targets.length > 0 ? this.loadSourceMessages(message, projectedVersion !== undefined) : [];
    if (parts.length === 0 || this.#albums.debounce(transaction, submitted, parts)) return;
    const version = parts.length === 1 ? projectedVersion : undefined;
    this.planSource(transaction, parts, targets, toPlanOptions(request, isEdit), version);
  }

  #findNewestVersion(parts: Message[]): string | null {
    const { messages } = this.#store.telegram;
    const versions = parts.flatMap(({ chat, message_id }) => messages.findVersion(chat.id, message_id) ?? []);
    return versions.sort(compareVersions).at(-1) ?? null;
  }

  #toSourceFields(post: Post, version: string | null): Omit<Source, 'id' | 'key'> {
    const { messages } = this.#store.telegram;
    const { chatId, messageId, replyToMessageId } = post;
    const parent = replyToMessageId && messages.find(chatId, replyToMessageId);
    return {
      chatId,
      messageId,
      replyToKey: parent ? getSourceKey(parent) : null,
      version,
      contentHash: computeContentHash(post),
      post,
    };
  }
}

export function toPlanOptions({ via, mediaRequired }: MirrorRequest, isEdit: boolean): PlanOptions {
  return { trigger: isEdit ? 'edit' : via === 'handover' ? 'handover' : 'original', mediaRequired };
}
