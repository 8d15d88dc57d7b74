import { type Config, mergeStyles, type RouteConfig, type Style } from '@tgmirror/config';
import { checkFilterRules, type FilterRules, type Post } from '@tgmirror/post';
import type { FilterRejection } from '@tgmirror/publication';
import { describeUnroutedTopic, matchesTopic } from './topics.ts';

/** A route from one chat to one account. */
export interface AccountRoute extends FilterRules {
  /** The route's `from`, as text: a chat id or a username. */
  selector: string;
  account: string;
  topics?: RouteConfig['topics'];
  linkedTopicId?: RouteConfig['linkedTopicId'];
  hashtags: RouteConfig['hashtags'];
  style: Style;
  deletions?: RouteConfig['deletions'];
}

/** The configuration's routes, indexed by selector. */
export class Router {
  readonly routes: readonly AccountRoute[];
  readonly #accounts: Config['accounts'];
  readonly #bySelector = new Map<string, AccountRoute[]>();

  constructor({ routes, accounts }: Pick<Config, 'routes' | 'accounts'>) {
    this.#accounts = accounts;
    this.routes = routes.flatMap((route) =>
      route.to.map((account) => ({
        selector: String(route.from),
        account,
        topics: route.topics,
        linkedTopicId: route.linkedTopicId,
        deletions: route.deletions,
        hashtags: route.hashtags,
        include: route.include,
        exclude: route.exclude,
        style: mergeStyles(accounts[account] ?? {}, route),
      })),
    );
    for (const route of this.routes) this.#bySelector.set(route.selector, [...this.listRoutes(route.selector), route]);
  }

  listRoutes(selector: string): readonly AccountRoute[] {
    return this.#bySelector.get(selector) ?? [];
  }

  /** For a post that is submitted to `account` without a route: no filters, and the account's own style. */
  createDirectRoute(account: string): AccountRoute {
    const style = mergeStyles(this.#accounts[account] ?? {});
    return { selector: '', account, hashtags: { include: [], exclude: [] }, style };
  }
}

export function checkRouteFilters(post: Post, route: AccountRoute): FilterRejection | undefined {
  const { hashtags, style } = route;
  if (!matchesTopic(post, route)) return { cause: 'unrouted', reason: describeUnroutedTopic(post) };
  if (post.barred) return { cause: 'barred', reason: post.barred };
  const excluded = hashtags.exclude.find((tag) => post.hashtags.includes(tag));
  if (excluded) return { cause: 'hashtag', reason: `The post has the excluded hashtag #${excluded}.` };
  if (hashtags.include.length > 0 && !hashtags.include.some((tag) => post.hashtags.includes(tag))) {
    const includedTags = hashtags.include.map((tag) => `#${tag}`).join(', ');
    return { cause: 'hashtag', reason: `The post has none of the hashtags that the route includes (${includedTags}).` };
  }
  const ruleReason = checkFilterRules(post, route);
  if (ruleReason) return { cause: 'rule', reason: ruleReason };
  if (post.isProtected && !style.protected_content) {
    const reason = 'The chat restricts saving its content. To mirror it, set protected_content: true on the route.';
    return { cause: 'protected', reason };
  }
  return undefined;
}

/** The first of `routes` whose filters accept `post`, or else the first for its topic, or else the first. */
export function selectRoute(post: Post, routes: readonly [AccountRoute, ...AccountRoute[]]): AccountRoute {
  return (
    routes.find((route) => !checkRouteFilters(post, route)) ??
    routes.find((route) => matchesTopic(post, route)) ??
    routes[0]
  );
}

/** The hashtag that opts `post` out of `routes`: it is excluded, `previous` lacked it, and no route accepts the post. */
export function findOptOutHashtag(post: Post, previous: Post, routes: readonly AccountRoute[]): string | undefined {
  const optOutHashtag = routes
    .flatMap((route) => (matchesTopic(post, route) ? route.hashtags.exclude : []))
    .find((tag) => post.hashtags.includes(tag) && !previous.hashtags.includes(tag));
  return optOutHashtag && routes.every((route) => checkRouteFilters(post, route)) ? optOutHashtag : undefined;
}
