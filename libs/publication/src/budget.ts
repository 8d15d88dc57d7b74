import { DAY, toIsoTime } from '@tgmirror/base';
import type { PublicationFields, RemoteState } from './publication.ts';

/** An account's spending on the last day that it spent anything. */
export interface Spending {
  /** UTC days since the epoch. */
  day: number;
  dollars: number;
  /** The part of `dollars` that changed published posts. */
  correctionDollars: number;
}

export interface Cost {
  /** A negative value refunds a request that definitely had no effect. */
  dollars: number;
  /**
   * - `backfill` may use half of the budget, except for the day's first post, which reserves the rest for live posts.
   * - `correction` changes a published post. It may overdraw the budget by what other posts have spent of it.
   */
  kind: 'live' | 'backfill' | 'correction';
}

export interface BudgetShortfall {
  reason: string;
  /** The start of the next UTC day. */
  until: number;
  /** The cost alone exceeds `dailyBudget`, so it is not covered after `until` either. */
  exceedsDailyBudget: boolean;
}

/** Keeps floating-point error from rejecting the last post that fits the budget. */
const ROUNDING_TOLERANCE = 1e-9;

const toUtcDay = (now: number): number => Math.floor(now / DAY);

/** A day starts with the amount by which corrections overdrew the day before, so the budget holds on average. */
export function getSpendingToday(spending: Spending, dailyBudget: number, now: number): Spending {
  const day = toUtcDay(now);
  // A clock that is stepped back across midnight starts no new day.
  if (spending.day === day || spending.day === day + 1) return spending;
  const overdraft = Math.min(spending.dollars - dailyBudget, spending.correctionDollars, dailyBudget);
  return { day, dollars: spending.day === day - 1 ? Math.max(0, overdraft) : 0, correctionDollars: 0 };
}

export function addCost(spending: Spending, { dollars, kind }: Cost, dailyBudget: number, now: number): Spending {
  if (dollars === 0) return spending;
  const today = getSpendingToday(spending, dailyBudget, now);
  return {
    day: today.day,
    dollars: Math.max(0, today.dollars + dollars),
    correctionDollars: Math.max(0, today.correctionDollars + (kind === 'correction' ? dollars : 0)),
  };
}

/** Returns undefined if today's remainder of `dailyBudget` covers the cost. */
export function checkBudget(
  spending: Spending,
  { dollars, kind }: Cost,
  dailyBudget: number,
  now: number,
): BudgetShortfall | undefined {
  const { dollars: spent, correctionDollars } = getSpendingToday(spending, dailyBudget, now);
  const isHalved = kind === 'backfill' && spent > 0;
  const limit = isHalved ? dailyBudget / 2 : dailyBudget;
  const counted = kind === 'correction' ? correctionDollars : spent;
  if (dollars === 0 || counted + dollars <= limit + ROUNDING_TOLERANCE) return undefined;
  const until = (toUtcDay(now) + 1) * DAY;
  const cost = `The post would cost $${dollars.toFixed(3)}`;
  if (dollars > dailyBudget + ROUNDING_TOLERANCE) {
    const reason = `${cost}, more than the whole daily budget of $${dailyBudget}. Raise daily_budget.`;
    return { reason, until, exceedsDailyBudget: true };
  }
  const reason =
    `${cost}, and $${spent.toFixed(3)} of the daily budget of $${dailyBudget} is spent. ` +
    (isHalved ? 'A backfill may use half. ' : '') +
    `The post must wait until ${toIsoTime(until)}, unless daily_budget is raised.`;
  return { reason, until, exceedsDailyBudget: false };
}

export function getCostKind({ track }: Pick<PublicationFields, 'track'>, remoteState: RemoteState): Cost['kind'] {
  if (remoteState.complete || remoteState.pendingEdit) return 'correction';
  return track === 'backfill' ? 'backfill' : 'live';
}
