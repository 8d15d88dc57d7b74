import { computeBackoffMs } from '@tgmirror/base';
import { applyInterruptedPreparation } from '@tgmirror/publication';
import type { Account, Transaction } from '@tgmirror/store';

/** Counts a failure for each publication that the account's last session was preparing when it lost its lease. */
export function recordInterruptedPreparations({ social, clock }: Transaction, { id, preparingIds }: Account): void {
  if (!preparingIds) return;
  for (const publication of preparingIds.flatMap((publicationId) => social.publications.get(publicationId) ?? [])) {
    const result = applyInterruptedPreparation(publication, { now: clock.now(), getBackoffMs: computeBackoffMs });
    social.publications.recordResult(publication.id, publication.rowVersion, undefined, result);
  }
  social.accounts.update(id, { preparingIds: null });
}
