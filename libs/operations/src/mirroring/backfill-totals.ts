import { SECOND } from '@tgmirror/base';
import { type BackfillProjection, projectBackfillPost } from '@tgmirror/publication';
import { getAccountConfig, getDailyBudget } from '@tgmirror/publisher';
import { getAccountSpending } from '@tgmirror/store';
import type { OperationContext } from '../context.ts';
import type { BackfillResult } from '../contracts/backfill.ts';
import type { PlannedPost } from './backfill-plan.ts';
import { estimateCost, roundDollars } from './preview.ts';

/** The totals of up to this many posts are exact. */
export const MAX_EXACT_POSTS = 1000;

/** Past `MAX_EXACT_POSTS`, the share of posts that are priced is this number divided by their position. */
const PRICE_SAMPLE_FACTOR = 400;

const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** From 0 to 1, evenly spread and aperiodic, so that a sample does not align with a pattern in a channel's posts. */
export const getQuasirandomFraction = (index: number): number => (index * GOLDEN_RATIO) % 1;

interface AccountTotals {
  posts: number;
  dollars: number;
  dailyBudget: number;
  projection: BackfillProjection;
  /** The calls of `add` for this account. */
  sampleCount: number;
  /** The price of the last post that was rendered, which the posts after it are assumed to have. */
  lastPrice: number;
}

/** Adds up the cost and the duration of a backfill for each account. A price takes a rendering, so prices are sampled. */
export class BackfillTotals {
  readonly #context: OperationContext;
  readonly #startedAt: number;
  readonly #accounts = new Map<string, AccountTotals>();
  #postCount = 0;
  #isApproximate = false;

  constructor(context: OperationContext) {
    this.#context = context;
    this.#startedAt = context.clock.now();
  }

  get postCount(): number {
    return this.#postCount;
  }

  /** Counts the post `weight` times. Call it in publishing order. */
  async add({ post, routes }: PlannedPost, weight = 1): Promise<void> {
    this.#postCount += weight;
    for (const route of routes) {
      const totals = this.#accounts.getOrInsertComputed(route.account, (name) => this.#createAccountTotals(name));
      const { dailyBudget } = totals;
      if (dailyBudget !== Infinity) {
        if (isPriced(++totals.sampleCount)) totals.lastPrice = await estimateCost(this.#context, post, route);
        else this.#isApproximate = true;
      }
      const step = {
        dollars: totals.lastPrice,
        intervalMs: route.style.backfill_interval_seconds * SECOND,
        dailyBudget,
      };
      totals.posts += weight;
      totals.dollars += step.dollars * weight;
      for (let index = 0; index < weight; index++) totals.projection = projectBackfillPost(totals.projection, step);
    }
  }

  getResult(): Omit<BackfillResult, 'queued'> {
    const accounts = [...this.#accounts].map(([account, { posts, dollars, dailyBudget, projection }]) => ({
      account,
      posts,
      cost_usd: roundDollars(dollars),
      daily_budget: dailyBudget === Infinity ? null : dailyBudget,
      duration_seconds: Math.round((projection.endsAt - this.#startedAt) / SECOND),
    }));
    return {
      approximate: this.#isApproximate,
      posts: this.#postCount,
      cost_usd: roundDollars(accounts.reduce((sum, row) => sum + row.cost_usd, 0)),
      duration_seconds: Math.max(0, ...accounts.map((row) => row.duration_seconds)),
      accounts,
    };
  }

  #createAccountTotals(name: string): AccountTotals {
    const { config, store } = this.#context;
    const account = store.social.accounts.findByName(name);
    const spending = account ? getAccountSpending(account) : { day: 0, dollars: 0, correctionDollars: 0 };
    return {
      posts: 0,
      dollars: 0,
      dailyBudget: getDailyBudget(getAccountConfig(config.accounts, name)),
      projection: { endsAt: this.#startedAt, nextAt: account?.nextBackfillAt ?? 0, spending },
      sampleCount: 0,
      lastPrice: 0,
    };
  }
}

/** Whether an account's post number `position` is rendered for its price. */
const isPriced = (position: number): boolean =>
  position <= MAX_EXACT_POSTS || getQuasirandomFraction(position) < PRICE_SAMPLE_FACTOR / position;
