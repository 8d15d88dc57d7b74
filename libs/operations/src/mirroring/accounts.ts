import { toIsoTime, UserError } from '@tgmirror/base';
import type { AccountConfig } from '@tgmirror/config';
import { applyCommand, getSpendingToday, STATUSES } from '@tgmirror/publication';
import { getAccountConfig, getDailyBudget } from '@tgmirror/publisher';
import { getAccountSpending, type Transaction } from '@tgmirror/store';
import type { OperationContext } from '../context.ts';
import type { AccountRow } from '../contracts/accounts.ts';
import type { OperationResult, ParsedInput } from '../contracts/index.ts';
import { formatOptionalTime } from '../polling/views.ts';
import { describeMirrorQueuePause } from '../queue-status.ts';
import { findAccountNotice } from './account-notice.ts';
import { describeAccountSuspension } from './views.ts';

export function listAccountRows(context: OperationContext): AccountRow[] {
  return Object.entries(context.config.accounts).map(([name, config]) => toAccountRow(context, name, config));
}

function toAccountRow(context: OperationContext, name: string, config: AccountConfig): AccountRow {
  const { accounts, reports, waitingPublications } = context.store.social;
  const now = context.clock.now();
  const account = accounts.findByName(name);
  const id = account?.id ?? 0;
  const backoffUntil = account && account.backoffUntil > now ? account.backoffUntil : undefined;
  const backoffState = account?.backoffKind === 'rate-limit' ? 'rate_limited' : 'outage';
  const heads = waitingPublications.listHeads(id, 'live');
  const overBudgetHead = heads.find(({ cause, dueAt }) => cause === 'budget' && dueAt > now);
  const retryAt = backoffUntil ?? overBudgetHead?.dueAt;
  const oldest = Math.min(...heads.map((head) => head.waitingSince ?? Infinity));
  const budget = getDailyBudget(config);
  const spent = account ? getSpendingToday(getAccountSpending(account), budget, now).dollars : 0;
  // A running service may have the variable, and pauses the account if it does not.
  const incompleteReason =
    config.incompleteReason && !context.store.reloads.hasLocalService() ? config.incompleteReason : undefined;
  const pausedBy = account?.pausedBy ?? (incompleteReason ? 'network' : null);
  const counts = STATUSES.map((status) => [status, reports.count(id, status)]);
  return {
    account: name,
    provider: config.provider,
    handle: account?.handle ?? null,
    state: pausedBy ? 'paused' : backoffUntil ? backoffState : overBudgetHead ? 'over_budget' : 'active',
    reason:
      incompleteReason ??
      (account && describeAccountSuspension(context, account)) ??
      describeMirrorQueuePause(context, config.provider) ??
      (overBudgetHead ? `A post is waiting. ${overBudgetHead.reason}` : null),
    notice: findAccountNotice(context, name, config) ?? null,
    paused_by: pausedBy,
    retry_at: formatOptionalTime(retryAt ?? null),
    publications: Object.fromEntries(counts),
    oldest_waiting_at: oldest <= now ? toIsoTime(oldest) : null,
    last_post_at: formatOptionalTime(reports.getLastPublishedAt(id) ?? null),
    spent_today: budget === Infinity ? null : Number(spent.toFixed(3)),
    daily_budget: budget === Infinity ? null : budget,
    rate_limit_waits: account?.rateLimitWaits ?? 0,
    lost_leases: account?.lostLeases ?? 0,
  };
}

async function updateAccount(
  context: OperationContext,
  name: string,
  update: (transaction: Transaction, accountId: number) => void,
): Promise<AccountRow> {
  const config = getAccountConfig(context.config.accounts, name);
  await context.mirroring.write((transaction) =>
    update(transaction, context.store.social.accounts.findIdByName(name) ?? 0),
  );
  return toAccountRow(context, name, config);
}

export function pauseAccount(
  context: OperationContext,
  { account, reason }: ParsedInput<'accounts.pause'>,
): Promise<OperationResult<'accounts.pause'>> {
  return updateAccount(context, account, ({ social }, id) =>
    social.accounts.update(id, { pausedBy: 'operator', pauseReason: reason }),
  );
}

/** Throws if the network paused the account `name` and still rejects it, since the next request would pause it again. */
async function assertNotRejected({ store, mirroring }: OperationContext, name: string): Promise<void> {
  if (store.social.accounts.findByName(name)?.pausedBy !== 'network') return;
  const outcome = await (await mirroring.publishers.createProvider(name)).checkAccess();
  if (outcome.kind === 'operator') throw new UserError('refused', `${name} stays paused. ${outcome.reason}`);
}

export async function resumeAccount(
  context: OperationContext,
  { account, skip }: ParsedInput<'accounts.resume'>,
): Promise<OperationResult<'accounts.resume'>> {
  await assertNotRejected(context, account);
  return updateAccount(context, account, (transaction, accountId) => {
    const { accounts, publications } = transaction.social;
    const waiting = skip ? publications.listMatching({ accountId, status: 'waiting' }) : [];
    for (const publication of waiting) {
      publications.update(publication, applyCommand(publication, { name: 'skip' }, context.clock.now()));
    }
    accounts.resume(accountId);
    context.mirroring.planner.scheduler.schedule(transaction, accountId);
  });
}
