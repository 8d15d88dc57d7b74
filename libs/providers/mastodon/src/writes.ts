import type { HttpResult } from '@tgmirror/http';
import {
  type Draft,
  type Failure,
  mapSuccess,
  type Outcome,
  type ProviderWriteResult,
  type RemotePost,
  type SendGuard,
  toSuccess,
} from '@tgmirror/provider-sdk';
import { getStatusPath, type MastodonClient } from './client.ts';
import { hasStatus, isGone } from './failures.ts';
import { diagnoseCreate, diagnoseMedia, diagnoseMissingRoute, PARENT_MISSING } from './rejections.ts';
import { adaptPart, type Software } from './software.ts';
import {
  createdStatusSchema,
  hasUploads,
  listUploadedAttachments,
  statusReferenceSchema,
  statusSchema,
  toRemotePost,
} from './status.ts';
import { recordVisibility, resolveVisibility } from './visibility.ts';

const MEDIA_NOT_EDITABLE: Failure = { kind: 'refused', reason: 'snac cannot change the media of a published post' };

export async function createStatus(
  client: MastodonClient,
  software: Software,
  draft: Draft,
  sendGuard: SendGuard,
): Promise<Outcome<ProviderWriteResult>> {
  const parent = draft.thread?.parent;
  const visibility = await resolveVisibility(client, software, draft);
  if (visibility.kind !== 'done') return isGone(visibility) ? PARENT_MISSING : visibility;
  const result = await client.send({
    method: 'POST',
    path: '/api/v1/statuses',
    headers: { 'idempotency-key': draft.idempotencyKey },
    json: { ...toRequestBody(software, draft), visibility: visibility.value, in_reply_to_id: parent?.id },
    sendGuard,
  });
  const outcome = client.parseResponse(result, 'write', createdStatusSchema);
  if (outcome.kind === 'refused') return diagnoseCreate(client, outcome, parent, draft.uploads);
  if (outcome.kind !== 'done') return outcome;
  recordVisibility(client, outcome.value);
  return toSuccess({ remotePost: toRemotePost(outcome.value, client.url) });
}

/** A PUT clears every omitted field. It has no Idempotency-Key, as Pleroma would replay an earlier response. */
export async function editStatus(
  client: MastodonClient,
  software: Software,
  previous: RemotePost,
  draft: Draft,
  sendGuard: SendGuard,
): Promise<Outcome<ProviderWriteResult>> {
  const path = getStatusPath(previous.id);
  const ids =
    software === 'snac'
      ? await readSnacAttachmentIds(client, path, draft)
      : toSuccess(draft.uploads.map(({ id }) => id));
  if (ids.kind !== 'done') return ids;
  const descriptions = ids.value.map((id, index) => ({ id, description: draft.part.media[index]?.alt ?? '' }));
  const json = { ...toRequestBody(software, draft), media_attributes: descriptions };
  const result = await client.send({ method: 'PUT', path, json, sendGuard });
  const missingRoute = await diagnoseMissingRoute(client, 'PUT', previous.id, result);
  if (missingRoute) return missingRoute;

  const outcome = parseWriteResponse(client, result);
  if (outcome.kind !== 'refused' || isGone(outcome)) return outcome;
  // GoToSocial rejects an edit that changes nothing, such as the repeat of one whose response was lost.
  if (hasStatus(result, 422) && outcome.reason.includes('status was not changed'))
    return toSuccess({ remotePost: previous });
  if (draft.uploads.length === 0) return outcome;
  const status = await client.get(path, statusSchema);
  if (status.kind !== 'done') return status;
  const attached = status.value.media_attachments.map(({ id }) => id);
  const newUploads = draft.uploads.filter(({ id }) => !attached.includes(id));
  return diagnoseMedia(client, outcome, newUploads);
}

/** Without `delete_media` the files would stay at their public URLs for another day. */
export async function deleteStatus(
  client: MastodonClient,
  remotePost: RemotePost,
  sendGuard: SendGuard,
): Promise<Outcome<void>> {
  const result = await client.send({
    method: 'DELETE',
    path: `${getStatusPath(remotePost.id)}?delete_media=true`,
    sendGuard,
  });
  const outcome =
    (await diagnoseMissingRoute(client, 'DELETE', remotePost.id, result)) ?? parseWriteResponse(client, result);
  return outcome.kind === 'done' || isGone(outcome) ? toSuccess(undefined) : outcome;
}

/** A 403 here concerns this status or this scope alone, and publishing needs neither. */
export async function sendReaction(
  client: MastodonClient,
  reaction: 'favourite' | 'reblog',
  remotePost: RemotePost,
  sendGuard: SendGuard,
): Promise<Outcome<void>> {
  const result = await client.send({ method: 'POST', path: `${getStatusPath(remotePost.id)}/${reaction}`, sendGuard });
  if (!hasStatus(result, 403))
    return mapSuccess(client.parseResponse(result, 'write', statusReferenceSchema), () => undefined);
  const advice = reaction === 'favourite' ? 'The token needs the scope write:favourites' : 'The status may be private';
  return { kind: 'refused', reason: `Mastodon denied the request (HTTP 403). ${advice}` };
}

function parseWriteResponse(client: MastodonClient, result: HttpResult): Outcome<ProviderWriteResult> {
  return mapSuccess(client.parseResponse(result, 'write', statusReferenceSchema), (status) => ({
    remotePost: toRemotePost(status, client.url),
  }));
}

/** snac ignores `media_ids` in an edit, and identifies alt texts by attachment id, which is not the upload id. */
async function readSnacAttachmentIds(
  client: MastodonClient,
  path: string,
  { uploads }: Draft,
): Promise<Outcome<string[]>> {
  const status = await client.get(path, statusSchema);
  if (status.kind !== 'done') return status;
  if (!hasUploads(status.value, uploads)) return MEDIA_NOT_EDITABLE;
  return toSuccess(listUploadedAttachments(status.value).map(({ id }) => id));
}

function toRequestBody(software: Software, draft: Draft): Record<string, unknown> {
  const part = adaptPart(draft.part, software, draft.thread !== undefined);
  return {
    status: part.text,
    // On GoToSocial and Pleroma an account may default to Markdown.
    content_type: 'text/plain',
    media_ids: draft.uploads.map(({ id }) => id),
    spoiler_text: part.contentWarning ?? '',
    // If omitted, a create follows the account's setting, and an edit clears the flag.
    sensitive: part.sensitive || part.contentWarning ? true : undefined,
    language: part.language,
  };
}
