import { type JsonText, toJsonText } from '@tgmirror/base';
import { type Attempt, abandonAttempt, type LateWrite } from '@tgmirror/publication';
import { and, eq, isNull, lte, sql } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { param, params, prepareLazily } from '../prepared.ts';
import {
  socialAccounts as accounts,
  socialPublishAttempts as attempts,
  socialLateWrites as lateWrites,
  socialPublications as publications,
  socialRemoteIds as remoteIds,
} from '../schema/social.ts';

/** Identifies a publication and its account. */
export interface PublicationRef {
  publicationId: number;
  accountId: number;
}

const refParams = params('publicationId', 'accountId');
const isSendAllowed = and(
  eq(publications.id, param('publicationId')),
  eq(publications.rowVersion, param('rowVersion')),
  eq(accounts.id, param('accountId')),
  isNull(accounts.pausedBy),
);

/** The record of requests to the networks: open attempts, remote ids and late writes. */
export class Attempts {
  readonly #sql;

  constructor({ orm, sqlite }: Database) {
    const lateWriteById = eq(lateWrites.id, param('id'));
    this.#sql = prepareLazily(sqlite, {
      save: () =>
        orm
          .insert(attempts)
          .values({ ...refParams, ...params('attempt') })
          .onConflictDoUpdate({ target: attempts.publicationId, set: params('attempt') }),
      start: () =>
        orm
          .insert(attempts)
          .select(
            sql`select ${publications.id}, ${accounts.id}, ${param('attempt')} from ${publications}, ${accounts} where ${isSendAllowed}`,
          )
          .onConflictDoUpdate({ target: attempts.publicationId, set: { attempt: sql`excluded.attempt` } }),
      clear: () => orm.delete(attempts).where(eq(attempts.publicationId, param('publicationId'))),
      open: () =>
        orm
          .select()
          .from(attempts)
          .where(eq(attempts.accountId, param('accountId'))),
      addRemoteId: () =>
        orm
          .insert(remoteIds)
          .values({ ...refParams, ...params('remoteId') })
          .onConflictDoNothing(),
      publicationIdByRemoteId: () =>
        orm
          .select({ id: remoteIds.publicationId })
          .from(remoteIds)
          .where(and(eq(remoteIds.accountId, param('accountId')), eq(remoteIds.remoteId, param('remoteId')))),
      addLateWrite: () => orm.insert(lateWrites).values({ ...refParams, ...params('dueAt', 'lateWrite') }),
      lateWrites: () =>
        orm
          .select()
          .from(lateWrites)
          .where(eq(lateWrites.accountId, param('accountId'))),
      dueLateWrite: () =>
        orm
          .select()
          .from(lateWrites)
          .where(and(eq(lateWrites.accountId, param('accountId')), lte(lateWrites.dueAt, param('now')))),
      postponeLateWrite: () => orm.update(lateWrites).set(params('dueAt')).where(lateWriteById),
      removeLateWrite: () => orm.delete(lateWrites).where(lateWriteById),
    });
  }

  save({ publicationId, accountId }: PublicationRef, attempt: JsonText<Attempt> | null): void {
    if (attempt) this.#sql.save.run({ publicationId, accountId, attempt });
    else this.#sql.clear.run({ publicationId });
  }

  /** Stores `attempt` and returns true, unless the publication's version differs from `rowVersion` or the account is paused. */
  start({ publicationId, accountId }: PublicationRef, rowVersion: number, attempt: JsonText<Attempt>): boolean {
    return this.#sql.start.run({ publicationId, accountId, rowVersion, attempt }).changes > 0;
  }

  listOpen(accountId: number): (PublicationRef & { attempt: Attempt })[] {
    return this.#sql.open.all({ accountId });
  }

  /** For a new lease holder: records that the previous holder's running attempts ended at `now` at the latest. */
  markAbandoned(accountId: number, now: number): void {
    for (const { attempt, ...ref } of this.listOpen(accountId)) {
      const abandoned = abandonAttempt(attempt, now);
      if (abandoned) this.save(ref, toJsonText(abandoned));
    }
  }

  recordRemoteId({ publicationId, accountId }: PublicationRef, remoteId: string): void {
    this.#sql.addRemoteId.run({ publicationId, accountId, remoteId });
  }

  findPublicationId(accountId: number, remoteId: string): number | undefined {
    return this.#sql.publicationIdByRemoteId.get({ accountId, remoteId })?.id;
  }

  /** Idempotent, since a write batch may be repeated. */
  addLateWrite(ref: PublicationRef, { attempt, copy }: LateWrite, dueAt: number): void {
    const json = JSON.stringify({ attempt, copy });
    if (this.listLateWrites(ref.accountId).some((row) => JSON.stringify(row.lateWrite) === json)) return;
    this.#sql.addLateWrite.run({ ...ref, dueAt, lateWrite: json });
  }

  listLateWrites(accountId: number): (PublicationRef & { lateWrite: LateWrite })[] {
    return this.#sql.lateWrites.all({ accountId });
  }

  findDueLateWrite(accountId: number, now: number): typeof lateWrites.$inferSelect | undefined {
    return this.#sql.dueLateWrite.get({ accountId, now });
  }

  /** Deletes the late write, or postpones it if `dueAt` is given. */
  completeLateWrite(id: number, dueAt: number | undefined): void {
    if (dueAt === undefined) this.#sql.removeLateWrite.run({ id });
    else this.#sql.postponeLateWrite.run({ id, dueAt });
  }
}
