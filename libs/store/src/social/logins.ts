import { isDeepStrictEqual } from 'node:util';
import type { Lease } from '@tgmirror/base';
import { MINUTE } from '@tgmirror/base';
import type { Grant, ProviderData } from '@tgmirror/provider-sdk';
import type { LoginClaim } from '@tgmirror/publisher';
import { eq } from 'drizzle-orm';
import type { Database } from '../database.ts';
import type { Leases } from '../leases.ts';
import { param, prepareLazily } from '../prepared.ts';
import { socialLogins as logins } from '../schema/social.ts';

/** A holder whose lease expired may have consumed the refresh token, and be about to save its replacement. */
const LATE_SAVE_GRACE_MS = MINUTE;

const isGrant = (login: ProviderData | undefined): login is Grant => typeof login?.issuedAt === 'number';

/** One login for each set of credentials, shared by all workers. */
export class Logins {
  readonly #db: Database;
  readonly #leases: Leases;
  readonly #sql;

  constructor(db: Database, leases: Leases) {
    this.#db = db;
    this.#leases = leases;
    this.#sql = prepareLazily(db.sqlite, {
      find: () =>
        db.orm
          .select()
          .from(logins)
          .where(eq(logins.credentials, param('key'))),
    });
  }

  /** The stored login, unless there is none or it equals `stale`. */
  findFresh(key: string, stale: ProviderData | undefined): ProviderData | undefined {
    const stored = this.#find(key);
    // `stale` is compared as it would be stored.
    return isDeepStrictEqual(stored, JSON.parse(JSON.stringify(stale ?? null))) ? undefined : stored;
  }

  findGrant(key: string): Grant | undefined {
    const stored = this.#find(key);
    return isGrant(stored) ? stored : undefined;
  }

  claim(key: string, owner: string, stale: ProviderData | undefined, leaseMs: number): LoginClaim {
    const login = this.findFresh(key, stale);
    if (login) return { kind: 'ready', login };
    const stored = this.#find(key);
    const lease = this.#leases.claim(`login:${key}`, owner, leaseMs, isGrant(stored) ? LATE_SAVE_GRACE_MS : 0);
    return lease ? { kind: 'renew', lease, leaseMs, stored } : { kind: 'busy' };
  }

  /**
   * Releases `lease`. A grant is the only valid token pair, so it is stored even after the lease has expired. Any other
   * login is then dropped, since it can be obtained again and a newer one may be stored by now.
   */
  save(lease: Lease, key: string, login: ProviderData | undefined): void {
    const wasHeld = this.#leases.release(lease);
    if (isGrant(login)) this.keepNewerGrant(key, login);
    else if (login && wasHeld) this.#put(key, login);
  }

  /** Stores `login` if it is a grant, and was issued after the stored one. */
  keepNewerGrant(key: string, login: ProviderData): void {
    if (isGrant(login) && login.issuedAt > (this.findGrant(key)?.issuedAt ?? 0)) this.#put(key, login);
  }

  /** Stores the grant of a new login, whatever the clock of the host that stored the previous one showed. */
  replaceGrant(key: string, grant: Grant): void {
    this.#put(key, { ...grant, issuedAt: Math.max(grant.issuedAt, (this.findGrant(key)?.issuedAt ?? 0) + 1) });
  }

  #find(key: string): ProviderData | undefined {
    return this.#sql.find.get({ key })?.login;
  }

  #put(credentials: string, login: ProviderData): void {
    this.#db.orm
      .insert(logins)
      .values({ credentials, login })
      .onConflictDoUpdate({ target: logins.credentials, set: { login } })
      .run();
  }
}
