import type { Identity, ProviderData } from './login.ts';
import type { Outcome } from './outcome.ts';

/** A stored login with single-use tokens. Of two grants, only the one with the later `issuedAt` can be valid. */
export type Grant = ProviderData & { identity: Identity; issuedAt: number };

/** An authorization that waits for the account's owner. */
export interface PendingLogin {
  /** The consent page. */
  authorizationUrl: string;
  /** Where the network then redirects the browser. */
  redirectUri: string;
  /** The `state` parameter that the redirect carries. */
  state: string;
  /** Redeems the redirect's `code` parameter. The caller stores the grant. */
  complete(code: string): Promise<Outcome<Grant>>;
}

/** The part of a provider for an account whose owner logs in through a browser. */
export interface OAuthClient {
  beginLogin(): PendingLogin;
  /** An access token with at least half of its lifetime left. */
  getAccessToken(): Promise<Outcome<{ token: string; expiresAt: number }>>;
  /** Refreshes the grant if it has been idle for long enough to risk expiry. */
  keepAlive(): Promise<Outcome<void>>;
}
