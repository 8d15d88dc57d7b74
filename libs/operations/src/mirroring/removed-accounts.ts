import { UNFINISHED_STATUSES } from '@tgmirror/publication';
import type { OperationContext } from '../context.ts';
import type { FleetStatus } from '../contracts/status.ts';

/** The accounts that the configuration no longer names, and that still have unfinished publications. */
export function listRemovedAccounts({ config, store }: OperationContext): FleetStatus['removed_accounts'] {
  const { accounts, reports } = store.social;
  const configuredIds = new Set(Object.keys(config.accounts).map((name) => accounts.findIdByName(name)));
  return accounts
    .list()
    .filter(({ id }) => !configuredIds.has(id))
    .flatMap(({ id, name, provider, handle }) => {
      const counts = UNFINISHED_STATUSES.map((status) => [status, reports.count(id, status)] as const);
      const summary = counts.flatMap(([status, count]) => (count > 0 ? `${count} ${status}` : [])).join(', ');
      if (!summary) return [];
      const message =
        `${name}${handle ? ` (${handle})` : ''} is no longer in the configuration, and has unfinished publications: ` +
        `${summary}. Nothing is published or deleted there until it is added again.`;
      return { account: name, provider, publications: Object.fromEntries(counts), message };
    });
}
