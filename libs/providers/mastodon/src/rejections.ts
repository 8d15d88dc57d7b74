import type { HttpResult } from '@tgmirror/http';
import type { Failure, RemotePost, Upload } from '@tgmirror/provider-sdk';
import * as z from 'zod';
import { getStatusPath, type MastodonClient } from './client.ts';
import { hasStatus, isGone } from './failures.ts';
import { fetchProcessingState } from './media.ts';
import { statusReferenceSchema } from './status.ts';

type Rejection = Extract<Failure, { kind: 'refused' }>;

const STILL_PROCESSING: Failure = { kind: 'not-sent', reason: 'Mastodon is still processing an attached file' };

export const PARENT_MISSING: Failure = {
  kind: 'refused',
  cause: 'parent-missing',
  reason: 'The parent status is no longer on Mastodon',
};

/** Finds the cause of a rejected create. A deleted parent is a 404 on Mastodon and a validation error on Akkoma. */
export async function diagnoseCreate(
  client: MastodonClient,
  rejection: Rejection,
  parent: RemotePost | undefined,
  uploads: Upload[],
): Promise<Failure> {
  const found = parent && (await client.get(getStatusPath(parent.id), z.unknown()));
  if (found && found.kind !== 'done') return isGone(found) ? PARENT_MISSING : found;
  if (!isGone(rejection)) return diagnoseMedia(client, rejection, uploads);
  // The Idempotency-Key names a status that was deleted since.
  return { kind: 'refused', cause: 'gone', reason: 'The post was published on Mastodon, and was deleted there' };
}

/**
 * Distinguishes a deleted status from an unsupported `method` by reading the status. Undefined if `exchange` indicates
 * neither.
 */
export async function diagnoseMissingRoute(
  client: MastodonClient,
  method: 'PUT' | 'DELETE',
  statusId: string,
  result: HttpResult,
): Promise<Failure | undefined> {
  const httpStatus = [404, 405, 501].find((status) => hasStatus(result, status));
  if (!httpStatus) return undefined;
  const found = await client.get(getStatusPath(statusId), statusReferenceSchema);
  if (found.kind !== 'done') return found;
  const advice = `${method === 'PUT' ? 'Edit' : 'Delete'} the post in the server's web interface`;
  return {
    kind: 'refused',
    ...(method === 'PUT' && { cause: 'not-editable' }),
    reason: `The server does not support ${method} on a status (HTTP ${httpStatus}). ${advice}`,
  };
}

/** Determines whether an upload caused `rejection`. Its message may be localized, so each upload is also queried. */
export async function diagnoseMedia(client: MastodonClient, rejection: Rejection, uploads: Upload[]): Promise<Failure> {
  const stale: Failure = { ...rejection, cause: 'stale-media' };
  if (uploads.length > 0 && /already attached/i.test(rejection.reason)) return stale;
  if (/not finished processing/i.test(rejection.reason)) return STILL_PROCESSING;
  for (const { id } of uploads) {
    const processing = await fetchProcessingState(client, id);
    if (processing.kind === 'processing') return STILL_PROCESSING;
    if (processing.kind === 'refused') return stale;
    // Akkoma requires the scope read:media for this request, which publishing does not need.
    if (processing.kind === 'operator') return rejection;
    if (processing.kind !== 'done') return processing;
  }
  return rejection;
}
