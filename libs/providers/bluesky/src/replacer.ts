import { SECOND, toIsoTime } from '@tgmirror/base';
import {
  mapSuccess,
  type Outcome,
  type PostBackup,
  type RemotePost,
  type Replacer,
  type SendGuard,
  toSuccess,
} from '@tgmirror/provider-sdk';
import * as z from 'zod';
import type { AppView } from './app-view.ts';
import { findBlobs } from './blobs.ts';
import { createEmbed } from './embed.ts';
import type { RateLimit } from './rate-limit.ts';
import type { StoredPost } from './record.ts';
import type { RecordLocation } from './record-location.ts';
import type { RepoClient } from './repo-client.ts';
import type { Session } from './session.ts';

/** The server deletes a blob with the last record that refers to it, so a record in this collection keeps it. */
const RETAINED_BLOBS = 'internal.tgmirror.retainedBlobs';

/** A delete (1), a create (2), a restore (2) and a release (1), and a repeat of the create and the restore. */
const REQUIRED_WRITE_POINTS = 10;

/** A smaller lead of `createdAt` over the index time is ordinary clock skew. */
const MAX_CLOCK_SKEW_MS = SECOND;

interface ReplacerDeps {
  session: Session;
  repo: RepoClient;
  appView: AppView;
  resolveLocation(remotePost: RemotePost): Promise<Outcome<RecordLocation>>;
}

/** Protects a post between its delete and its re-creation. A backup is `{ record, createdAt, hasRetainedBlobs }`. */
export function createReplacer({ session, repo, appView, resolveLocation }: ReplacerDeps): Replacer {
  /** Sets the blobs that are retained for the post at `address`, and returns the write quota that is left. */
  async function retainBlobs(
    address: RecordLocation,
    blobs: object[],
    sendGuard: SendGuard,
  ): Promise<Outcome<RateLimit | undefined>> {
    let rateLimit: RateLimit | undefined;
    const record = blobs.length > 0 ? { $type: RETAINED_BLOBS, blobs } : undefined;
    const outcome = await session.call({
      method: 'POST',
      nsid: record ? 'com.atproto.repo.putRecord' : 'com.atproto.repo.deleteRecord',
      json: { ...address, collection: RETAINED_BLOBS, record },
      sendGuard,
      intent: 'upload',
      schema: z.object({}),
      onRateLimit: (reported) => {
        rateLimit = reported;
      },
    });
    return mapSuccess(outcome, () => rateLimit);
  }

  /**
   * Feeds sort by the earlier of `createdAt` and the index time, and a re-creation is indexed again. So a post that was
   * dated in the future keeps its position only if it is re-created with its first index time.
   */
  async function correctFutureDate(uri: string, record: StoredPost): Promise<PostBackup> {
    const indexedAt = await appView.findIndexTime(uri);
    const isFutureDated = indexedAt !== undefined && Date.parse(record.createdAt) > indexedAt + MAX_CLOCK_SKEW_MS;
    return isFutureDated
      ? { record: { ...record, createdAt: toIsoTime(indexedAt) }, createdAt: indexedAt }
      : { record };
  }

  return {
    async prepare(previous, draft, sendGuard) {
      const address = await resolveLocation(previous);
      if (address.kind !== 'done') return address;
      const current = await repo.get(address.value);
      if (current.kind !== 'done') return current;
      const record = current.value?.value;
      const backup = record && (await correctFutureDate(previous.id, record));
      const blobs = findBlobs([record, createEmbed(draft)]);
      // With no blobs this commits nothing, and is sent for its rate-limit headers.
      const quota = await retainBlobs(address.value, blobs, sendGuard);
      if (quota.kind !== 'done') return quota;
      if (quota.value && quota.value.remaining < REQUIRED_WRITE_POINTS) {
        const reason = "Bluesky's rate limit leaves too few writes to re-create a post";
        return { kind: 'wait', reason, until: quota.value.resetAt };
      }
      return toSuccess<PostBackup | undefined>(backup && { ...backup, hasRetainedBlobs: blobs.length > 0 });
    },

    async release(previous, backup, sendGuard) {
      if (backup?.hasRetainedBlobs === false) return toSuccess(undefined);
      const address = await resolveLocation(previous);
      return address.kind === 'done'
        ? mapSuccess(await retainBlobs(address.value, [], sendGuard), () => undefined)
        : address;
    },
  };
}
