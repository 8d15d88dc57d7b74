import { type Outcome, toSuccess } from '@tgmirror/provider-sdk';
import * as z from 'zod';
import { type ApiRequest, getMediaPath, getStatusPath, type MastodonClient } from './client.ts';
import { escalateRejection, hasStatus } from './failures.ts';
import { fetchTimelinePage, getAccountStatusesPath } from './scan.ts';
import type { Software } from './software.ts';

const currentAccountSchema = z.object({
  id: z.string().min(1),
  username: z.string(),
  source: z.object({ sensitive: z.boolean().nullish(), privacy: z.string().nullish() }).nullish(),
});

export type CurrentAccount = z.output<typeof currentAccountSchema>;

/** No resource has the id 0, so these have no effect: the response is 403 without the scope, and 404 with it. */
const STATUS_PROBE: ApiRequest = { method: 'PUT', path: getStatusPath('0'), json: {} };
const MEDIA_PROBE: ApiRequest = { method: 'GET', path: getMediaPath('0') };

/** snac has no scopes. On Akkoma the media probe would test read:media, which publishing does not need. */
const SCOPE_PROBES: Partial<Record<Software, ApiRequest[]>> = { snac: [], akkoma: [STATUS_PROBE] };

export async function fetchCurrentAccount(client: MastodonClient): Promise<Outcome<CurrentAccount>> {
  return escalateRejection(await client.get('/api/v1/accounts/verify_credentials', currentAccountSchema));
}

/** Checks that the token can read statuses, write statuses and upload media. */
export async function checkScopes(
  client: MastodonClient,
  software: Software,
  accountId: string,
): Promise<Outcome<void>> {
  const page = await fetchTimelinePage(client, getAccountStatusesPath(accountId), { limit: '1' });
  if (page.kind !== 'done') return page;
  for (const probe of SCOPE_PROBES[software] ?? [STATUS_PROBE, MEDIA_PROBE]) {
    const result = await client.send(probe);
    const outcome = client.parseResponse(result, 'read', z.unknown());
    if (outcome.kind !== 'done' && outcome.kind !== 'refused' && !hasStatus(result, 404)) return outcome;
  }
  return toSuccess(undefined);
}
