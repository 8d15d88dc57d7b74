import { DAY } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { addCost, checkBudget, getSpendingToday } from '../src/budget.ts';

const DAILY_BUDGET = 4;

test.each([
  ['the same day', { day: 10, dollars: 6, correctionDollars: 2 }, 6],
  ['an overdraft of the day before', { day: 9, dollars: 6, correctionDollars: 3 }, 2],
  ['corrections within the budget', { day: 9, dollars: 4, correctionDollars: 3 }, 0],
  ['an overdraft that an idle day has repaid', { day: 8, dollars: 8, correctionDollars: 4 }, 0],
  ['new posts under a higher budget', { day: 9, dollars: 20, correctionDollars: 0 }, 0],
  ['a clock that was stepped back across midnight', { day: 11, dollars: 3, correctionDollars: 0 }, 3],
])("today's spending after %s", (_name, spending, expected) => {
  expect(getSpendingToday(spending, DAILY_BUDGET, 10 * DAY).dollars).toBe(expected);
});

test('unlimited new posts and corrections exceed the budget by one overdraft, whatever the number of days', () => {
  const dayCount = 30;
  const totals = { live: 0, correction: 0 };
  let spending = { day: 0, dollars: 0, correctionDollars: 0 };
  for (let now = DAY; now <= dayCount * DAY; now += DAY) {
    for (const cost of (['live', 'correction'] as const).map((kind) => ({ kind, dollars: 1 }))) {
      while (!checkBudget(spending, cost, DAILY_BUDGET, now)) {
        spending = addCost(spending, cost, DAILY_BUDGET, now);
        totals[cost.kind] += cost.dollars;
      }
    }
  }
  expect(totals).toEqual({ live: DAILY_BUDGET, correction: dayCount * DAILY_BUDGET });
});
