import { type AccountConfig, type Config, hashCredentials } from '@tgmirror/config';
import { applyEvent } from '@tgmirror/publication';
import type { Transaction } from '@tgmirror/store';
import type { PublishJobScheduler } from './publish-job-scheduler.ts';

/**
 * Assigns an account row to each name in `configured`: the row that had the same credentials, else the row that had
 * the name, else a new row. `bindRemoteAccount` corrects a wrong assignment at the first login.
 */
export function syncAccounts({ social: { accounts }, clock }: Transaction, configured: Config['accounts']): void {
  const storedNames = accounts.listNames();
  const rowsByName = Map.groupBy(storedNames, (row) => row.name);
  const rowsByCredentials = Map.groupBy(storedNames, (row) => row.credentials);
  // An unset variable says nothing of who the account is.
  const getCredentials = (name: string, config: AccountConfig): string =>
    (config.incompleteReason && rowsByName.get(name)?.[0]?.credentials) || hashCredentials(config, name);
  const credentialsInUse = new Set(Object.entries(configured).map(([name, config]) => getCredentials(name, config)));
  for (const [name, config] of Object.entries(configured)) {
    const credentials = getCredentials(name, config);
    const sameCredentials = rowsByCredentials.get(credentials) ?? [];
    const sameName = rowsByName.get(name)?.find((row) => !credentialsInUse.has(row.credentials));
    const match = sameCredentials.find((row) => row.name === name) ?? sameCredentials[0] ?? sameName;
    const matchedAccount = match && accounts.get(match.accountId);
    const account = matchedAccount?.provider === config.provider ? matchedAccount : accounts.add(config.provider, name);
    const since = sameCredentials[0]?.since ?? clock.now();
    if (match?.name !== name || match.credentials !== credentials) {
      accounts.saveName({ name, accountId: account.id, credentials, since });
    }
    const isReconfigured = !config.incompleteReason && account.rejectedCredentials !== credentials;
    if (account.pausedBy === 'network' && isReconfigured) accounts.resume(account.id);
  }
}

/** Stores each account's daily budget. A change makes the publications that wait for budget due again. */
export function syncBudgets(
  transaction: Transaction,
  configured: Config['accounts'],
  scheduler: PublishJobScheduler,
): void {
  const { social, clock } = transaction;
  const changedIds = new Set<number>();
  for (const [name, config] of Object.entries(configured)) {
    const account = 'daily_budget' in config && social.accounts.findByName(name);
    if (!account || account.budget === config.daily_budget) continue;
    social.accounts.update(account.id, { budget: config.daily_budget });
    changedIds.add(account.id);
  }
  if (changedIds.size === 0) return;
  for (const waiting of social.publications.listMatching({ status: 'waiting', cause: 'budget' })) {
    if (!changedIds.has(waiting.accountId)) continue;
    social.publications.update(waiting, applyEvent(waiting, 'budget-changed', clock.now()));
    scheduler.schedule(transaction, waiting.accountId);
  }
}
