import type { OperationContext } from '../context.ts';
import type { FleetStatus } from '../contracts/status.ts';

export const resolveRouteUsernames = (context: OperationContext): Promise<void> =>
  context.mirroring.usernameResolver.resolve({ ...context, routing: context.mirroring.routing });

/** For an operation that plans posts in a process that may have no worker: stores the routes and resolves them once. */
export const startRoutes = (context: OperationContext): Promise<void> =>
  context.mirroring.usernameResolver.resolveOnce({ ...context, routing: context.mirroring.routing });

export function listUnresolvedRoutes({ config, store }: OperationContext): FleetStatus['unresolved_routes'] {
  return (config.telegram.token ? store.social.routes.listUnresolvedUsernames() : []).map((username) => ({
    from: `@${username}`,
    message: `Telegram has not confirmed which chat @${username} is, so its posts wait. \`tgmirror doctor\` shows why.`,
  }));
}
