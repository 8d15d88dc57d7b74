import type { Post } from '../post.ts';

/**
 * Returns `evaluate` with its results cached while their post is in memory. The accounts of a route share its rules, and
 * a pattern is slow to search for. Neither a post nor a rule may be mutated afterwards.
 */
export function cacheByPost<Rule extends object, Result>(
  evaluate: (post: Post, rule: Rule) => Result,
): (post: Post, rule: Rule) => Result {
  const results = new WeakMap<Post, WeakMap<Rule, Result>>();
  return (post, rule) =>
    results.getOrInsertComputed(post, () => new WeakMap()).getOrInsertComputed(rule, () => evaluate(post, rule));
}
