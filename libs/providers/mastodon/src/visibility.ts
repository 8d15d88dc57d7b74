import { type Draft, mapSuccess, type Outcome, toSuccess } from '@tgmirror/provider-sdk';
import * as z from 'zod';
import { fetchCurrentAccount } from './account.ts';
import { getStatusPath, type MastodonClient } from './client.ts';
import type { Software } from './software.ts';

const parentSchema = z.object({ visibility: z.string() });

const isOpen = (visibility: string): boolean => visibility === 'public' || visibility === 'unlisted';

/** Each client's newest status, which saves a request for the next part of its thread. */
const lastCreated = new WeakMap<MastodonClient, { id: string; visibility: string }>();

/** Caches the visibility in the response to a create. */
export function recordVisibility(
  client: MastodonClient,
  { id, visibility }: { id: string; visibility?: string },
): void {
  if (visibility) lastCreated.set(client, { id, visibility });
}

async function fetchVisibility(client: MastodonClient, id: string): Promise<Outcome<string>> {
  const known = lastCreated.get(client);
  if (known?.id === id) return toSuccess(known.visibility);
  return mapSuccess(await client.get(getStatusPath(id), parentSchema), ({ visibility }) => visibility);
}

/** The `visibility` parameter of a create. Undefined leaves it to the server. */
export async function resolveVisibility(
  client: MastodonClient,
  software: Software,
  { part, thread, slot, neverPublic }: Draft,
): Promise<Outcome<string | undefined>> {
  if (thread && (slot.part > 0 || part.unlistedContinuation)) {
    // The route or the account's default may have changed since the parent was published.
    const parent = await fetchVisibility(client, thread.parent.id);
    if (parent.kind !== 'done' || !isOpen(parent.value)) return parent;
    if (part.unlistedContinuation) return toSuccess(part.visibility === 'private' ? 'private' : 'unlisted');
  }
  const limitVisibility = (visibility: string | undefined): string | undefined =>
    neverPublic && isOpen(visibility ?? 'public') ? 'unlisted' : visibility;
  // Akkoma and snac default to `public` regardless of the account's setting, which its owner can change at any time.
  const appliesDefault = !neverPublic && (software === 'mastodon' || software === 'gotosocial');
  if (part.visibility || appliesDefault) return toSuccess(limitVisibility(part.visibility));
  return mapSuccess(await fetchCurrentAccount(client), ({ source }) => limitVisibility(source?.privacy || undefined));
}
