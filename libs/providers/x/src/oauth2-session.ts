import { computeDigest, DAY, MINUTE, registerSecret, SECOND, UserError, unregisterSecret } from '@tgmirror/base';
import {
  type Identity,
  mapSuccess,
  type OAuthClient,
  type Outcome,
  type PendingLogin,
  type ProviderData,
  type ProviderDeps,
  toSuccess,
} from '@tgmirror/provider-sdk';
import { getOAuth1Keys } from './account-schema.ts';
import type { Authenticator } from './authenticator.ts';
import { formatLoginAdvice, grantSchema, requestGrant, type XGrant } from './grant.ts';
import { beginLogin, REQUIRED_SCOPES } from './login.ts';
import { type OAuth2Account, requestTokens } from './token-endpoint.ts';

const REFRESH_MARGIN_MS = 5 * MINUTE;
/** A refresh token lasts about six months. Each refresh can lose the grant, so an idle account refreshes rarely. */
const MAX_IDLE_MS = 7 * DAY;
/** How long a grant is used without reading the store, where a new login may have replaced it. */
const CACHE_TTL_MS = 10 * SECOND;

const getHalfLife = ({ issuedAt, expiresAt }: XGrant): number => (expiresAt - issuedAt) / 2;
const formatHeader = ({ accessToken }: XGrant): string => `Bearer ${accessToken}`;

/** One process's view of the grant that the fleet shares. Tokens are used only after `login` has committed them. */
export class OAuth2Session implements Authenticator, OAuthClient {
  readonly advice: string;
  /** Whether there is no grant, and X has rejected the exchange of the OAuth 1.0a keys. */
  isExchangeRejected = false;
  readonly #account: OAuth2Account;
  readonly #deps: ProviderDeps;
  #cached?: { grant: XGrant; loadedAt: number };
  /** The user that `getIdentity` last returned, which the caller expects its writes to use. */
  #identifiedUserId?: string;

  constructor(account: OAuth2Account, deps: ProviderDeps) {
    this.advice = formatLoginAdvice(deps.accountName);
    this.#account = account;
    this.#deps = deps;
  }

  /** A publisher calls this before it stores an attempt, so a routine refresh never happens with an attempt open. */
  async getIdentity(): Promise<Outcome<Identity>> {
    return mapSuccess(await this.#load((grant) => this.#isNearExpiry(grant)), ({ identity }) => {
      this.#identifiedUserId = identity.id;
      return identity;
    });
  }

  async checkScopes(): Promise<Outcome<void>> {
    const grant = await this.#load(() => false);
    if (grant.kind !== 'done') return grant;
    const granted = grant.value.scopes?.map((scope) => scope.replace('media.write', 'media'));
    const missing = REQUIRED_SCOPES.filter((scope) => granted && !granted.includes(scope));
    if (missing.length === 0) return toSuccess(undefined);
    return { kind: 'operator', reason: `The X grant lacks the scopes ${missing.join(', ')}. ${this.advice}` };
  }

  async getHeader(): Promise<Outcome<string>> {
    const now = this.#deps.clock.now();
    const cached = this.#cached;
    const isUsable = cached && now < Math.min(cached.loadedAt + CACHE_TTL_MS, cached.grant.expiresAt);
    return this.#toHeader(isUsable ? toSuccess(cached.grant) : await this.#load((grant) => now >= grant.expiresAt));
  }

  async renewHeader(rejectedHeader: string): Promise<Outcome<string>> {
    return this.#toHeader(await this.#load((grant) => formatHeader(grant) === rejectedHeader));
  }

  beginLogin(): PendingLogin {
    return beginLogin(this.#account, this.#deps);
  }

  async getAccessToken(): ReturnType<OAuthClient['getAccessToken']> {
    const grant = await this.#load((stored) => this.#deps.clock.now() >= stored.issuedAt + getHalfLife(stored));
    return mapSuccess(grant, ({ accessToken, expiresAt }) => ({ token: accessToken, expiresAt }));
  }

  async keepAlive(): Promise<Outcome<void>> {
    if (this.isExchangeRejected) return toSuccess(undefined);
    const grant = await this.#load(({ issuedAt }) => this.#deps.clock.now() >= issuedAt + MAX_IDLE_MS);
    return mapSuccess(grant, () => undefined);
  }

  #isNearExpiry(grant: XGrant): boolean {
    return this.#deps.clock.now() >= grant.expiresAt - Math.min(REFRESH_MARGIN_MS, getHalfLife(grant));
  }

  #toHeader(grant: Outcome<XGrant>): Outcome<string> {
    if (grant.kind !== 'done') return grant;
    const { id, handle } = grant.value.identity;
    if ((this.#identifiedUserId ?? id) === id) return toSuccess(formatHeader(grant.value));
    this.#identifiedUserId = undefined;
    return { kind: 'not-sent', reason: `The account has just been logged in as another X user, @${handle}` };
  }

  /** The stored grant, renewed once by one process of the fleet if `isStale` returns true. */
  async #load(isStale: (grant: XGrant) => boolean): Promise<Outcome<XGrant>> {
    const { login, clock } = this.#deps;
    const renew = (stored: ProviderData | undefined): Promise<Outcome<XGrant>> => this.#renew(stored);
    try {
      let stored = await login.obtain(undefined, renew);
      if (stored.kind !== 'done') return stored;
      const current = this.#parseGrant(stored.value);
      if (!current || isStale(current)) stored = await login.obtain(stored.value, renew);
      return mapSuccess(stored, (value) => this.#cache(grantSchema.parse(value), clock.now()));
    } catch (error) {
      // The caller may have an attempt open, and must learn that its request was not sent.
      if (error instanceof UserError && error.code === 'unavailable')
        return { kind: 'not-sent', reason: error.message };
      throw error;
    }
  }

  #cache(grant: XGrant, loadedAt: number): XGrant {
    const previous = this.#cached?.grant;
    this.#cached = { grant, loadedAt };
    this.isExchangeRejected = false;
    if (previous?.accessToken === grant.accessToken) return grant;
    for (const token of previous ? [previous.accessToken, previous.refreshToken] : []) unregisterSecret(token);
    for (const token of [grant.accessToken, grant.refreshToken]) registerSecret(token);
    return grant;
  }

  /** Undefined for a grant that was exchanged for other OAuth 1.0a keys than the configured ones. */
  #parseGrant(stored: ProviderData | undefined): XGrant | undefined {
    const grant = grantSchema.safeParse(stored).data;
    const keys = getOAuth1Keys(this.#account);
    return keys && grant?.exchangedFrom && grant.exchangedFrom !== computeDigest(keys.access_token) ? undefined : grant;
  }

  /** Runs under the fleet's login lease. Hosts' clocks may differ, so `issuedAt` is forced to increase. */
  async #renew(stored: ProviderData | undefined): Promise<Outcome<XGrant>> {
    const current = this.#parseGrant(stored);
    let renewed = current && (await this.#refresh(current));
    if (!renewed || renewed.kind === 'refused') {
      const exchanged = await this.#exchangeOAuth1Keys();
      // After `accounts login --replace`, the configured keys can belong to the previous user.
      const isOtherUser = current && exchanged?.kind === 'done' && exchanged.value.identity.id !== current.identity.id;
      if (exchanged && !isOtherUser) renewed = exchanged;
      this.isExchangeRejected = !current && (exchanged?.kind === 'refused' || exchanged?.kind === 'operator');
    }
    if (!renewed) {
      const alternative = this.#deps.stateless ? '. Without the data directory, set oauth2_access_token instead' : '';
      return { kind: 'operator', reason: `No X login is stored for this account. ${this.advice}${alternative}` };
    }
    if (renewed.kind === 'refused') {
      return { kind: 'operator', reason: `X does not accept the credentials (${renewed.reason}). ${this.advice}` };
    }
    const minIssuedAt = Number(stored?.issuedAt ?? 0) + 1;
    return mapSuccess(renewed, (grant) => ({ ...grant, issuedAt: Math.max(grant.issuedAt, minIssuedAt) }));
  }

  async #refresh(grant: XGrant): Promise<Outcome<XGrant>> {
    const parameters = { grant_type: 'refresh_token', refresh_token: grant.refreshToken };
    return mapSuccess(await requestTokens(this.#account, this.#deps, parameters), (tokens) => ({
      ...grant,
      ...tokens,
    }));
  }

  /** Undefined without OAuth 1.0a keys. The exchange is repeatable, so it also replaces a lost grant. */
  async #exchangeOAuth1Keys(): Promise<Outcome<XGrant> | undefined> {
    const keys = getOAuth1Keys(this.#account);
    if (!keys) return undefined;
    const grant = await requestGrant(this.#account, this.#deps, {
      grant_type: 'urn:ietf:params:oauth:grant-type:token-exchange',
      subject_token: keys.access_token,
      subject_token_type: 'urn:x:params:oauth:token-type:oauth1_token',
      oauth_token_secret: keys.access_secret,
    });
    return mapSuccess(grant, (value) => ({ ...value, exchangedFrom: computeDigest(keys.access_token) }));
  }
}
