import { toIsoTime } from '@tgmirror/base';
import { type Failure, type Outcome, type RemoteMatch, toSuccess, type UnconfirmedWrite } from '@tgmirror/provider-sdk';
import * as z from 'zod';
import { createApiError, errorsSchema } from './api-error.ts';
import type { XClient } from './client.ts';
import { findAccountError } from './failures.ts';
import { matchesWrite } from './match.ts';
import { POST_FIELDS, postSchema, toRemotePost, type XPost } from './post.ts';

/** X truncates a timeline at this many posts, without reporting it. */
const MAX_TIMELINE_POSTS = 3200;

const pageSchema = z.object({
  data: z.array(postSchema).optional(),
  meta: z.object({ result_count: z.number().optional(), next_token: z.string().optional() }).optional(),
  errors: errorsSchema,
});

interface TimelinePage {
  posts: XPost[];
  next?: string;
}

/** The account's posts since `since` that match any of `writes`. Only a missing `next_token` ends the timeline. */
export async function scanTimeline(
  client: XClient,
  userId: string,
  writes: UnconfirmedWrite[],
  since: number,
): Promise<Outcome<RemoteMatch[]>> {
  const posts = new Map<string, XPost>();
  const tokens = new Set<string | undefined>();
  let token: string | undefined;
  do {
    if (tokens.has(token)) return createIncompleteScanFailure('its pages repeat');
    tokens.add(token);
    const page = await fetchTimelinePage(client, userId, since, token);
    if (page.kind !== 'done') return page;
    for (const post of page.value.posts) posts.set(post.id, post);
    token = page.value.next;
  } while (token);
  const timeline = [...posts.values()];
  if (isTruncated(timeline, writes))
    return createIncompleteScanFailure(`it shows only the last ${MAX_TIMELINE_POSTS} posts`);
  return toSuccess(timeline.flatMap((post) => findMatches(post, writes)));
}

/** One page of the timeline, replies included. X may report a failure in a 200 that has no `data`. */
export async function fetchTimelinePage(
  client: XClient,
  userId: string,
  since: number,
  token?: string,
): Promise<Outcome<TimelinePage>> {
  const query = {
    ...POST_FIELDS,
    max_results: '100',
    start_time: toIsoTime(since).replace(/\.\d+Z$/, 'Z'),
    ...(token && { pagination_token: token }),
  };
  const path = `/2/users/${userId}/tweets`;
  const page = await client.call({ method: 'GET', path, query }, { intent: 'read', schema: pageSchema });
  if (page.kind !== 'done') return page;
  const { data, meta, errors = [] } = page.value;
  const isEmpty = meta !== undefined && !meta.result_count && errors.length === 0;
  if (data || isEmpty) return toSuccess({ posts: data ?? [], next: meta?.next_token });
  const apiError = createApiError(200, errors);
  return findAccountError(apiError) ?? createIncompleteScanFailure(`X sent no posts (${apiError.summary})`);
}

/** A timeline at its limit still covers the writes that were drafted after its oldest post. */
function isTruncated(timeline: XPost[], writes: UnconfirmedWrite[]): boolean {
  const oldest = timeline[MAX_TIMELINE_POSTS - 1];
  return oldest !== undefined && writes.some(({ draft }) => draft.createdAt <= oldest.createdAt);
}

function findMatches(post: XPost, writes: UnconfirmedWrite[]): RemoteMatch[] {
  const matchedIndexes = writes.flatMap((write, index) => (matchesWrite(write, post) ? [index] : []));
  return matchedIndexes.length > 0
    ? [{ remotePost: toRemotePost(post.id), createdAt: post.createdAt, matchedIndexes }]
    : [];
}

const createIncompleteScanFailure = (cause: string): Failure => ({
  kind: 'not-sent',
  reason: `The X timeline could not be read in full: ${cause}`,
});
