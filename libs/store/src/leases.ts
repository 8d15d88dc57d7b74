import type { Clock, Lease } from '@tgmirror/base';
import { and, eq, gt, like, lte, not, or, sql } from 'drizzle-orm';
import type { Database } from './database.ts';
import { param, prepareLazily } from './prepared.ts';
import { leases } from './schema/leases.ts';

const unexpired = gt(leases.expiresAt, param('now'));
const byName = eq(leases.name, param('name'));
const heldByCaller = and(byName, eq(leases.fence, param('fence')), unexpired);

/** Has a row if the lease with the parameters `name` and `fence` is held at `now`. For the condition of a guarded write. */
export const selectHeldLease = (orm: Database['orm']) =>
  orm.select({ fence: leases.fence }).from(leases).where(heldByCaller);

/** Named, exclusive leases with an expiry and a fence. */
export class Leases {
  readonly #clock: Clock;
  readonly #sql;

  constructor({ orm, sqlite, clock }: Database) {
    const holderParams = { owner: param('owner'), expiresAt: param('expiresAt') };
    this.#clock = clock;
    this.#sql = prepareLazily(sqlite, {
      claim: () =>
        orm
          .insert(leases)
          .values({ name: param('name'), fence: 1, ...holderParams })
          .onConflictDoUpdate({
            target: leases.name,
            set: { fence: sql`${leases.fence} + 1`, ...holderParams },
            setWhere: lte(leases.expiresAt, param('expiredBy')),
          }),
      renew: () =>
        orm
          .update(leases)
          .set({ expiresAt: param('expiresAt') })
          .where(heldByCaller),
      release: () => orm.update(leases).set({ owner: null, expiresAt: 0 }).where(heldByCaller),
      heldByCaller: () => selectHeldLease(orm),
      byName: () => orm.select().from(leases).where(byName),
      unexpired: () =>
        orm
          .select()
          .from(leases)
          .where(and(like(leases.name, param('pattern')), unexpired)),
      deleteWithExpired: () =>
        orm.delete(leases).where(and(like(leases.name, param('pattern')), or(byName, not(unexpired)))),
      invalidateAll: () => orm.update(leases).set({ owner: null, expiresAt: 0, fence: sql`${leases.fence} + 1000000` }),
    });
  }

  /** Returns undefined while any owner holds the lease, `owner` included, and for `graceMs` after it expires. */
  claim(name: string, owner: string, ttlMs: number, graceMs = 0): Lease | undefined {
    const now = this.#clock.now();
    const { changes } = this.#sql.claim.run({ name, owner, expiredBy: now - graceMs, expiresAt: now + ttlMs });
    const row = changes > 0 ? this.#sql.byName.get({ name }) : undefined;
    return row && { name, fence: row.fence };
  }

  /** Returns false if `lease` has expired, even if no other owner has claimed it. */
  renew(lease: Lease, ttlMs: number): boolean {
    const now = this.#clock.now();
    return this.#sql.renew.run({ ...lease, now, expiresAt: now + ttlMs }).changes > 0;
  }

  release(lease: Lease): boolean {
    return this.#sql.release.run({ ...lease, now: this.#clock.now() }).changes > 0;
  }

  /** The fence check of a guarded write. */
  isHeld(lease: Lease): boolean {
    return this.#sql.heldByCaller.get({ ...lease, now: this.#clock.now() }) !== undefined;
  }

  /** `expired`: the last holder neither renewed nor released the lease. */
  getState(name: string): 'free' | 'held' | 'expired' {
    const row = this.#sql.byName.get({ name });
    if (!row?.owner) return 'free';
    return row.expiresAt > this.#clock.now() ? 'held' : 'expired';
  }

  /** The owners of the unexpired leases whose names start with `prefix`. */
  listHolders(prefix = ''): { name: string; owner: string | null }[] {
    return this.#sql.unexpired.all({ pattern: `${prefix}%`, now: this.#clock.now() });
  }

  /** Deletes the named lease, and the expired ones under `prefix`. Only for leases whose fence nothing checks. */
  deleteWithExpired(prefix: string, name: string): void {
    this.#sql.deleteWithExpired.run({ pattern: `${prefix}%`, name, now: this.#clock.now() });
  }

  /** Frees every lease of a restored database, and raises each fence above any that was issued after the backup. */
  invalidateAll(): void {
    this.#sql.invalidateAll.run();
  }
}
