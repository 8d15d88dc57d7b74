import { registerSecret, SECOND } from '@tgmirror/base';
import { mapSuccess, type Outcome, type ProviderDeps } from '@tgmirror/provider-sdk';
import * as z from 'zod';
import { fetchIdentity, identitySchema } from './account.ts';
import { createBearerAuthenticator } from './authenticator.ts';
import { XClient } from './client.ts';
import { type OAuth2Account, requestTokens, tokensSchema } from './token-endpoint.ts';

const IDENTITY_RETRY_COUNT = 4;

/** The stored login of an OAuth 2.0 account. */
export const grantSchema = tokensSchema.extend({
  identity: identitySchema,
  /** The digest of the OAuth 1.0a token that the grant was exchanged for. Absent after a browser login. */
  exchangedFrom: z.string().optional(),
});

export type XGrant = z.output<typeof grantSchema>;

export const formatLoginAdvice = (accountName: string): string =>
  `Log in with \`tgmirror accounts login ${accountName}\``;

/** Requests the first token pair of a grant, and the identity of its user. */
export async function requestGrant(
  account: OAuth2Account,
  deps: ProviderDeps,
  parameters: Record<string, string>,
): Promise<Outcome<XGrant>> {
  const tokens = await requestTokens(account, deps, parameters);
  if (tokens.kind !== 'done') return tokens;
  registerSecret(tokens.value.accessToken);
  const authenticator = createBearerAuthenticator(tokens.value.accessToken, formatLoginAdvice(deps.accountName));
  const client = new XClient(account, deps, authenticator);
  let identity = await fetchIdentity(client);
  // The new pair has already invalidated any previous one, so a transient failure must not discard it.
  for (let retry = 1; identity.kind === 'not-sent' && retry <= IDENTITY_RETRY_COUNT; retry++) {
    await deps.clock.sleep(retry * SECOND);
    identity = await fetchIdentity(client);
  }
  return mapSuccess(identity, (user) => ({ ...tokens.value, identity: user }));
}
