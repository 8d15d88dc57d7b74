import type { OperationContext } from '../context.ts';
import { getProviderColor, getProviderLabel, listStoredAccounts } from './accounts.ts';
import type { ParsedConsoleInput } from './contracts.ts';
import type { Series } from './schemas.ts';

/** One series for each provider in use. A day lasts from its entry in `midnights` to the next; the last has no end. */
export function getActivity(context: OperationContext, { midnights }: ParsedConsoleInput<'activity'>): Series[] {
  return [...Map.groupBy(listStoredAccounts(context), ({ provider }) => provider)].map(([provider, accounts]) => {
    const ids = accounts.map(({ id }) => id);
    const since = context.store.social.console.countPublishedSince(ids, midnights);
    const counts = since.map((count, day) => count - (since[day + 1] ?? 0));
    return { provider, label: getProviderLabel(context, provider), color: getProviderColor(context, provider), counts };
  });
}
