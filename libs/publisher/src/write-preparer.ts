import type { Format, Part, PartMedia } from '@tgmirror/post';
import type { Draft, Upload } from '@tgmirror/provider-sdk';
import type { DesiredPart, Preparation, PrepareAction, PublishTask } from '@tgmirror/publication';
import type { UploadResult } from './media-upload.ts';
import type { PublishSession } from './publish-session.ts';
import type { UploadCache } from './upload-cache.ts';

/** What a session has once it is logged in. */
export interface SessionResources {
  format: Format;
  remoteAccountId: string;
  uploadCache: UploadCache;
}

/** Performs the uploads that one task's writes require. */
export class WritePreparer {
  readonly #session: PublishSession;
  readonly #task: PublishTask;
  readonly #resources: SessionResources;

  constructor(session: PublishSession, task: PublishTask, resources: SessionResources) {
    this.#session = session;
    this.#task = task;
    this.#resources = resources;
  }

  /** Starts the uploads and link cards of `parts`. `prepare` later receives their results, including any failure. */
  async prefetch(parts: DesiredPart[]): Promise<void> {
    await Promise.all(
      parts.flatMap(({ part }) => [...part.media.map((item) => this.#getUpload(item)), this.#getCard(part)]),
    );
  }

  /** Resolves with undefined if the uploads are slow, in which case they continue and the task must stop. */
  prepare(action: PrepareAction): Promise<Preparation | undefined> {
    const { media, reusableUploads, step } = action;
    const cardUrl = step.desired?.part.cardUrl;
    if (media.length === 0 && cardUrl === undefined) return this.#collectInputs(action);
    const key = JSON.stringify([media, reusableUploads, cardUrl]);
    return this.#session.deferredTasks.waitOrDefer(this.#task, key, () => this.#collectInputs(action));
  }

  /** Uploads `media` concurrently, and reports the first file that is not ready. */
  async #collectInputs({ step, media, reusableUploads }: PrepareAction): Promise<Preparation> {
    const { nextTimestamp } = this.#session;
    const results = media.map(async (item): Promise<{ fileKey: string; result: UploadResult }> => {
      const fileKey = item.file.key;
      const upload = reusableUploads?.[fileKey];
      return { fileKey, result: upload ? { kind: 'ready', upload } : await this.#getUpload(item) };
    });
    const uploads: Upload[] = [];
    for (const { fileKey, result } of await Promise.all(results)) {
      if (result.kind !== 'ready') return { kind: 'media-failed', fileKey, failure: result };
      uploads.push(result.upload);
    }
    const card = step.desired && (await this.#getCard(step.desired.part));
    return {
      kind: 'ready',
      inputs: { uploads, card, remoteAccountId: this.#resources.remoteAccountId, nextTimestamp },
    };
  }

  /** Discards the task's cached uploads, so that the next `prepare` uploads its files again. */
  evictUploads(): void {
    this.#resources.uploadCache.evict(this.#task.id);
  }

  #getUpload(item: PartMedia): Promise<UploadResult> {
    const { uploadCache, format } = this.#resources;
    return uploadCache.getUpload({ session: this.#session, task: this.#task, item, limits: format.media });
  }

  #getCard({ cardUrl }: Part): Promise<Draft['card']> | undefined {
    return cardUrl === undefined ? undefined : this.#resources.uploadCache.getCard(this.#session, this.#task, cardUrl);
  }
}
