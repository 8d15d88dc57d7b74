import * as z from 'zod';
import { createOkResponse, type FakeResponse } from '../core/http-messages.ts';
import { parseOrReject } from '../core/validate.ts';
import { isCurrent, type Tweet, type XAccount } from './account.ts';
import { createInvalidRequest } from './responses.ts';
import { floorToSecond, parseRequestedFields, toTweetJson } from './wire.ts';

const MAX_TIMELINE_POSTS = 3200;

const timeSchema = z.iso.datetime({ offset: true }).transform((text) => Date.parse(text));
const id = z.string().regex(/^\d+$/).transform(BigInt);
const querySchema = z.object({
  max_results: z.coerce.number().int().min(5).max(100).default(10),
  start_time: timeSchema.default(0),
  end_time: timeSchema.default(Number.MAX_SAFE_INTEGER),
  since_id: id.default(0n),
  until_id: id.default(2n ** 63n),
  exclude: z.string().default(''),
  // The index at which the scan resumes, prefixed with `e` if the preceding empty page was served, and else `p`.
  pagination_token: z
    .string()
    .regex(/^[pe]\d+$/)
    .optional(),
});

type Query = z.infer<typeof querySchema>;

/** One page of `GET /2/users/:id/tweets`, newest first. An empty page has no `data`. */
export function getTimelinePage(account: XAccount, parameters: URLSearchParams, now: number): FakeResponse {
  const query = parseOrReject(querySchema, Object.fromEntries(parameters), createInvalidRequest);
  const { pageSize, emptyPages, timelineLagMs } = account.settings;
  const token = query.pagination_token ?? `p${account.tweets.length - 1}`;
  const start = Number(token.slice(1));
  if (emptyPages && token.startsWith('p') && start >= 0)
    return createOkResponse({ meta: { result_count: 0, next_token: `e${start}` } });

  const page: Tweet[] = [];
  let next_token: string | undefined;
  for (let index = start; index >= account.tweets.length - MAX_TIMELINE_POSTS && !next_token; index--) {
    const tweet = account.tweets[index];
    if (!tweet || floorToSecond(tweet.createdAt) < query.start_time || BigInt(tweet.id) <= query.since_id) break;
    if (now - tweet.createdAt < timelineLagMs || !matchesQuery(tweet, query)) continue;
    if (page.length < Math.min(query.max_results, pageSize)) page.push(tweet);
    else next_token = `p${index}`;
  }
  const fields = parseRequestedFields(parameters);
  return createOkResponse({
    data: page.length > 0 ? page.map((tweet) => toTweetJson(tweet, fields)) : undefined,
    meta: { result_count: page.length, newest_id: page[0]?.id, oldest_id: page.at(-1)?.id, next_token },
  });
}

function matchesQuery(tweet: Tweet, query: Query): boolean {
  if (tweet.parent && query.exclude.includes('replies')) return false;
  return isCurrent(tweet) && tweet.createdAt < query.end_time && BigInt(tweet.id) < query.until_id;
}
