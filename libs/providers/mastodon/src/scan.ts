import { SECOND } from '@tgmirror/base';
import {
  type Failure,
  mapSuccess,
  type Outcome,
  type RemoteMatch,
  toSuccess,
  type UnconfirmedWrite,
} from '@tgmirror/provider-sdk';
import * as z from 'zod';
import type { MastodonClient } from './client.ts';
import { escalateRejection } from './failures.ts';
import { matchStatus } from './match.ts';
import type { Software } from './software.ts';
import { type Status, statusSchema, toRemotePost } from './status.ts';

const PAGE_SIZE = '40';

const NO_PAGING: Failure = {
  kind: 'refused',
  cause: 'unverifiable',
  reason: "The server does not support paging through the account's statuses",
};

const pageSchema = z.array(statusSchema);

/** The account's statuses since `since` that match a create in `writes`. Any failed read fails the whole scan. */
export async function scanStatuses(
  client: MastodonClient,
  software: Software,
  accountId: string,
  writes: UnconfirmedWrite[],
  since: number,
): Promise<Outcome<RemoteMatch[]>> {
  // Some servers report times in whole seconds.
  const statuses = await listOwnStatuses(client, software, accountId, since - (since % SECOND));
  if (statuses.kind !== 'done') return statuses;
  const remoteMatches: RemoteMatch[] = [];
  for (const status of statuses.value) {
    const matches = await matchStatus(client, software, status, writes);
    if (matches.kind !== 'done') return matches;
    const findIndexes = (expected: string): number[] =>
      matches.value.flatMap((match, index) => (match === expected ? index : []));
    const [matchedIndexes, partiallyMatchedIndexes] = [findIndexes('exact'), findIndexes('partial')];
    const remoteMatch = {
      remotePost: toRemotePost(status, client.url),
      createdAt: status.created_at,
      matchedIndexes,
    };
    if (matchedIndexes.length > 0) remoteMatches.push(remoteMatch);
    else if (partiallyMatchedIndexes.length > 0) remoteMatches.push({ ...remoteMatch, partiallyMatchedIndexes });
  }
  return toSuccess(remoteMatches);
}

/** The path of the account's own statuses, replies included. */
export const getAccountStatusesPath = (accountId: string): string =>
  `/api/v1/accounts/${encodeURIComponent(accountId)}/statuses`;

/** One page of a timeline, newest first. */
export async function fetchTimelinePage(
  client: MastodonClient,
  path: string,
  query: Record<string, string>,
): Promise<Outcome<Status[]>> {
  const search = new URLSearchParams({ exclude_reblogs: 'true', limit: PAGE_SIZE, ...query });
  return escalateRejection(await client.get(`${path}?${search}`, pageSchema));
}

async function listOwnStatuses(
  client: MastodonClient,
  software: Software,
  accountId: string,
  since: number,
): Promise<Outcome<Status[]>> {
  const accountPath = getAccountStatusesPath(accountId);
  // snac's account list omits followers-only posts, and has no paging in 2.75. Its home timeline omits muted posts.
  const isSnac = software === 'snac';
  const paged = await fetchPagesSince(client, isSnac ? '/api/v1/timelines/home' : accountPath, accountId, since);
  if (paged.kind !== 'done') return paged;
  return mapSuccess(isSnac ? await fetchTimelinePage(client, accountPath, {}) : toSuccess([]), (firstPage) => {
    const byId = new Map([...paged.value, ...firstPage].map((status) => [status.id, status]));
    return [...byId.values()].filter(
      (status) => status.account.id === accountId && status.created_at >= since && !status.reblog,
    );
  });
}

/** A short page does not end the timeline: a server may filter a page after applying its limit. */
async function fetchPagesSince(
  client: MastodonClient,
  path: string,
  accountId: string,
  since: number,
): Promise<Outcome<Status[]>> {
  const statuses: Status[] = [];
  const isOlder = (status: Status): boolean => status.created_at < since;
  for (;;) {
    const previous = statuses.at(-1);
    const page = await fetchTimelinePage(client, path, previous ? { max_id: previous.id } : {});
    if (page.kind !== 'done') return page;
    const last = page.value.at(-1);
    if (statuses.some(({ id }) => id === last?.id)) return NO_PAGING;
    statuses.push(...page.value);
    // Another account's status can be a recent boost of an old post.
    const lastOwn = page.value.findLast(({ account }) => account.id === accountId);
    if (page.value.every(isOlder) || (lastOwn && isOlder(lastOwn))) return toSuccess(statuses);
  }
}
