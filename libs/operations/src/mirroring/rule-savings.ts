import { setImmediate } from 'node:timers/promises';
import type { Post } from '@tgmirror/post';
import { roundDollars } from './preview.ts';

/** Rendering dominates the run time, so only this many of the posts that match the same rules are priced. */
const MAX_SAMPLE_SIZE = 100;

export interface RuleSavings {
  total: number;
  /** For each rule, what the posts cost more with every rule but that one. */
  byRule: number[];
}

/** Estimates what `rules` save on `posts`, in US dollars. `getCost` prices one post under a subset of the rules. */
export async function estimateSavings<Rule extends { posts: Post[] }>(
  posts: Post[],
  rules: Rule[],
  getCost: (post: Post, rules: Rule[]) => Promise<number>,
): Promise<RuleSavings> {
  const matchedIds = rules.map((rule) => new Set(rule.posts.map((post) => post.messageId)));
  const listRules = ({ messageId }: Post): Rule[] => rules.filter((_, index) => matchedIds[index]?.has(messageId));
  const groups = Map.groupBy(posts, ({ messageId }) => matchedIds.map((ids) => ids.has(messageId)).join());
  const savings = new Map<Rule, number>();
  let total = 0;
  for (const group of groups.values()) {
    const step = Math.ceil(group.length / MAX_SAMPLE_SIZE);
    const sample = group.filter((_, index) => index % step === 0);
    const weight = group.length / sample.length;
    for (const post of sample) {
      const matching = listRules(post);
      if (matching.length === 0) break;
      const lowestCost = await getCost(post, matching);
      const getSaving = async (subset: Rule[]): Promise<number> =>
        ((await getCost(post, subset)) - lowestCost) * weight;
      const postSaving = await getSaving([]);
      total += postSaving;
      for (const rule of matching) {
        const others = matching.filter((other) => other !== rule);
        savings.set(rule, (savings.get(rule) ?? 0) + (others.length > 0 ? await getSaving(others) : postSaving));
      }
      await setImmediate();
    }
  }
  return { total: roundDollars(total), byRule: rules.map((rule) => roundDollars(savings.get(rule) ?? 0)) };
}
