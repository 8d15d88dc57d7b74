import { DAY } from '@tgmirror/base';
import { listStoredAccounts } from './accounts.ts';
import { toSourceView } from './post-view.ts';
import type { AccountView, Overview } from './schemas.ts';
import type { ViewContext } from './view-context.ts';

const MAX_POST_COUNT = 10;
const MAX_ACCOUNT_COUNT = 5;
/** A copy that is outdated or lacks media requires no action, so it is listed only for this long. */
const IMPERFECT_COPY_VISIBILITY_MS = 3 * DAY;

/** The stopped `accounts`, the possible deletions, and then the posts by their latest problem. */
export function getAttention(context: ViewContext, accounts: AccountView[]): Overview['attention'] {
  const { console, sources } = context.store.social;
  const publications = console.listNeedingAttention(
    listStoredAccounts(context).map(({ id }) => id),
    context.clock.now() - IMPERFECT_COPY_VISIBILITY_MS,
  );
  const listedIds = new Set(publications.map(({ id }) => id));
  const sourceIds = [...new Set([...context.possibleDeletions.keys(), ...publications.map((row) => row.sourceId)])];
  const stopped = accounts.filter(({ health }) => health === 'stopped');
  return {
    accounts: stopped.slice(0, MAX_ACCOUNT_COUNT),
    posts: sourceIds
      .slice(0, MAX_POST_COUNT)
      .flatMap((id) => sources.get(id) ?? [])
      .map((source) => toSourceView(context, source, { listedIds })),
    count: stopped.length + sourceIds.length,
  };
}
