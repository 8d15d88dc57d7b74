import { HOUR, MINUTE, type TemporaryFiles } from '@tgmirror/base';
import type { LinkCard } from '@tgmirror/media';
import type { Draft } from '@tgmirror/provider-sdk';
import type { PublishTask } from '@tgmirror/publication';
import { LRUCache } from 'lru-cache';
import {
  type MediaTransfer,
  type TransferResources,
  transferMedia,
  type UploadResult,
  uploadFile,
} from './media-upload.ts';
import type { PublishSession } from './publish-session.ts';
import { UploadLimiter } from './upload-limiter.ts';

export interface LinkCardSource {
  fetch(url: string): Promise<LinkCard | undefined>;
}

interface UploadCacheEntry {
  uploads: Map<string, { session: PublishSession; result: Promise<UploadResult> }>;
  cancellation: AbortController;
  /** The files that a provider with `attachesFiles` has yet to send. */
  retainedFiles?: TemporaryFiles;
  cards: Map<string, Promise<Draft['card']>>;
}

export const hasAttachments = ({ post }: PublishTask): boolean =>
  post.items.length > 0 || post.previewUrl !== undefined;

/**
 * One account's uploads and link cards. They are kept across sessions, because uploads have the lowest quotas. Entries
 * are per publication, because a network may allow only one post to use an upload.
 */
export class UploadCache {
  readonly #cardSource: LinkCardSource;
  readonly #resources: TransferResources;
  readonly #entries = new LRUCache<number, UploadCacheEntry>({
    max: 512,
    ttl: HOUR,
    ttlAutopurge: true,
    dispose: ({ retainedFiles }) => void retainedFiles?.[Symbol.asyncDispose](),
  });
  readonly #limiter = new UploadLimiter();

  constructor(cardSource: LinkCardSource, resources: TransferResources) {
    this.#resources = resources;
    this.#cardSource = cardSource;
  }

  /** Returns the cached result for the file, or uploads it. A transient failure or an expired upload is not cached. */
  async getUpload(transfer: MediaTransfer): Promise<UploadResult> {
    const { session, task, item } = transfer;
    const entry = this.#getEntry(task.id);
    if (session.provider.capabilities.attachesFiles)
      entry.retainedFiles ??= this.#resources.temporaryStorage.createScope();
    const { uploads, cancellation, retainedFiles } = entry;
    const key = `${item.file.key} ${item.alt ?? ''}`;
    const cached = uploads.get(key);
    const startUpload = (): Promise<UploadResult> =>
      this.#limiter.run(session.provider, task.track, () =>
        transferMedia({ ...transfer, retainedFiles }, this.#resources, cancellation.signal),
      );
    const pending = cached ?? { session, result: startUpload() };
    uploads.set(key, pending);
    let isCacheable = false;
    try {
      const result = await pending.result;
      const isExpired = result.kind === 'ready' && result.upload.expiresAt < session.now() + MINUTE;
      isCacheable = result.kind === 'unavailable' || (result.kind === 'ready' && !isExpired);
      // The end of an earlier session may itself have stopped the upload.
      const isStale = cached && (isExpired || (!isCacheable && cached.session !== session));
      if (!isStale) return result;
    } finally {
      if (!isCacheable && uploads.get(key) === pending) uploads.delete(key);
    }
    return this.getUpload(transfer);
  }

  /** A card or card image that is unavailable is omitted, and never delays the post. */
  getCard(session: PublishSession, task: PublishTask, url: string): Promise<Draft['card']> {
    return this.#getEntry(task.id).cards.getOrInsertComputed(url, () => this.#createCard(session, task, url));
  }

  /** Discards the publication's uploads, and cancels those in progress. */
  evict(publicationId: number): void {
    this.#entries.get(publicationId)?.cancellation.abort('the upload is no longer needed');
    this.#entries.delete(publicationId);
  }

  async #createCard(session: PublishSession, { id, track }: PublishTask, url: string): Promise<Draft['card']> {
    // Fetching a card decodes its image.
    const endPreparation = await session.writeBuffer.startPreparation(id);
    const card = await this.#cardSource.fetch(url).finally(endPreparation);
    const file = card?.image;
    const image = file && (await this.#limiter.run(session.provider, track, () => uploadFile(session, file, {})));
    return card && { ...card, image: image?.kind === 'ready' ? image.upload : undefined };
  }

  #getEntry(publicationId: number): UploadCacheEntry {
    const entry = this.#entries.get(publicationId) ?? {
      uploads: new Map(),
      cards: new Map(),
      cancellation: new AbortController(),
    };
    this.#entries.set(publicationId, entry);
    return entry;
  }
}
