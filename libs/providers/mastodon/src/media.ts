import { randomUUID } from 'node:crypto';
import { getContentSize, HOUR, SECOND } from '@tgmirror/base';
import { getTransferTimeoutMs } from '@tgmirror/http';
import type { MediaFile } from '@tgmirror/media';
import {
  mapSuccess,
  type Outcome,
  type ProcessingStatus,
  type SendGuard,
  type Upload,
  type UploadOptions,
  waitForProcessing,
} from '@tgmirror/provider-sdk';
import * as z from 'zod';
import { getMediaPath, type MastodonClient, NETWORK_LABEL } from './client.ts';
import { hasStatus, isGone } from './failures.ts';

/** The server may remove an unattached upload after 24 hours. */
const UPLOAD_TTL_MS = 23 * HOUR;

/** Every poll counts against the token's rate limit, so the interval increases. */
const MIN_POLL_INTERVAL_MS = SECOND / 4;
const MAX_POLL_INTERVAL_MS = 5 * SECOND;

const mediaSchema = z.object({ id: z.string().min(1), url: z.string().nullish() });

/** Uploads a file with its alt text, and waits until it can be attached. */
export async function uploadMedia(
  client: MastodonClient,
  file: MediaFile,
  alt: string | undefined,
  sendGuard: SendGuard,
  options: UploadOptions = {},
): Promise<Outcome<Upload>> {
  const expiresAt = client.clock.now() + UPLOAD_TTL_MS;
  const result = await client.send({
    method: 'POST',
    path: '/api/v2/media',
    form: { file: { ...file, name: generateFileName(file.mimeType) }, description: alt },
    timeoutMs: getTransferTimeoutMs(getContentSize(file)),
    sendGuard,
    signal: options.signal,
  });
  const accepted = client.parseResponse(result, 'upload', mediaSchema);
  // Akkoma responds 202 to every upload, with `url` already set.
  const ready =
    accepted.kind === 'done' && hasStatus(result, 202) && !accepted.value.url
      ? await waitForMedia(client, accepted.value.id, options)
      : accepted;
  return mapSuccess(ready, ({ id }) => ({ id, expiresAt }));
}

/** The processing state of an upload. The cause is `gone` once it is attached to a status, or purged. */
export async function fetchProcessingState(
  client: MastodonClient,
  id: string,
  checkAfterMs = 0,
): Promise<ProcessingStatus<{ id: string }>> {
  const result = await client.send({ method: 'GET', path: getMediaPath(id) });
  return hasStatus(result, 206)
    ? { kind: 'processing', checkAfterMs }
    : client.parseResponse(result, 'upload', mediaSchema);
}

async function waitForMedia(
  client: MastodonClient,
  id: string,
  options: UploadOptions,
): Promise<Outcome<{ id: string }>> {
  let checkAfterMs = MIN_POLL_INTERVAL_MS;
  const pollStatus = (): Promise<ProcessingStatus<{ id: string }>> => {
    checkAfterMs = Math.min(checkAfterMs * 2, MAX_POLL_INTERVAL_MS);
    return fetchProcessingState(client, id, checkAfterMs);
  };
  const outcome = await waitForProcessing({ kind: 'processing', checkAfterMs }, pollStatus, {
    ...options,
    network: NETWORK_LABEL,
    clock: client.clock,
  });
  return isGone(outcome) ? { kind: 'not-sent', reason: 'Mastodon lost the file while processing it' } : outcome;
}

/** Mastodon rejects an extension that does not match the contents. snac 2.75 overwrites an upload of the same name. */
const generateFileName = (mimeType: string): string =>
  `${randomUUID()}.${mimeType.replace(/^.*\//, '').replace('quicktime', 'mov')}`;
