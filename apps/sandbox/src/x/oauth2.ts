import { hash, randomUUID } from 'node:crypto';
import { createOkResponse, type FakeRequest, type FakeResponse, RequestRejection } from '../core/http-messages.ts';
import type { Grant, XAccount, XApp } from './account.ts';

const CODE_LIFETIME_MS = 30_000;
const REFRESH_LIFETIME_MS = 180 * 86_400_000;
const TOKEN_EXCHANGE = 'urn:ietf:params:oauth:grant-type:token-exchange';
const OAUTH1_TOKEN_TYPE = 'urn:x:params:oauth:token-type:oauth1_token';
const READ_SCOPES = ['tweet.read', 'users.read', 'offline.access'];
const WRITE_SCOPES = ['tweet.write', 'like.write', 'media'];

interface AuthorizationCode extends Pick<Grant, 'account' | 'scopes' | 'expiresAt'> {
  readonly request: URLSearchParams;
}

const createOAuthError = (status: number, error: string, error_description: string): RequestRejection =>
  new RequestRejection({ status, body: { error, error_description } });

/** X's authorization server. An account has one active grant, and each new token pair replaces it. */
export class AuthorizationServer {
  readonly apps = new Map<string, XApp>();
  readonly #codes = new Map<string, AuthorizationCode>();
  /** Every grant ever issued, by both of its tokens. */
  readonly #grants = new Map<string, Grant>();

  constructor(
    private readonly now: () => number,
    private readonly findByOAuth1Token: (token: string) => XAccount | undefined,
  ) {}

  /** The grant that issued a token, whether or not it is still active. */
  findGrant(token: unknown): Grant | undefined {
    return this.#grants.get(String(token));
  }

  /** The active grant of an unexpired access token. */
  authenticate(accessToken: string): Grant | undefined {
    const grant = this.findGrant(accessToken)?.account.grant;
    return grant?.accessToken === accessToken && this.now() < grant.expiresAt ? grant : undefined;
  }

  /** The consent page, already confirmed: it redirects immediately. */
  authorize({ query }: FakeRequest): FakeResponse {
    const app = this.apps.get(query.get('client_id') ?? '');
    const redirectUri = query.get('redirect_uri') ?? '';
    const isRegistered = app?.redirectUris?.includes(redirectUri) ?? redirectUri.startsWith('http://127.0.0.1:');
    const isComplete = ['state', 'scope', 'code_challenge', 'code_challenge_method'].every((name) => query.get(name));
    if (!app || !isRegistered || !isComplete || query.get('response_type') !== 'code') {
      return { status: 400, body: "You weren't able to give access to the App." };
    }
    const location = new URL(redirectUri);
    location.searchParams.set('state', query.get('state') ?? '');
    if (app.signedIn) {
      const code = randomUUID();
      const scopes = query.get('scope')?.split(' ') ?? [];
      const expiresAt = this.now() + CODE_LIFETIME_MS;
      this.#codes.set(code, { account: app.signedIn, scopes, expiresAt, request: query });
      location.searchParams.set('code', code);
    } else location.searchParams.set('error', 'access_denied');
    return { status: 302, headers: { location: location.href } };
  }

  issueTokens(request: FakeRequest): FakeResponse {
    const app = this.#authenticateClient(request);
    const { account, scopes } = this.#redeem(request, app);
    const { accessTokenLifetimeMs } = account.settings;
    const issuedAt = this.now();
    const tokens = { accessToken: randomUUID(), refreshToken: randomUUID() };
    const grant = { account, scopes, ...tokens, issuedAt, expiresAt: issuedAt + accessTokenLifetimeMs };
    account.grant = grant;
    this.#grants.set(grant.accessToken, grant).set(grant.refreshToken, grant);
    return createOkResponse({
      token_type: 'bearer',
      expires_in: accessTokenLifetimeMs / 1000,
      access_token: grant.accessToken,
      refresh_token: scopes.includes('offline.access') ? grant.refreshToken : undefined,
      scope: scopes.join(' '),
    });
  }

  #authenticateClient({ headers, body }: FakeRequest): XApp {
    const basic = /^Basic (.+)$/.exec(headers.authorization ?? '')?.[1];
    const [clientId, clientSecret] = basic ? atob(basic).split(/:(.*)/) : [String(body.client_id)];
    const app = this.apps.get(clientId ?? '');
    if (app && app.clientSecret === clientSecret) return app;
    throw createOAuthError(400, 'unauthorized_client', 'Missing valid authorization header');
  }

  #redeem({ body, headers }: FakeRequest, app: XApp): Pick<Grant, 'account' | 'scopes'> {
    if (headers['content-type']?.startsWith('application/x-www-form-urlencoded')) {
      if (body.grant_type === 'authorization_code') return this.#redeemCode(body, app);
      if (body.grant_type === 'refresh_token') return this.#redeemRefreshToken(body, app);
      if (body.grant_type === TOKEN_EXCHANGE) return this.#redeemOAuth1Token(body, app);
    }
    throw createOAuthError(400, 'invalid_request', 'Missing required parameter [grant_type].');
  }

  #redeemCode(body: FakeRequest['body'], app: XApp): AuthorizationCode {
    const code = this.#codes.get(String(body.code));
    this.#codes.delete(String(body.code));
    const verifier = String(body.code_verifier);
    const isS256 = code?.request.get('code_challenge_method') === 'S256';
    const expected = {
      client_id: app.clientId,
      redirect_uri: body.redirect_uri,
      code_challenge: isS256 ? hash('sha256', verifier, 'base64url') : verifier,
    };
    const matches = Object.entries(expected).every(([name, value]) => code?.request.get(name) === value);
    if (code && matches && this.now() < code.expiresAt) return code;
    throw createOAuthError(400, 'invalid_request', 'Value passed for the authorization code was invalid.');
  }

  /** The strictest reported behaviour: the reuse of a consumed refresh token revokes the account's active grant. */
  #redeemRefreshToken({ refresh_token: token }: FakeRequest['body'], app: XApp): Grant {
    const grant = this.findGrant(token);
    if (grant && grant.refreshToken === token && grant.account.app === app && !grant.account.revoked) {
      if (grant.account.grant === grant && this.now() < grant.issuedAt + REFRESH_LIFETIME_MS) return grant;
      grant.account.grant = undefined;
    }
    throw createOAuthError(400, 'invalid_request', 'Value passed for the token was invalid.');
  }

  #redeemOAuth1Token(body: FakeRequest['body'], app: XApp): Pick<Grant, 'account' | 'scopes'> {
    if (body.subject_token_type !== OAUTH1_TOKEN_TYPE) throw createOAuthError(400, 'invalid_request', 'Invalid type.');
    const account = this.findByOAuth1Token(String(body.subject_token));
    const isAccepted = account?.app === app && account.settings.acceptsOAuth1 && !account.revoked;
    if (!isAccepted || account.oauth1Keys.access_secret !== body.oauth_token_secret) {
      throw createOAuthError(400, 'invalid_grant', 'The subject token was not accepted.');
    }
    return { account, scopes: account.settings.readOnly ? READ_SCOPES : [...READ_SCOPES, ...WRITE_SCOPES] };
  }
}
