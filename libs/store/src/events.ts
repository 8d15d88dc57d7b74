import { and, count, desc, eq, isNull, lt, lte, notExists, notInArray, or, type SQL, sql } from 'drizzle-orm';
import { alias } from 'drizzle-orm/sqlite-core';
import type { Database } from './database.ts';
import { LIMIT, param, prepareLazily } from './prepared.ts';
import { eventOutbox as outbox, eventSubscriptions as subscriptions } from './schema/events.ts';

export type Subscription = typeof subscriptions.$inferSelect;
export type OutboxRow = typeof outbox.$inferSelect;
export type SubscriptionHealth = Pick<Subscription, 'failureCount' | 'failingSince' | 'retryAt' | 'lastError'>;

const bySubscription = eq(outbox.subscriptionId, param('id'));

/** Event subscriptions, and the outbox of each. */
export class EventStore {
  readonly #orm;
  readonly #sql;

  constructor({ orm, sqlite }: Database) {
    const earlier = alias(outbox, 'earlier');
    const selectEarlier = () =>
      orm
        .select({ id: earlier.id })
        .from(earlier)
        .where(
          and(eq(earlier.subscriptionId, param('id')), eq(earlier.subject, outbox.subject), lt(earlier.id, outbox.id)),
        );
    const selectDue = () =>
      orm
        .select()
        .from(outbox)
        .where(and(bySubscription, lte(outbox.dueAt, param('now')), notExists(selectEarlier())));
    this.#orm = orm;
    this.#sql = prepareLazily(sqlite, {
      find: () =>
        orm
          .select()
          .from(subscriptions)
          .where(eq(subscriptions.key, param('key'))),
      due: () => selectDue().orderBy(outbox.id).limit(LIMIT),
      leastFailed: () => selectDue().orderBy(outbox.failureCount, outbox.id).limit(LIMIT),
      remove: () => orm.delete(outbox).where(sql`${outbox.id} in (select value from json_each(${param('ids')}))`),
      count: () => orm.select({ count: count() }).from(outbox).where(bySubscription),
      oldest: () => orm.select({ createdAt: outbox.createdAt }).from(outbox).where(bySubscription).orderBy(outbox.id),
    });
  }

  find(key: string): Subscription | undefined {
    return this.#sql.find.get({ key });
  }

  /** The first event of each subject, if it is due. Oldest first. */
  listDue(id: number, now: number, limit: number): OutboxRow[] {
    return this.#sql.due.all({ id, now, limit });
  }

  /** Like `listDue`, but ordered by the number of failed deliveries first. Reads the subscription's whole outbox. */
  listLeastFailed(id: number, now: number, limit: number): OutboxRow[] {
    return this.#sql.leastFailed.all({ id, now, limit });
  }

  countPending(id: number): number {
    return this.#sql.count.get({ id })?.count ?? 0;
  }

  findOldestTime(id: number): number | undefined {
    return this.#sql.oldest.get({ id })?.createdAt;
  }

  /** Events are recorded for `key` from this transaction on. An existing subscription keeps its outbox. */
  subscribe(key: string, types: readonly string[], expiresAt: number | null): void {
    const fields = { types: JSON.stringify(types), expiresAt };
    this.#orm
      .insert(subscriptions)
      .values({ key, ...fields })
      .onConflictDoUpdate({ target: subscriptions.key, set: fields })
      .run();
  }

  unsubscribe(key: string): void {
    this.#orm.delete(subscriptions).where(eq(subscriptions.key, key)).run();
  }

  /** The keys of the URL subscriptions that are not in `configuredKeys`. */
  listUnconfiguredKeys(configuredKeys: string[]): string[] {
    return this.#listKeys(and(isNull(subscriptions.expiresAt), notInArray(subscriptions.key, configuredKeys)));
  }

  /** The keys of the listeners that were not renewed in time. */
  listExpiredKeys(now: number): string[] {
    return this.#listKeys(lt(subscriptions.expiresAt, now));
  }

  #listKeys(condition: SQL | undefined): string[] {
    const rows = this.#orm.select({ key: subscriptions.key }).from(subscriptions).where(condition).all();
    return rows.map(({ key }) => key);
  }

  saveHealth(id: number, health: SubscriptionHealth): void {
    this.#orm.update(subscriptions).set(health).where(eq(subscriptions.id, id)).run();
  }

  remove(rowIds: number[]): void {
    this.#sql.remove.run({ ids: JSON.stringify(rowIds) });
  }

  postpone({ id, failureCount }: OutboxRow, dueAt: number): void {
    this.#orm
      .update(outbox)
      .set({ dueAt, failureCount: failureCount + 1 })
      .where(eq(outbox.id, id))
      .run();
  }

  /** Drops the events from before `createdBefore`, and all but the newest `maxCount`. Returns their number. */
  trim(id: number, createdBefore: number, maxCount: number): number {
    const orm = this.#orm;
    const isOwn = eq(outbox.subscriptionId, id);
    const lastExcess = orm
      .select({ id: outbox.id })
      .from(outbox)
      .where(isOwn)
      .orderBy(desc(outbox.id))
      .limit(1)
      .offset(maxCount);
    const isDropped = or(lt(outbox.createdAt, createdBefore), sql`${outbox.id} <= ${lastExcess}`);
    const { changes } = orm.delete(outbox).where(and(isOwn, isDropped)).run();
    if (changes > 0)
      orm
        .update(subscriptions)
        .set({ droppedCount: sql`dropped_count + ${changes}` })
        .where(eq(subscriptions.id, id))
        .run();
    return changes;
  }
}
