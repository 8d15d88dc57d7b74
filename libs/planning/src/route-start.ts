import type { RouteRow } from '@tgmirror/store';

export interface RouteStart {
  /** Since when the chat has been routed to the account without interruption. */
  routedAt: number;
  /** Whether a period without a route, after an earlier route, precedes `routedAt`. */
  isRouteRestarted: boolean;
}

/**
 * `rows` are all stored routes from one chat to one account, and `current` is the configured one that started first. A
 * route that replaced another in one change of the configuration, such as an id for a username, continues it.
 */
export function computeRouteStart(current: RouteRow, rows: readonly RouteRow[]): RouteStart {
  const earlierRows = rows.filter((row) => row.startedAt < current.startedAt);
  const predecessor = earlierRows.find((row) => (row.endedAt ?? Infinity) >= current.startedAt);
  if (predecessor) return computeRouteStart(predecessor, earlierRows);
  return { routedAt: current.startedAt, isRouteRestarted: current.isRestarted || earlierRows.length > 0 };
}
