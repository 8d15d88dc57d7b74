import { type Outcome, type RemotePost, toSuccess } from '@tgmirror/provider-sdk';
import { getStatusPath, type MastodonClient } from './client.ts';
import { isGone } from './failures.ts';
import { fetchTimelinePage, getAccountStatusesPath } from './scan.ts';
import { statusReferenceSchema } from './status.ts';

/**
 * Returns the ids of the `remotePosts` that the server does not store. Mastodon's spam filter responds to a create with
 * an unsaved status. The account's timeline confirms a page of posts at once; any other post is requested by its id.
 */
export async function findMissingStatuses(
  client: MastodonClient,
  accountId: string,
  remotePosts: RemotePost[],
  since: number,
): Promise<Outcome<string[]>> {
  const unlistedIds = new Set(remotePosts.map(({ id }) => id));
  for (let maxId: string | undefined; unlistedIds.size > 0;) {
    const page = await fetchTimelinePage(client, getAccountStatusesPath(accountId), maxId ? { max_id: maxId } : {});
    if (page.kind !== 'done') return page;
    for (const { id } of page.value) unlistedIds.delete(id);
    const last = page.value.at(-1);
    if (!last || last.id === maxId || last.created_at < since) break;
    maxId = last.id;
  }
  const missingIds: string[] = [];
  for (const id of unlistedIds) {
    const status = await client.get(getStatusPath(id), statusReferenceSchema);
    if (isGone(status)) missingIds.push(id);
    else if (status.kind !== 'done') return status;
  }
  return toSuccess(missingIds);
}
