import { getHeader } from '@tgmirror/http';
import { type Failure, type Identity, mapSuccess, type Outcome, type SharedLogin } from '@tgmirror/provider-sdk';
import * as z from 'zod';
import type { ApiRequest, ResponseHandling, XClient } from './client.ts';
import { WRITE_PERMISSION_ADVICE } from './failures.ts';
import { idSchema } from './post.ts';
import { fetchTimelinePage } from './scan.ts';

const currentUserSchema = z.object({ data: z.object({ id: idSchema, username: z.string() }) });

export const identitySchema = z.object({ id: z.string(), handle: z.string() });

const CURRENT_USER_REQUEST: ApiRequest = { method: 'GET', path: '/2/users/me' };

const CURRENT_USER_HANDLING: ResponseHandling<z.output<typeof currentUserSchema>> = {
  intent: 'read',
  schema: currentUserSchema,
  onRejection: ({ summary }): Failure => ({
    kind: 'operator',
    reason: `X did not return the account's identity (${summary}). Check url, and the app in the developer console`,
  }),
};

export async function fetchIdentity(client: XClient): Promise<Outcome<Identity>> {
  return mapSuccess(await client.call(CURRENT_USER_REQUEST, CURRENT_USER_HANDLING), ({ data }) => ({
    id: data.id,
    handle: data.username,
  }));
}

/** X bills and rate-limits this request, so one worker sends it and all share the result. */
export async function loadSharedIdentity(client: XClient, login: SharedLogin): Promise<Outcome<Identity>> {
  const stored = await login.obtain(undefined, async () =>
    mapSuccess(await fetchIdentity(client), (currentUser) => ({ ...currentUser })),
  );
  return mapSuccess(stored, (value) => identitySchema.parse(value));
}

/** Checks that the credentials are valid, can write, and can read the timeline. */
export async function checkAccess(client: XClient): Promise<Outcome<void>> {
  const sent = await client.send(CURRENT_USER_REQUEST);
  if (sent.kind !== 'done') return sent;
  const result = sent.value;
  const currentUser = client.parseResponse(result, CURRENT_USER_HANDLING);
  if (currentUser.kind !== 'done') return currentUser;
  if (result.kind === 'response' && getHeader(result, 'x-access-level') === 'read') {
    return { kind: 'operator', reason: `The X access token may only read. ${WRITE_PERMISSION_ADVICE}` };
  }
  // X charges for each post that it returns, so this requests only posts from now on.
  return mapSuccess(await fetchTimelinePage(client, currentUser.value.data.id, client.clock.now()), () => undefined);
}
