import type { FakeAccount } from '@tgmirror/sandbox';
import type { RouteTable } from './route-table.ts';

/** What the routes allow for one source on one account. */
export interface Expectation {
  /** Whether a route existed when the source was posted, or a backfill requested it. */
  isRequested: boolean;
  /** The causes with which a route change, or the lack of a route, may have stopped the publication. */
  allowedCauses: Set<string>;
  /** An edit was made while there was no route, so readers may see an earlier version. */
  hasMissedEdit: boolean;
  isOrdered: boolean;
}

/** The latest version of a post or an album. */
export interface ExpectedSource {
  ref: string;
  chatId: number;
  /** Identical posts share this id. */
  textId: number;
  /** Without the hashtag. */
  text: string;
  hasHashtag: boolean;
  photos: number;
  /** The operator retracted it, or the bot deleted it. */
  isRetracted: boolean;
  /** Its author deleted it in Telegram. */
  isDeleted: boolean;
  expectations: Map<FakeAccount, Expectation>;
}

export function createExpectations(chatId: number, routeTable: RouteTable): ExpectedSource['expectations'] {
  return new Map(
    routeTable.accounts.map((account) => {
      const isRequested = routeTable.findActiveRoute(chatId, account) !== undefined;
      return [account, { isRequested, allowedCauses: new Set(), hasMissedEdit: false, isOrdered: true }];
    }),
  );
}

/** Records the effect that the current routes may have on `source`. */
export function applyRoutes({ chatId, hasHashtag, expectations }: ExpectedSource, routeTable: RouteTable): void {
  for (const [account, expectation] of expectations) {
    const route = routeTable.findActiveRoute(chatId, account);
    if (!route) expectation.allowedCauses.add('unrouted');
    if (route?.hasLateStart) expectation.allowedCauses.add('old');
    if (!route?.isFiltered || !hasHashtag) continue;
    expectation.allowedCauses.add('hashtag');
    // An edit publishes it once the filter is removed.
    expectation.isOrdered = false;
  }
}
