import type { Logger } from '@tgmirror/base';
import { toSuccess } from '@tgmirror/provider-sdk';
import { MAX_CLOCK_SKEW_MS } from '@tgmirror/publication';
import type { PublishSessionDeps } from './publish-session.ts';
import type { AccountClaim } from './publish-store.ts';

/**
 * Checks that the network stores the posts of `verifications`. It only reads, so it runs without the account's lease
 * and delays no post. After a failure, the store hands out the same verifications again later.
 */
export async function verifyPosts(
  { provider, store }: Pick<PublishSessionDeps, 'provider' | 'store'>,
  { verifications, remoteId }: AccountClaim,
  log: Logger,
): Promise<void> {
  if (verifications.length === 0) return;
  // To the credentials of another account, a private post would appear to be missing.
  const identity = await provider.getIdentity();
  if (identity.kind !== 'done' || identity.value.id !== remoteId) return;
  const remotePosts = verifications.flatMap((verification) => verification.remotePosts);
  const since = Math.min(...verifications.map((verification) => verification.since)) - MAX_CLOCK_SKEW_MS;
  const outcome = (await provider.findMissingPosts?.(remotePosts, since)) ?? toSuccess<string[]>([]);
  if (outcome.kind !== 'done') return log.warn({ reason: outcome.reason }, 'new posts could not be verified');
  const missingIds = new Set(outcome.value);
  for (const { id, url } of remotePosts) if (missingIds.has(id)) log.warn({ url }, 'new post is not on the network');
  await store.recordVerifications(
    verifications.map((verification) => {
      const checkedIds = verification.remotePosts.map(({ id }) => id);
      return { id: verification.id, checkedIds, missingIds: checkedIds.filter((id) => missingIds.has(id)) };
    }),
  );
}
