import { hash, randomBytes } from 'node:crypto';
import type { PendingLogin, ProviderDeps } from '@tgmirror/provider-sdk';
import { DEFAULT_API_URL } from './account-schema.ts';
import { requestGrant } from './grant.ts';
import { formatQueryString } from './oauth1.ts';
import type { OAuth2Account } from './token-endpoint.ts';

export const REQUIRED_SCOPES: readonly string[] = [
  'tweet.read',
  'tweet.write',
  'users.read',
  'media',
  'offline.access',
];

const generateNonce = (): string => randomBytes(32).toString('base64url');

/** Starts the authorization code flow with PKCE (RFC 7636). The verifier never leaves this process's memory. */
export function beginLogin(account: OAuth2Account, deps: ProviderDeps): PendingLogin {
  const { url, client_id, redirect_uri, extra_scopes } = account;
  const { authorize_url = `${url === DEFAULT_API_URL ? 'https://x.com' : url}/i/oauth2/authorize` } = account;
  const [state, code_verifier] = [generateNonce(), generateNonce()];
  const query = formatQueryString({
    response_type: 'code',
    client_id,
    redirect_uri,
    scope: [...REQUIRED_SCOPES, ...extra_scopes].join(' '),
    state,
    code_challenge: hash('sha256', code_verifier, 'base64url'),
    code_challenge_method: 'S256',
  });
  return {
    authorizationUrl: `${authorize_url}?${query}`,
    redirectUri: redirect_uri,
    state,
    async complete(code) {
      const parameters = { grant_type: 'authorization_code', code, redirect_uri, code_verifier };
      const grant = await requestGrant(account, deps, parameters);
      if (grant.kind !== 'refused') return grant;
      const advice = 'A code is valid once, for 30 seconds. Start the login again';
      return { kind: 'refused', reason: `X rejected the authorization code (${grant.reason}). ${advice}` };
    },
  };
}
