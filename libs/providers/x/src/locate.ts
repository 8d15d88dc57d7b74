import { type Failure, type Outcome, toSuccess } from '@tgmirror/provider-sdk';
import * as z from 'zod';
import { type ApiError, createApiError, errorsSchema } from './api-error.ts';
import type { XClient } from './client.ts';
import { classifyRejection, createRejection, isNotFound } from './failures.ts';
import { getPostPath, POST_FIELDS, postSchema, type XPost } from './post.ts';

const X_HOST = /^(?:(?:www|mobile)\.)?(?:x|twitter)\.com$/;

const lookupSchema = z.object({ data: postSchema.optional(), errors: errorsSchema });

/** The id in a post's URL, or a bare id. Other networks have URLs of the same shape, so the host must be X's. */
export function parsePostId(reference: string, apiUrl: string): string | undefined {
  if (/^\d{1,19}$/.test(reference)) return reference;
  const url = URL.parse(reference.includes('://') ? reference : `https://${reference}`);
  if (!url || !(X_HOST.test(url.host) || url.host === new URL(apiUrl).host)) return undefined;
  return /\/status(?:es)?\/(\d{1,19})(?:\/|$)/i.exec(url.pathname)?.[1];
}

/** One post. X reports a deleted one in a 200 without `data`; the outcome then has the cause `gone`. */
export async function fetchPost(client: XClient, id: string): Promise<Outcome<XPost>> {
  const found = await client.call(
    {
      method: 'GET',
      path: getPostPath(id),
      query: { ...POST_FIELDS, expansions: `${POST_FIELDS.expansions},author_id` },
    },
    { intent: 'read', schema: lookupSchema, onRejection: classifyLookupRejection },
  );
  if (found.kind !== 'done') return found;
  const { data, errors = [] } = found.value;
  return data ? toSuccess(data) : classifyLookupRejection(createApiError(200, errors));
}

const classifyLookupRejection = (apiError: ApiError): Failure =>
  isNotFound(apiError) ? createRejection('X has no such post', apiError, 'gone') : classifyRejection(apiError);
