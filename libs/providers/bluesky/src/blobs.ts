import type { Clock } from '@tgmirror/base';
import type { MediaFile } from '@tgmirror/media';
import { mapSuccess, type Outcome, type SendGuard, type UploadOptions, type UploadQuota } from '@tgmirror/provider-sdk';
import * as z from 'zod';
import type { RateLimit } from './rate-limit.ts';
import type { Session } from './session.ts';

/** A record must embed this object exactly as the server returned it. */
export const blobRefSchema = z.looseObject({ ref: z.looseObject({ $link: z.string() }) });

export type BlobRef = z.output<typeof blobRefSchema>;

const uploadBlobSchema = z.object({ blob: blobRefSchema });

/** Stores files on the account's own server, and tracks its daily upload limit. */
export class BlobUploader {
  readonly #session: Session;
  readonly #clock: Clock;
  #quota?: UploadQuota;

  constructor(session: Session, clock: Clock) {
    this.#session = session;
    this.#clock = clock;
  }

  getQuota(): UploadQuota | undefined {
    return this.#quota && this.#quota.resetAt > this.#clock.now() ? this.#quota : undefined;
  }

  async upload(file: MediaFile, sendGuard: SendGuard, { signal }: UploadOptions = {}): Promise<Outcome<BlobRef>> {
    let isGlobalLimit = false;
    const outcome = await this.#session.call({
      method: 'POST',
      nsid: 'com.atproto.repo.uploadBlob',
      file,
      sendGuard,
      signal,
      intent: 'upload',
      schema: uploadBlobSchema,
      onRateLimit: (rateLimit) => {
        isGlobalLimit = rateLimit.isGlobal;
        if (!isGlobalLimit) this.#updateQuota(rateLimit);
      },
    });
    if (outcome.kind !== 'wait' || isGlobalLimit) return mapSuccess(outcome, ({ blob }) => blob);
    return { ...outcome, reason: "Bluesky's upload limit was reached", scope: 'uploads' };
  }

  /** Responses to concurrent uploads arrive in any order, so the lowest count of a window is the latest. */
  #updateQuota({ limit, remaining, resetAt }: RateLimit): void {
    this.#quota = { limit, remaining: Math.min(remaining, this.getQuota()?.remaining ?? remaining), resetAt };
  }
}

/** Every blob that `value` refers to, at any depth. */
export function findBlobs(value: unknown): object[] {
  if (typeof value !== 'object' || value === null) return [];
  return '$type' in value && value.$type === 'blob' ? [value] : Object.values(value).flatMap(findBlobs);
}
