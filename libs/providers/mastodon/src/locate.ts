import { type Outcome, sanitizeServerMessage, toSuccess } from '@tgmirror/provider-sdk';
import * as z from 'zod';
import { getStatusPath, type MastodonClient } from './client.ts';
import { hasStatus, isGone } from './failures.ts';
import { computeSnacStatusId, SNAC_POST_PATH } from './snac.ts';
import type { Software } from './software.ts';
import { type Status, statusSchema } from './status.ts';

const ID = /^[\w-]+$/;

const searchSchema = z.object({ statuses: z.array(statusSchema) });

/** The status with this id or at this URL, on any server, as represented on the account's own server. */
export async function findStatus(
  client: MastodonClient,
  software: Software,
  reference: string,
): Promise<Outcome<Status>> {
  if (ID.test(reference)) return client.get(getStatusPath(reference), statusSchema);
  const url = URL.parse(reference.includes('://') ? reference : `https://${reference}`);
  const id = url?.pathname.split('/').findLast(Boolean);
  if (!url || !id || !(ID.test(id) || SNAC_POST_PATH.test(url.pathname))) {
    return {
      kind: 'refused',
      reason: `"${sanitizeServerMessage(reference)}" is neither the URL of a status nor its id`,
    };
  }
  const page = url.origin + url.pathname.replace(/\/$/, '');
  if (software !== 'snac' && !ID.test(id)) return searchStatus(client, page);
  const local = await client.get(getStatusPath(software === 'snac' ? computeSnacStatusId(page) : id), statusSchema);
  if (url.host === new URL(client.url).host) return local;
  // The same id may mean another status here, and a server may have more than one name.
  if (local.kind === 'done' ? [local.value.url, local.value.uri].includes(page) : !isGone(local)) return local;
  return searchStatus(client, page);
}

async function searchStatus(client: MastodonClient, url: string): Promise<Outcome<Status>> {
  const search = new URLSearchParams({ q: url, type: 'statuses', resolve: 'true', limit: '1' });
  const result = await client.send({ method: 'GET', path: `/api/v2/search?${search}` });
  if (hasStatus(result, 403)) {
    return { kind: 'refused', reason: 'To find a status on another server, the token needs the scope read:search' };
  }
  const found = client.parseResponse(result, 'read', searchSchema);
  if (found.kind !== 'done') return found;
  const [status] = found.value.statuses;
  return status
    ? toSuccess(status)
    : { kind: 'refused', cause: 'gone', reason: `Mastodon finds no status at ${sanitizeServerMessage(url)}` };
}
