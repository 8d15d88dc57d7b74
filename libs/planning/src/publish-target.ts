import type { Style } from '@tgmirror/config';
import type { Post } from '@tgmirror/post';
import type { PendingRoute, RouteCheck } from '@tgmirror/publication';
import type { RouteStart } from './route-start.ts';
import { type AccountRoute, checkRouteFilters, selectRoute } from './router.ts';

/** How one chat relates to one account. */
export interface PublishTarget extends RouteStart {
  accountId: number;
  /**
   * - `routed`: a configured route leads from the chat to the account.
   * - `unresolved`: the chat has the username of such a route, which `getChat` has not confirmed yet.
   * - `direct`: no route does, but the request names the account.
   * - `unloaded`: the store has such a route, from a newer configuration than this process has.
   * - `unrouted`: none of these.
   */
  kind: 'routed' | 'unresolved' | 'direct' | 'unloaded' | 'unrouted';
  /** For the last three kinds, one route with no filters and the account's own style. */
  routes: [AccountRoute, ...AccountRoute[]];
}

const UNROUTED: RouteCheck = { cause: 'unrouted', reason: 'No route leads from this chat to the account any more.' };

const UNLOADED: PendingRoute = {
  cause: 'route-pending',
  reason: "The post's route is not in the running process's configuration. Run `tgmirror reload`.",
};

/** Why `post` may not be sent to `target` now, or undefined if it may. A direct publication needs no route. */
export function checkTarget(post: Post, { kind, routes }: PublishTarget, isDirect: boolean): RouteCheck | undefined {
  if (kind === 'unrouted' && !isDirect) return UNROUTED;
  if (kind === 'unloaded') return UNLOADED;
  const route = selectRoute(post, routes);
  const rejection = checkRouteFilters(post, route);
  if (rejection || kind !== 'unresolved') return rejection;
  return { cause: 'route-pending', reason: `Telegram has not confirmed yet which chat @${route.selector} is.` };
}

export function selectStyle(post: Post, { routes }: PublishTarget, mediaRequired: boolean | null): Style {
  const { style } = selectRoute(post, routes);
  return mediaRequired === null ? style : { ...style, media_required: mediaRequired };
}
