import type { Lease } from '@tgmirror/base';
import type { ProviderName } from '@tgmirror/config';
import type { Spending } from '@tgmirror/publication';
import { and, eq, exists, getTableColumns, isNull, lte, sql } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { selectHeldLease } from '../leases.ts';
import { createColumnParams, param, params, prepareLazily, prepareVariants } from '../prepared.ts';
import { ReadCache } from '../read-cache.ts';
import { socialAccounts as accounts, socialAccountNames as names } from '../schema/social.ts';

export type Account = typeof accounts.$inferSelect;
export type AccountName = typeof names.$inferSelect;

/** What a session stores in its account's row with each write batch. */
export interface SessionProgress {
  sequence: number;
  spending: Spending;
  preparingIds?: number[];
  lastTimestamp?: number;
}

type SchedulableAccount = Pick<Account, 'name' | 'provider' | 'jobSequence' | 'backoffKind'>;

const byId = eq(accounts.id, param('id'));
const NOT_PAUSED = { pausedBy: null, pauseReason: null, rejectedCredentials: null };

/** Remote accounts, and their names in the configuration. */
export class Accounts {
  readonly #db: Database;
  readonly #sql;
  readonly #getUpdate;
  readonly #idsByName: ReadCache<string, number | undefined>;
  readonly #schedulable: ReadCache<number, SchedulableAccount | undefined>;

  constructor(db: Database) {
    const { orm } = db;
    this.#db = db;
    this.#idsByName = new ReadCache(db.readCaches, (name) => this.#sql.idByName.get({ name })?.id);
    this.#schedulable = new ReadCache(db.readCaches, (id) => this.#sql.schedulable.get({ id, now: db.clock.now() }));
    this.#getUpdate = prepareVariants(db.sqlite, (keys) =>
      orm
        .update(accounts)
        .set(params(...keys))
        .where(byId),
    );
    this.#sql = prepareLazily(db.sqlite, {
      all: () => orm.select().from(accounts),
      get: () => orm.select().from(accounts).where(byId),
      byName: () =>
        orm
          .select(getTableColumns(accounts))
          .from(names)
          .innerJoin(accounts, eq(accounts.id, names.accountId))
          .where(eq(names.name, param('name'))),
      idByName: () =>
        orm
          .select({ id: names.accountId })
          .from(names)
          .where(eq(names.name, param('name'))),
      byRemoteId: () =>
        orm
          .select()
          .from(accounts)
          .where(and(eq(accounts.provider, param('provider')), eq(accounts.remoteId, param('remoteId')))),
      add: () => orm.insert(accounts).values(params('provider', 'name')),
      saveName: () =>
        orm
          .insert(names)
          .values(createColumnParams(names))
          .onConflictDoUpdate({ target: names.name, set: createColumnParams(names) }),
      idsByLastName: () =>
        orm
          .select({ id: accounts.id })
          .from(accounts)
          .where(eq(accounts.name, param('name'))),
      names: () => orm.select().from(names),
      namesByAccount: () =>
        orm
          .select({ name: names.name })
          .from(names)
          .where(eq(names.accountId, param('id'))),
      schedulable: () =>
        orm
          .select({
            name: accounts.name,
            provider: accounts.provider,
            jobSequence: accounts.jobSequence,
            backoffKind: accounts.backoffKind,
          })
          .from(accounts)
          .where(
            and(
              byId,
              isNull(accounts.scheduledAt),
              isNull(accounts.pausedBy),
              lte(accounts.backoffUntil, param('now')),
            ),
          ),
      recordJob: () =>
        orm
          .update(accounts)
          .set(params('jobSequence', 'scheduledAt', 'jobId'))
          .where(byId),
      clearJob: () => orm.update(accounts).set({ scheduledAt: null, jobId: null }).where(byId),
      advanceBatchSequence: () =>
        orm
          .update(accounts)
          .set({
            ...params('batchSequence', 'spentDay', 'spentDollars', 'correctionDollars', 'preparingIds'),
            lastTimestamp: sql`coalesce(${param('lastTimestamp')}, ${accounts.lastTimestamp})`,
          })
          .where(and(byId, lte(accounts.batchSequence, param('batchSequence')), exists(selectHeldLease(orm)))),
      startSession: () =>
        orm
          .update(accounts)
          .set({ batchSequence: 0, ...params('scheduledAt', 'lostLeases') })
          .where(byId),
    });
  }

  list(): Account[] {
    return this.#sql.all.all();
  }

  get(id: number): Account | undefined {
    return this.#sql.get.get({ id });
  }

  findByName(name: string): Account | undefined {
    return this.#sql.byName.get({ name });
  }

  findByRemoteId(provider: ProviderName, remoteId: string): Account | undefined {
    return this.#sql.byRemoteId.get({ provider, remoteId });
  }

  findIdByName(name: string): number | undefined {
    return this.#idsByName.get(name);
  }

  /** The id that `name` maps to now, and those of the accounts whose latest name it was. */
  listIdsByCurrentOrLastName(name: string): number[] {
    const ids = this.#sql.idsByLastName.all({ name }).map((row) => row.id);
    const current = this.findIdByName(name);
    return current === undefined || ids.includes(current) ? ids : [current, ...ids];
  }

  listNames(): AccountName[] {
    return this.#sql.names.all();
  }

  listNamesByAccount(id: number): string[] {
    return this.#sql.namesByAccount.all({ id }).map((row) => row.name);
  }

  add(provider: ProviderName, name: string): Account {
    return this.get(Number(this.#sql.add.run({ provider, name }).lastInsertRowid)) as Account;
  }

  update(id: number, changes: Partial<Omit<Account, 'id' | 'preparingIds'>> & { preparingIds?: null }): void {
    this.#getUpdate(changes).run({ ...changes, id });
    this.#schedulable.delete(id);
  }

  saveName(row: AccountName): void {
    this.#sql.saveName.run(row);
    this.#idsByName.delete(row.name);
    this.update(row.accountId, { name: row.name });
  }

  resume(id: number): void {
    this.update(id, { ...NOT_PAUSED, scheduledAt: null });
  }

  startSession({ id, lostLeases }: Account, wasLeaseExpired: boolean): void {
    this.#sql.startSession.run({
      id,
      scheduledAt: this.#db.clock.now(),
      lostLeases: lostLeases + (wasLeaseExpired ? 1 : 0),
    });
    this.#schedulable.delete(id);
  }

  /** Returns false, and changes nothing, if `lease` is not held or a batch with a higher `sequence` has been written. */
  advanceBatchSequence(id: number, { name, fence }: Lease, progress: SessionProgress): boolean {
    const { sequence, spending, preparingIds, lastTimestamp } = progress;
    const row = {
      id,
      name,
      fence,
      now: this.#db.clock.now(),
      batchSequence: sequence,
      preparingIds: preparingIds?.length ? JSON.stringify(preparingIds) : null,
      lastTimestamp,
      ...toSpendingColumns(spending),
    };
    return this.#sql.advanceBatchSequence.run(row).changes > 0;
  }

  saveSpending(id: number, spending: Spending): void {
    this.update(id, toSpendingColumns(spending));
  }

  /** The account, if it is neither paused nor backing off, and has no job or session. */
  findSchedulable(id: number): SchedulableAccount | undefined {
    return this.#schedulable.get(id);
  }

  recordJob(id: number, job: Pick<Account, 'jobSequence' | 'scheduledAt' | 'jobId'>): void {
    this.#sql.recordJob.run({ id, ...job });
    this.#schedulable.delete(id);
  }

  clearJob(id: number): void {
    this.#sql.clearJob.run({ id });
    this.#schedulable.delete(id);
  }
}

const toSpendingColumns = ({ day, dollars, correctionDollars }: Spending) => ({
  spentDay: day,
  spentDollars: dollars,
  correctionDollars,
});

export const getAccountSpending = ({ spentDay, spentDollars, correctionDollars }: Account): Spending => ({
  day: spentDay,
  dollars: spentDollars,
  correctionDollars,
});
