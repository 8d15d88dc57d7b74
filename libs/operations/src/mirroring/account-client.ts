import { toIsoTime, UserError } from '@tgmirror/base';
import { applySuspension } from '@tgmirror/planning';
import type { Outcome, Provider } from '@tgmirror/provider-sdk';
import { addCost, checkBudget } from '@tgmirror/publication';
import { getAccountConfig, getDailyBudget } from '@tgmirror/publisher';
import { getAccountSpending } from '@tgmirror/store';
import type { OperationContext } from '../context.ts';
import { unwrapProviderOutcome } from './provider-outcome.ts';
import { describeAccountSuspension } from './views.ts';

/** A provider for direct requests, subject to the rate limit and the daily budget of its account. */
export interface AccountClient {
  provider: Provider;
  /** Returns the value or throws. A rate limit is also stored, so that every process observes it. */
  unwrapOutcome<T>(outcome: Promise<Outcome<T>>): Promise<T>;
  /** Adds `dollars` to today's spending, or throws `rate_limited` if that would exceed the daily budget. */
  chargeBudget(dollars: number): Promise<void>;
}

/** Throws if the account `name` is paused or rate-limited. */
export async function createAccountClient(context: OperationContext, name: string): Promise<AccountClient> {
  const { store, mirroring, clock, config } = context;
  const { accounts } = store.social;
  const stored = await mirroring.write(() => accounts.findByName(name));
  const blockReason = stored && describeAccountSuspension(context, stored);
  if (blockReason && stored.pausedBy) throw new UserError('conflict', blockReason);
  if (blockReason && stored.backoffKind === 'rate-limit') {
    throw new UserError('rate_limited', blockReason, { retry_at: toIsoTime(stored.backoffUntil) });
  }
  return {
    provider: (await mirroring.publishers.get(name)).provider,
    async unwrapOutcome(pending) {
      const outcome = await pending;
      if (stored && outcome.kind === 'wait' && outcome.until) {
        const suspension = { kind: 'rate-limit', reason: outcome.reason, until: outcome.until } as const;
        await store.write((transaction) => applySuspension(transaction, stored, '', suspension));
      }
      return unwrapProviderOutcome(outcome);
    },
    chargeBudget: (dollars) =>
      store.write(({ social }) => {
        const account = accounts.findByName(name);
        if (!account || dollars === 0) return;
        const cost = { dollars, kind: 'live' } as const;
        const dailyBudget = getDailyBudget(getAccountConfig(config.accounts, name));
        const excess = checkBudget(getAccountSpending(account), cost, dailyBudget, clock.now());
        if (excess) throw new UserError('rate_limited', excess.reason, { retry_at: toIsoTime(excess.until) });
        social.accounts.saveSpending(account.id, addCost(getAccountSpending(account), cost, dailyBudget, clock.now()));
      }),
  };
}
