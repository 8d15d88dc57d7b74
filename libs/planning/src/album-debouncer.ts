import { isDeepStrictEqual } from 'node:util';
import { assemblePost, computeContentHash, keepStoredRendering } from '@tgmirror/post';
import type { Album, MirrorRequest, Store, Transaction } from '@tgmirror/store';
import { getSourceKey, type Message } from '@tgmirror/telegram';
import type { PublishJobScheduler } from './publish-job-scheduler.ts';

/** Telegram queues an album's parts together, so this many later updates show that none is left even if it never drains. */
const MAX_UPDATES_BETWEEN_PARTS = 300;

/** A stored message, and how it was submitted for mirroring. */
export interface SubmittedMessage {
  message: Message;
  isEdit: boolean;
  request: MirrorRequest;
  /** When the message entered the inbox, if it did. The debounce period runs from then, while its files download. */
  queuedAt?: number;
  /** Set if this transaction has just stored `message` as the newest version, in a row that is not marked deleted. */
  projectedVersion?: string;
}

/** Delays the planning of an album until no more parts can arrive. */
export class AlbumDebouncer {
  readonly #store: Store;
  readonly #scheduler: PublishJobScheduler;
  readonly #debounceMs: number;

  constructor(store: Store, scheduler: PublishJobScheduler, debounceMs: number) {
    this.#store = store;
    this.#scheduler = scheduler;
    this.#debounceMs = debounceMs;
  }

  /**
   * Starts or extends the debounce period of the album of `message`, whose stored messages are `parts`. Returns false
   * if it can be planned now: it is not in an album, or it repeats or edits a part of an album that is already planned.
   */
  debounce(
    transaction: Transaction,
    { message, isEdit, request, queuedAt }: SubmittedMessage,
    parts: Message[],
  ): boolean {
    if (!message.media_group_id) return false;
    const { social, clock } = transaction;
    const key = { chatId: message.chat.id, mediaGroupId: message.media_group_id };
    const album = social.albums.find(key);
    const source = social.sources.find(getSourceKey(message));
    const isRepeat = (): boolean =>
      source?.contentHash === computeContentHash(keepStoredRendering(assemblePost(parts), parts, source));
    if (!album && source && (isEdit || isRepeat())) return false;

    // The round trip drops undefined fields, as it did for the stored requests.
    const newRequest: MirrorRequest = JSON.parse(JSON.stringify(request));
    const requests = [...(album?.requests.filter((other) => !isDeepStrictEqual(other, newRequest)) ?? []), newRequest];
    const lastPartAt = Math.max(queuedAt ?? clock.now(), album?.lastPartAt ?? 0);
    const dueAt = lastPartAt + this.#debounceMs;
    const blockingMessageId = source ? null : Math.min(...parts.map((part) => part.message_id));
    const onlyEdits = isEdit && (album?.onlyEdits ?? true);
    social.albums.save({ ...key, blockingMessageId, lastPartAt, dueAt, onlyEdits, requests });
    this.#scheduler.emit(transaction, { kind: 'album', dueAt });
    return true;
  }

  /** The albums whose debounce period has ended, and that have no part left in the inbox or at Telegram. */
  listFlushable(): Album[] {
    const { social, telegram, polling, db } = this.#store;
    const isFullyPolled = ({ requests, lastPartAt }: Album): boolean =>
      requests.every(({ via }) => via !== 'poll') ||
      polling.getDrainedAt() > lastPartAt ||
      polling.runs.countUpdatesSince(lastPartAt) >= MAX_UPDATES_BETWEEN_PARTS;
    return social.albums
      .listDueAlbums(db.clock.now())
      .filter((album) => !telegram.inbox.hasAlbumPart(album.chatId, album.mediaGroupId) && isFullyPolled(album));
  }

  /** Removes and returns the requests of `album`. With `provider`, those that name another provider remain. */
  takeRequests({ social }: Transaction, album: Album, provider?: string): MirrorRequest[] {
    const remaining = album.requests.filter((request) => provider && request.provider && request.provider !== provider);
    const taken = album.requests.filter((request) => !remaining.includes(request));
    const blockingMessageId = taken.length > 0 ? null : album.blockingMessageId;
    if (remaining.length > 0) social.albums.save({ ...album, requests: remaining, blockingMessageId });
    else social.albums.remove(album);
    return taken;
  }
}
