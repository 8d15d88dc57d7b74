import type { FakeRequest, FakeResponse } from '../core/http-messages.ts';
import type { MastodonAccount, Status } from './account.ts';
import { toStatusJson } from './wire.ts';

/** One page of an account's statuses, newest first, with its `Link` header. */
export function getStatusPage(account: MastodonAccount, { query, path }: FakeRequest, origin: string): FakeResponse {
  const limit = Math.min(Number(query.get('limit')) || 20, 40);
  const page = account.settings.suspended ? [] : selectStatuses(account.statuses, query, limit);
  const [newest, oldest] = [page[0], page.at(-1)];
  if (!newest || !oldest) return { status: 200, body: [] };

  const formatLink = (bound: string, rel: string): string => `<${origin}${path}?limit=${limit}&${bound}>; rel="${rel}"`;
  const next = page.length === limit ? [formatLink(`max_id=${oldest.id}`, 'next')] : [];
  const links = [...next, formatLink(`min_id=${newest.id}`, 'prev')];
  return { status: 200, body: page.map(toStatusJson), headers: { link: links.join(', ') } };
}

function selectStatuses(statuses: Status[], query: URLSearchParams, limit: number): Status[] {
  const [maxId, minId] = [query.get('max_id'), query.get('min_id')];
  const upperBound = maxId ? BigInt(maxId) : undefined;
  const lowerBound = BigInt(minId ?? query.get('since_id') ?? 0);
  const selected: Status[] = [];
  for (let index = statuses.length - 1; minId || selected.length < limit; index--) {
    const status = statuses[index];
    if (!status || BigInt(status.id) <= lowerBound) break;
    if (status.deleted || (status.parent && query.get('exclude_replies') === 'true')) continue;
    if (upperBound === undefined || BigInt(status.id) < upperBound) selected.push(status);
  }
  return selected.slice(-limit);
}
