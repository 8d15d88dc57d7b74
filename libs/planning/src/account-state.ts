import type { AccountSuspension } from '@tgmirror/publisher';
import type { Account, Transaction } from '@tgmirror/store';

/** The lease that a publish session holds. The prefix is stored data. */
export const getAccountLeaseName = (accountId: number): string => `lane:${accountId}`;

/** Whether `account` is neither paused nor backing off at `now`. */
export const isRunnable = (account: Account, now: number): boolean =>
  account.pausedBy === null && account.backoffUntil <= now;

/**
 * Pauses `account` or makes it back off, as `suspension` says. Without a suspension, resets its outage state.
 * A pause lasts until the operator resumes the account, or configures other credentials than `credentials`.
 */
export function applySuspension(
  { social: { accounts } }: Transaction,
  account: Account,
  credentials: string,
  suspension: AccountSuspension | undefined,
): void {
  if (suspension?.kind === 'operator') {
    const pausedBy = account.pausedBy ?? 'network';
    accounts.update(account.id, { pausedBy, pauseReason: suspension.reason, rejectedCredentials: credentials });
  } else if (suspension) {
    accounts.update(account.id, {
      backoffUntil: suspension.until,
      backoffKind: suspension.kind,
      backoffReason: suspension.reason,
      outages: suspension.afterSuccess ? 1 : account.outages + 1,
      rateLimitWaits: account.rateLimitWaits + (suspension.kind === 'rate-limit' ? 1 : 0),
    });
  } else if (account.backoffKind) {
    accounts.update(account.id, { backoffKind: null, backoffReason: null, outages: 0 });
  }
}
