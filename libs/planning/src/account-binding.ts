import type { Identity } from '@tgmirror/provider-sdk';
import type { AccountLease } from '@tgmirror/publisher';
import type { Transaction } from '@tgmirror/store';
import { applySuspension } from './account-state.ts';
import type { Planner } from './planner.ts';

const CREDENTIALS_MISMATCH_REASON =
  "A worker's credentials for this account belong to another account. Give every worker the same credentials, then run " +
  '`tgmirror accounts resume`.';

/**
 * Binds the leased account row to the remote account that its credentials belong to. Returns true if the session may
 * continue.
 *
 * If the remote account is not the assumed one, the name moves to its row, along with the publications that were
 * planned under these credentials and have not started. Started publications keep their `accountId`.
 */
export function bindRemoteAccount(
  transaction: Transaction,
  planner: Planner,
  { accountId, credentials }: AccountLease,
  { id: remoteId, handle }: Identity,
): boolean {
  const { social } = transaction;
  const { accounts, publications } = social;
  const assumed = accounts.get(accountId);
  if (!assumed) return false;
  const existing = accounts.findByRemoteId(assumed.provider, remoteId);
  if (existing ? existing.id === accountId : assumed.remoteId === null) {
    accounts.update(accountId, { remoteId, handle });
    return true;
  }

  const names = accounts.listNames().filter((name) => name.accountId === accountId && name.credentials === credentials);
  if (names.length === 0) {
    applySuspension(transaction, assumed, credentials, { kind: 'operator', reason: CREDENTIALS_MISMATCH_REASON });
    return false;
  }
  const actual = existing ?? accounts.add(assumed.provider, assumed.name);
  const since = assumed.remoteId === null ? 0 : Math.min(...names.map((name) => name.since));
  accounts.update(actual.id, { remoteId, handle });
  if (actual.pausedBy === 'network') accounts.resume(actual.id);
  for (const name of names) accounts.saveName({ ...name, accountId: actual.id });
  social.routes.copy(accountId, actual.id, since);

  for (const publication of publications.listMatching({ accountId })) {
    const source = social.sources.get(publication.sourceId);
    if (!source || publication.remoteState || publication.attempt || publication.createdAt < since) continue;
    const duplicate = publications.listBySource(source.id).find((other) => other.accountId === actual.id);
    if (duplicate || publication.cause === 'old') {
      publications.remove(publication.id);
      const target = planner.routing.getTarget(source.chatId, actual.id);
      planner.publications.plan(transaction, source, [{ target, existing: duplicate, options: { trigger: 'edit' } }]);
    } else publications.move(publication.id, actual.id);
  }
  planner.scheduler.schedule(transaction, actual.id);
  return false;
}
