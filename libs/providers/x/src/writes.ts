import { HOUR, SECOND } from '@tgmirror/base';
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
import * as z from 'zod';
import { type ApiError, createApiError, errorsSchema } from './api-error.ts';
import type { ApiRequest, ResponseHandling, XClient } from './client.ts';
import {
  classifyCreateRejection,
  classifyEditRejection,
  classifyLikeRejection,
  createRejection,
  EDIT_RULES,
  isNotFound,
} from './failures.ts';
import { fetchPost } from './locate.ts';
import { getCreationTime, getPostPath, idSchema, toRemotePost } from './post.ts';
import { removeForbiddenCharacters } from './text.ts';

/** For this long, a new post may be unknown to the X server that receives a reply to it. */
const REPLICATION_DELAY_MS = 10 * SECOND;

/** The longer of the two edit windows that X documents. */
const MAX_EDIT_AGE_MS = HOUR;

const createdSchema = z.object({ data: z.object({ id: idSchema }) });

/** X confirms a deletion, like or repost with one flag in `data`, and may reject one in a 200. */
const confirmationSchema = z
  .object({ data: z.record(z.string(), z.unknown()).optional(), errors: errorsSchema })
  .refine(({ data, errors }) => data ?? errors);

export function createPost(client: XClient, draft: Draft, sendGuard: SendGuard): Promise<Outcome<ProviderWriteResult>> {
  const parent = draft.thread?.parent;
  const isParentRecent =
    parent !== undefined && Math.abs(client.clock.now() - getCreationTime(parent.id)) < REPLICATION_DELAY_MS;
  return sendPost(client, toRequestBody(draft), sendGuard, (apiError) =>
    classifyCreateRejection(apiError, isParentRecent),
  );
}

/** Creates a new post that replaces `previous`, which must be the newest version. */
export async function editPost(
  client: XClient,
  previous: RemotePost,
  draft: Draft,
  sendGuard: SendGuard,
): Promise<Outcome<ProviderWriteResult>> {
  // X's rejection could be misclassified as the write limit, and would then suspend the account at every retry.
  if (client.clock.now() - getCreationTime(previous.id) > MAX_EDIT_AGE_MS) {
    return {
      kind: 'refused',
      cause: 'not-editable',
      reason: `The post is too old for X to accept an edit. ${EDIT_RULES}`,
    };
  }
  return sendPost(
    client,
    { ...toRequestBody(draft), edit_options: { previous_post_id: previous.id } },
    sendGuard,
    classifyEditRejection,
  );
}

/** X's response for an already deleted post is undocumented, so any other rejection is verified by a lookup. */
export async function deletePost(
  client: XClient,
  remotePost: RemotePost,
  sendGuard: SendGuard,
): Promise<Outcome<void>> {
  const outcome = await sendConfirmedWrite(
    client,
    { method: 'DELETE', path: getPostPath(remotePost.id), sendGuard },
    'deleted',
  );
  if (outcome.kind !== 'refused') return outcome;
  const post = outcome.cause === 'gone' ? outcome : await fetchPost(client, remotePost.id);
  if (post.kind === 'refused') return post.cause === 'gone' ? toSuccess(undefined) : outcome;
  return post.kind === 'done' ? outcome : post;
}

export function likePost(
  client: XClient,
  userId: string,
  remotePost: RemotePost,
  sendGuard: SendGuard,
): Promise<Outcome<void>> {
  const path = `/2/users/${userId}/likes`;
  return sendConfirmedWrite(
    client,
    { method: 'POST', path, json: { tweet_id: remotePost.id }, sendGuard },
    'liked',
    classifyLikeRejection,
  );
}

export function repostPost(
  client: XClient,
  userId: string,
  remotePost: RemotePost,
  sendGuard: SendGuard,
): Promise<Outcome<void>> {
  const path = `/2/users/${userId}/retweets`;
  return sendConfirmedWrite(
    client,
    { method: 'POST', path, json: { tweet_id: remotePost.id }, sendGuard },
    'retweeted',
  );
}

async function sendPost(
  client: XClient,
  json: unknown,
  sendGuard: SendGuard,
  onRejection: (apiError: ApiError) => Failure,
): Promise<Outcome<ProviderWriteResult>> {
  const created = await client.call(
    { method: 'POST', path: '/2/tweets', json, sendGuard },
    { intent: 'write', schema: createdSchema, onRejection },
  );
  return mapSuccess(created, ({ data }) => ({ remotePost: toRemotePost(data.id) }));
}

/** X rejects an empty `text` or `media_ids`, so empty fields are omitted. */
function toRequestBody({ part, uploads, thread }: Draft): Record<string, unknown> {
  return {
    text: removeForbiddenCharacters(part.text) || undefined,
    media: uploads.length > 0 ? { media_ids: uploads.map(({ id }) => id) } : undefined,
    reply: thread && { in_reply_to_tweet_id: thread.parent.id },
  };
}

async function sendConfirmedWrite(
  client: XClient,
  call: ApiRequest,
  flag: 'deleted' | 'liked' | 'retweeted',
  overrideAccountFailure?: ResponseHandling<unknown>['overrideAccountFailure'],
): Promise<Outcome<void>> {
  const onRejection = (apiError: ApiError): Failure =>
    createRejection(`The post was not ${flag} on X`, apiError, isNotFound(apiError) ? 'gone' : undefined);
  const outcome = await client.call(call, {
    intent: 'write',
    schema: confirmationSchema,
    onRejection,
    overrideAccountFailure,
  });
  if (outcome.kind !== 'done') return outcome;
  const { data, errors = [] } = outcome.value;
  return data?.[flag] === true ? toSuccess(undefined) : onRejection(createApiError(200, errors));
}
