import { SECOND } from '@tgmirror/base';
import { startVerification, VERIFICATION_DELAY_MS, type Verification } from '@tgmirror/publication';
import type { Transaction } from '@tgmirror/store';

const VERIFICATION_BATCH_SIZE = 1000;

/** A newer post may not be readable yet. */
const MIN_POST_AGE_MS = 2 * SECOND;

/**
 * If one of the account's verifications is due, returns those of all its new posts. Each is postponed, so that it is
 * claimed again only if no result is recorded.
 */
export function claimVerifications({ social }: Transaction, accountId: number, now: number): Verification[] {
  const { unverifiedPublications, publications } = social;
  if (unverifiedPublications.listDueIds(accountId, now, 1).length === 0) return [];
  const dueBy = now + VERIFICATION_DELAY_MS - MIN_POST_AGE_MS;
  return unverifiedPublications.listDueIds(accountId, dueBy, VERIFICATION_BATCH_SIZE).flatMap((id) => {
    const publication = publications.get(id);
    if (!publication) return [];
    const { verification, retryAt } = startVerification(publication, now);
    unverifiedPublications.postpone(id, retryAt);
    return verification;
  });
}
