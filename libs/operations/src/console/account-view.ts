import { MINUTE, toIsoTime } from '@tgmirror/base';
import type { OperationContext } from '../context.ts';
import type { AccountRow } from '../contracts/accounts.ts';
import { listAccountRows } from '../mirroring/accounts.ts';
import { createAccountLabeler, getProviderColor, getProviderLabel } from './accounts.ts';
import type { ParsedConsoleInput } from './contracts.ts';
import { simplifyReason } from './reasons.ts';
import type { AccountList, AccountView } from './schemas.ts';

const MAX_HEALTHY_LAG_MS = MINUTE;

const getSortRank = ({ health }: AccountView): number => (health === 'stopped' ? 0 : health === 'active' ? 2 : 1);

/** Stopped accounts come first, and healthy ones last. */
export function toAccountViews(context: OperationContext, rows: AccountRow[]): AccountView[] {
  const getLabel = createAccountLabeler(context);
  const views = rows.map((row): AccountView => {
    const config = context.config.accounts[row.account];
    return {
      ...row,
      reason: row.reason && simplifyReason(context, row.reason.replace(/^The account is paused\. (?=.)/, '')),
      label: getLabel(row),
      color: getProviderColor(context, row.provider),
      health: getHealth(row, context.clock.now()),
      can_log_in: config?.definition.getLoginSelector?.(config, row.account) !== undefined,
    };
  });
  return views.sort((a, b) => getSortRank(a) - getSortRank(b));
}

function getHealth({ state, paused_by, oldest_waiting_at: since }: AccountRow, now: number): AccountView['health'] {
  if (state === 'paused' && paused_by !== 'operator') return 'stopped';
  return state === 'active' && since && now - Date.parse(since) > MAX_HEALTHY_LAG_MS ? 'behind' : state;
}

export function findAccounts(context: OperationContext, { query, limit }: ParsedConsoleInput<'accounts'>): AccountList {
  const words = query.toLowerCase().split(/\s+/);
  const matches = toAccountViews(context, listAccountRows(context)).filter(({ account, provider, handle, health }) => {
    const text = `${account} ${getProviderLabel(context, provider)} @${handle ?? ''} ${health}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
  return { now: toIsoTime(context.clock.now()), accounts: matches.slice(0, limit), account_count: matches.length };
}
