import { STATUSES } from '@tgmirror/publication';
import { and, between, eq, exists, gt, inArray, isNotNull, lte, or, type SQL, sql } from 'drizzle-orm';
import type { Database } from './database.ts';
import { disableIndex } from './indexes.ts';
import { param, params, prepareLazily } from './prepared.ts';
import { alerts, alertMarkers as markers } from './schema/alerts.ts';
import { socialPublications as publications } from './schema/social.ts';
import { tgUpdates as updates } from './schema/telegram.ts';
import type { UpdateRecord } from './telegram/updates.ts';

export type Alert = typeof alerts.$inferSelect;

type AlertKey = Pick<Alert, 'kind' | 'subject'>;

const UPDATE_PAGE_SIZE = 100;

const byKind = eq(alerts.kind, param('kind'));
const byKey = and(byKind, eq(alerts.subject, param('subject')));

/** The state of each alert, and the state that the operator was last notified of. */
export class AlertStore {
  readonly #sql;

  constructor({ orm, sqlite }: Database) {
    const { id, status, changedAt, reason } = publications;
    const stateParams = params('state', 'notifiedState', 'code', 'headline', 'detail', 'dueAt');
    // Listing every status lets SQLite use the index on status and time for the range.
    const selectChanged = (condition?: SQL) =>
      orm
        .select({ id })
        .from(publications)
        .where(
          and(
            inArray(
              status,
              STATUSES.filter((name) => name !== 'waiting'),
            ),
            between(changedAt, param('from'), param('to')),
            condition,
          ),
        );
    const byPublication = and(byKind, eq(alerts.subject, sql`cast(${id} as text)`));

    this.#sql = prepareLazily(sqlite, {
      byKind: () => orm.select().from(alerts).where(byKind),
      find: () => orm.select().from(alerts).where(byKey),
      save: () =>
        orm
          .insert(alerts)
          .values({ ...params('kind', 'subject'), ...stateParams })
          .onConflictDoUpdate({ target: [alerts.kind, alerts.subject], set: stateParams }),
      remove: () => orm.delete(alerts).where(byKey),
      due: () =>
        orm
          .select()
          .from(alerts)
          .where(lte(alerts.dueAt, param('by')))
          .orderBy(alerts.dueAt),
      marker: () =>
        orm
          .select()
          .from(markers)
          .where(eq(markers.name, param('name'))),
      setMarker: () =>
        orm
          .insert(markers)
          .values(params('name', 'value'))
          .onConflictDoUpdate({ target: markers.name, set: params('value') }),
      anyChanged: () => selectChanged(),
      alertCandidates: () =>
        selectChanged(
          or(
            inArray(status, ['held', 'failed', 'outdated']),
            and(eq(status, 'published'), isNotNull(reason)),
            exists(orm.select({ kind: alerts.kind }).from(alerts).where(byPublication)),
          ),
        ),
      privateUpdates: () =>
        orm
          .select()
          .from(updates)
          .where(
            and(
              sql`${updates.chatId} > 0`,
              gt(disableIndex(updates.id), param('after')),
              gt(updates.receivedAt, param('since')),
            ),
          )
          .orderBy(disableIndex(updates.id))
          .limit(UPDATE_PAGE_SIZE),
      chatUpdates: () =>
        orm
          .select()
          .from(updates)
          .where(and(eq(updates.chatId, param('chatId')), gt(updates.id, param('after'))))
          .orderBy(updates.id)
          .limit(UPDATE_PAGE_SIZE),
    });
  }

  listByKind(kind: string): Alert[] {
    return this.#sql.byKind.all({ kind });
  }

  find({ kind, subject }: AlertKey): Alert | undefined {
    return this.#sql.find.get({ kind, subject });
  }

  save(alert: Alert): void {
    this.#sql.save.run(alert);
  }

  remove({ kind, subject }: AlertKey): void {
    this.#sql.remove.run({ kind, subject });
  }

  /** The alerts whose `dueAt` is at most `by`, earliest first. */
  listDue(by: number): Alert[] {
    return this.#sql.due.all({ by });
  }

  getMarker(name: string): number | undefined {
    return this.#sql.marker.get({ name })?.value;
  }

  setMarker(name: string, value: number): void {
    this.#sql.setMarker.run({ name, value });
  }

  /** Whether any publication entered a status other than `waiting` in `[from, to]`. */
  hasStatusChanges(from: number, to: number): boolean {
    return this.#sql.anyChanged.get({ from, to }) !== undefined;
  }

  /** The ids of the publications that changed status in `[from, to]`, and may need an alert or have one of `kind`. */
  listAlertCandidateIds(kind: string, from: number, to: number): number[] {
    return this.#sql.alertCandidates.all({ kind, from, to }).map(({ id }) => id);
  }

  /** The next page of the private chats' updates, after the row id `after` and received after `since`. */
  listPrivateUpdates(after: number, since: number): UpdateRecord[] {
    return this.#sql.privateUpdates.all({ after, since });
  }

  /** The next page of a chat's audit log, after the row id `after`. */
  listChatUpdates(chatId: number, after: number): UpdateRecord[] {
    return this.#sql.chatUpdates.all({ chatId, after });
  }
}
