import { randomUUID } from 'node:crypto';
import { type FakeRequest, getBearerToken } from '../core/http-messages.ts';
import type { BlueskyAccount } from './account.ts';
import { createRejection } from './responses.ts';

const REFRESH_LIFETIME_SECONDS = 90 * 86_400;
const REFRESH_GRACE_MS = 7_200_000;
const SCOPES = { access: 'com.atproto.appPass', refresh: 'com.atproto.refresh', service: undefined, limits: undefined };

type TokenKind = keyof typeof SCOPES;

interface Token {
  readonly account: BlueskyAccount;
  readonly kind: TokenKind;
  readonly generation: number;
  expiresAt: number;
  successor?: string;
}

interface TokenPair {
  accessJwt: string;
  refreshJwt: string;
}

const encodeJwtPart = (part: object): string => Buffer.from(JSON.stringify(part)).toString('base64url');

/** The tokens that the PDS has issued. They have the JWT format, but are verified by lookup, not by signature. */
export class SessionStore {
  readonly #tokens = new Map<string, Token>();

  constructor(private readonly now: () => number) {}

  createSession(
    account: BlueskyAccount,
    refreshJwt: string = this.issueToken(account, 'refresh', REFRESH_LIFETIME_SECONDS),
  ): TokenPair {
    return { accessJwt: this.issueToken(account, 'access', account.settings.accessTokenSeconds), refreshJwt };
  }

  /** Rotates a refresh token. The old token stays valid for two hours, and always returns the same successor. */
  refresh(request: FakeRequest): TokenPair {
    const token = this.authenticate(request, 'refresh');
    token.successor ??= this.issueToken(token.account, 'refresh', REFRESH_LIFETIME_SECONDS);
    token.expiresAt = Math.min(token.expiresAt, this.now() + REFRESH_GRACE_MS);
    token.account.refreshes++;
    return this.createSession(token.account, token.successor);
  }

  issueToken(account: BlueskyAccount, kind: TokenKind, lifetimeSeconds: number): string {
    const iat = Math.floor(this.now() / 1000);
    const claims = { scope: SCOPES[kind], sub: account.did, iat, exp: iat + lifetimeSeconds };
    const jwt = `${encodeJwtPart({ typ: 'JWT', alg: 'HS256' })}.${encodeJwtPart(claims)}.${randomUUID()}`;
    this.#tokens.set(jwt, { account, kind, generation: account.tokenGenerations[kind], expiresAt: claims.exp * 1000 });
    return jwt;
  }

  /** Returns the request's token. Throws unless it is unexpired and of the given `kind`. */
  authenticate(request: FakeRequest, kind: TokenKind): Token {
    const jwt = getBearerToken(request);
    if (!jwt) throw createRejection(401, 'AuthMissing', 'Authentication Required');
    const token = this.#tokens.get(jwt);
    if (token?.kind !== kind) throw createRejection(400, 'InvalidToken', 'Token could not be verified');
    if (token.generation !== token.account.tokenGenerations[kind] || this.now() >= token.expiresAt) {
      throw createRejection(400, 'ExpiredToken', 'Token has expired');
    }
    return token;
  }

  findOwner(request: FakeRequest): BlueskyAccount | undefined {
    return this.#tokens.get(getBearerToken(request))?.account;
  }
}
