import { createHmac } from 'node:crypto';
import { type Clock, DAY, isSameSecret, SECOND } from '@tgmirror/base';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { HttpError } from '../errors.ts';

const SESSION_TTL_MS = 30 * DAY;

/** Authenticates requests. A session cookie is an expiry time signed with the token, so a new token ends all sessions. */
export class Credentials {
  readonly #token: string;
  readonly #readToken: string | undefined;
  readonly #metricsToken: string | undefined;
  readonly #clock: Clock;

  constructor(tokens: { token: string; readToken?: string; metricsToken?: string }, clock: Clock) {
    this.#token = tokens.token;
    this.#readToken = tokens.readToken;
    this.#metricsToken = tokens.metricsToken;
    this.#clock = clock;
  }

  isToken(candidate: string): boolean {
    return isSameSecret(candidate, this.#token);
  }

  authenticate(request: FastifyRequest): 'token' | 'read-token' | 'metrics-token' | 'session' | undefined {
    // Any other authorization scheme belongs to a reverse proxy, and is ignored.
    const bearer = request.headers.authorization?.match(/^Bearer +(.*)$/i)?.[1];
    if (bearer === undefined)
      return this.#isValidSession(request.cookies[getCookieName(request)]) ? 'session' : undefined;
    if (this.isToken(bearer)) return 'token';
    if (isSameSecret(bearer, this.#readToken)) return 'read-token';
    return isSameSecret(bearer, this.#metricsToken) ? 'metrics-token' : undefined;
  }

  logIn(request: FastifyRequest, reply: FastifyReply): void {
    reply.setCookie(getCookieName(request), this.#signSession(this.#clock.now() + SESSION_TTL_MS), {
      path: '/',
      httpOnly: true,
      sameSite: 'lax',
      secure: request.protocol === 'https' || request.headers.origin?.startsWith('https:'),
      maxAge: SESSION_TTL_MS / SECOND,
    });
  }

  logOut(request: FastifyRequest, reply: FastifyReply): void {
    reply.clearCookie(getCookieName(request), { path: '/' });
  }

  #signSession(expiry: number): string {
    return `${expiry}.${createHmac('sha256', this.#token).update(`login until ${expiry}`).digest('base64url')}`;
  }

  #isValidSession(cookie = ''): boolean {
    const expiry = Number.parseInt(cookie, 10);
    return expiry > this.#clock.now() && isSameSecret(cookie, this.#signSession(expiry));
  }
}

/** The name includes the port: cookies are scoped by host only, and two daemons may be tunnelled to one machine. */
const getCookieName = ({ port }: FastifyRequest): string => (port ? `tgmirror_login_${port}` : 'tgmirror_login');

/** CSRF check. SameSite cookies still allow other ports and sibling subdomains, so this requires the exact origin. */
export function requireSameOrigin({ headers, host }: FastifyRequest): void {
  const site = headers['sec-fetch-site'];
  if (site ? site === 'same-origin' : headers.origin?.replace(/^https?:\/\//, '') === host) return;
  throw new HttpError(
    'forbidden',
    "A session cookie is accepted only from tgmirror's own origin. From another origin, send the bearer token.",
  );
}
