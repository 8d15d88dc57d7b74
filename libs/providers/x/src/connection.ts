import { type Identity, memoizeSuccess, type Outcome, type ProviderDeps } from '@tgmirror/provider-sdk';
import { fetchIdentity, loadSharedIdentity } from './account.ts';
import { getOAuth1Keys, type XAccount } from './account-schema.ts';
import { type Authenticator, createBearerAuthenticator, createOAuth1Authenticator } from './authenticator.ts';
import { XClient } from './client.ts';
import { OAuth2Session } from './oauth2-session.ts';

export interface Connection {
  client: XClient;
  getIdentity(): Promise<Outcome<Identity>>;
  /** Absent when the account uses credentials from its configuration as they are. */
  session?: OAuth2Session;
}

/**
 * Selects how an account authenticates. A stateless process cannot store a token pair, and requesting one would
 * invalidate the stored pair, so it uses the configured credentials as they are.
 */
export function createConnection(account: XAccount, deps: ProviderDeps): Connection {
  const { client_id = '' } = account;
  const keys = getOAuth1Keys(account);
  const oauth1 = keys && createOAuth1Authenticator(keys, deps.clock);
  const fixed = client_id && !deps.stateless ? undefined : (findConfiguredToken(account) ?? oauth1);
  if (fixed) {
    const client = new XClient(account, deps, fixed);
    return { client, getIdentity: memoizeSuccess(() => loadSharedIdentity(client, deps.login)) };
  }
  const session = new OAuth2Session({ ...account, client_id }, deps);
  if (oauth1) return connectWithFallback(account, deps, session, oauth1);
  return { client: new XClient(account, deps, session), getIdentity: () => session.getIdentity(), session };
}

/** If X rejects the first exchange of the OAuth 1.0a keys, as for a wrong client_secret, they stay in use. */
function connectWithFallback(
  account: XAccount,
  deps: ProviderDeps,
  session: OAuth2Session,
  oauth1: Authenticator,
): Connection {
  async function callWithKeyFallback<T>(bySession: () => Promise<T>, byKeys: () => Promise<T>): Promise<T> {
    if (session.isExchangeRejected) return byKeys();
    const outcome = await bySession();
    return session.isExchangeRejected ? byKeys() : outcome;
  }
  const client = new XClient(account, deps, {
    get advice(): string {
      return (session.isExchangeRejected ? oauth1 : session).advice;
    },
    getHeader: (request) =>
      callWithKeyFallback(
        () => session.getHeader(),
        () => oauth1.getHeader(request),
      ),
    renewHeader: (header) => (session.isExchangeRejected ? undefined : session.renewHeader(header)),
  });
  const identifyByKeys = memoizeSuccess(() => fetchIdentity(client));
  return { client, getIdentity: () => callWithKeyFallback(() => session.getIdentity(), identifyByKeys), session };
}

function findConfiguredToken({ oauth2_access_token: token }: XAccount): Authenticator | undefined {
  const advice = 'oauth2_access_token lasts two hours at most; `tgmirror accounts token` prints a current one';
  return token ? createBearerAuthenticator(token, advice) : undefined;
}
