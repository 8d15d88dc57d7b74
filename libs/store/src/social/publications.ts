import { type JsonText, toJsonText } from '@tgmirror/base';
import type { Attempt, RemoteState, RowTransition, TaskResult } from '@tgmirror/publication';
import { and, eq, getTableColumns, gt, notInArray, type SQL, sql } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { withoutSentContents } from '../erasure/sent-contents.ts';
import { disableIndex } from '../indexes.ts';
import { param, params, prepareLazily, prepareVariants } from '../prepared.ts';
import {
  socialPublishAttempts as attempts,
  socialPublications as publications,
  socialRemoteStates as remoteStates,
  socialSources as sources,
} from '../schema/social.ts';
import type { Attempts } from './attempts.ts';
import { FIELD_NAMES, type NewPublication, PublicationInserter, STATUS_NAMES } from './publication-inserter.ts';
import type { Source } from './sources.ts';

export type Publication = typeof publications.$inferSelect & {
  remoteState: RemoteState | null;
  attempt: Attempt | null;
};

export type PublicationWithSource = Publication & Pick<Source, 'post' | 'replyToKey'> & { sourceKey: string };

const publicationColumns = {
  ...getTableColumns(publications),
  remoteState: remoteStates.remoteState,
  attempt: attempts.attempt,
};
const byId = eq(publications.id, param('id'));
const changedAt = sql`iif(${publications.status} = ${param('status')}, ${publications.changedAt}, ${param('now')})`;

const firstPublishedAt = sql`coalesce(first_published_at, iif(status = 'published', changed_at, null))`;

/** One row for each source and account. */
export class Publications {
  readonly #db: Database;
  readonly #attempts: Attempts;
  readonly #sql;
  readonly #getMatching;
  readonly #inserter: PublicationInserter;

  constructor(db: Database, attemptRepository: Attempts) {
    const { orm } = db;
    this.#db = db;
    this.#attempts = attemptRepository;
    this.#inserter = new PublicationInserter(db);
    this.#getMatching = prepareVariants(db.sqlite, (keys) => {
      const { id, accountId, status, cause } = publications;
      // With `status`, the account's index would make SQLite read all of that account's rows.
      const columns = { accountId: keys.includes('status') ? disableIndex(accountId) : accountId, status, cause };
      const conditions = Object.entries(columns).map(([key, column]) =>
        keys.includes(key) ? sql`${column} = ${param(key)}` : undefined,
      );
      return this.#select(and(...conditions)).orderBy(disableIndex(id));
    });
    this.#sql = prepareLazily(db.sqlite, {
      get: () => this.#select(byId),
      bySource: () => this.#select(eq(publications.sourceId, param('sourceId'))),
      withSources: () =>
        orm
          .select({ ...publicationColumns, sourceKey: sources.key, post: sources.post, replyToKey: sources.replyToKey })
          .from(sql`json_each(${param('ids')}) as ids`)
          .crossJoin(publications)
          .innerJoin(sources, eq(sources.id, publications.sourceId))
          .leftJoin(remoteStates, eq(remoteStates.publicationId, publications.id))
          .leftJoin(attempts, eq(attempts.publicationId, publications.id))
          .where(eq(publications.id, sql`ids.value`))
          .orderBy(sql`ids.rowid`),
      firstReply: () =>
        orm
          .select({ id: publications.id })
          .from(publications)
          .innerJoin(sources, eq(sources.id, publications.sourceId))
          .where(
            and(
              eq(publications.accountId, param('accountId')),
              eq(publications.chatId, param('chatId')),
              gt(publications.id, param('id')),
              eq(sources.replyToKey, param('key')),
              notInArray(publications.status, ['skipped', 'retracted']),
            ),
          ),
      update: () =>
        orm
          .update(publications)
          .set({
            ...params(...FIELD_NAMES),
            changedAt,
            firstPublishedAt,
            rowVersion: sql`${publications.rowVersion} + 1`,
          })
          .where(byId),
      saveRemoteState: () =>
        orm
          .insert(remoteStates)
          .values(params('publicationId', 'remoteState'))
          .onConflictDoUpdate({ target: remoteStates.publicationId, set: params('remoteState') }),
      eraseContents: () =>
        orm
          .update(remoteStates)
          .set({ remoteState: withoutSentContents })
          .where(
            sql`publication_id = ${param('id')} and (select s.post ->> 'isErased' from social_publications p
              join social_sources s on s.id = p.source_id where p.id = publication_id)`,
          ),
      recordResult: () =>
        orm
          .update(publications)
          .set({ ...params(...STATUS_NAMES), changedAt })
          .where(and(byId, eq(publications.rowVersion, param('rowVersion')))),
    });
  }

  get(id: number): Publication | undefined {
    return this.#sql.get.get({ id });
  }

  listBySource(sourceId: number): Publication[] {
    this.#inserter.flush();
    return this.#sql.bySource.all({ sourceId });
  }

  /** Reads every row of the status, or else of the account, so it is not for hot paths. */
  listMatching(filter: Partial<Pick<Publication, 'accountId' | 'status' | 'cause'>>): Publication[] {
    const values = { ...filter, cause: filter.cause ?? undefined };
    return this.#getMatching(values).all(values);
  }

  /** In the order of `ids`. */
  listWithSources(ids: number[]): PublicationWithSource[] {
    return this.#sql.withSources.all({ ids: JSON.stringify(ids) });
  }

  /** Whether a later publication of the account replies to `source`. Reads every later row of the chat. */
  hasReplies({ id, accountId, chatId, sourceKey: key }: PublicationWithSource): boolean {
    return this.#sql.firstReply.get({ id, accountId, chatId, key }) !== undefined;
  }

  add(source: Source, rows: NewPublication[]): void {
    this.#inserter.add(source, rows);
  }

  /** Runs `work`, and inserts the publications that it adds afterwards, with few statements. Only `listBySource` sees them earlier. */
  deferInserts<T>(work: () => T): T {
    return this.#inserter.defer(work);
  }

  /** Stores `transition` and increments `rowVersion`, which invalidates loaded tasks. Returns false for `unchanged`. */
  update(publication: Publication, transition: RowTransition): boolean {
    if (transition.kind === 'unchanged') return false;
    const { id, accountId, rowVersion } = publication;
    const { fields, remoteState, attempt } = transition;
    // The remote state comes first, because the event of the status change copies it.
    this.recordResult(id, rowVersion, remoteState && toJsonText(remoteState));
    this.#sql.update.run({ ...publication, ...fields, now: this.#db.clock.now() });
    if (attempt !== undefined) this.#attempts.save({ publicationId: id, accountId }, attempt && toJsonText(attempt));
    return true;
  }

  /** Always stores `remoteState`. Stores `result` only if the row's version still equals `rowVersion`. */
  recordResult(
    id: number,
    rowVersion: number,
    remoteState: JsonText<RemoteState> | undefined,
    result?: TaskResult,
  ): void {
    if (remoteState) this.#sql.saveRemoteState.run({ publicationId: id, remoteState });
    if (!result) return;
    const { changes } = this.#sql.recordResult.run({ id, rowVersion, now: this.#db.clock.now(), ...result });
    // An erasure during the task is one cause of a newer version, and the task has stored the post's text again.
    if (changes === 0) this.#sql.eraseContents.run({ id });
  }

  dismiss(id: number): void {
    this.#db.orm.update(publications).set({ dismissedAt: this.#db.clock.now() }).where(eq(publications.id, id)).run();
  }

  move(id: number, accountId: number): void {
    this.#db.orm.update(publications).set({ accountId }).where(eq(publications.id, id)).run();
  }

  remove(id: number): void {
    this.#db.orm.delete(publications).where(eq(publications.id, id)).run();
  }

  #select(where: SQL | undefined) {
    return this.#db.orm
      .select(publicationColumns)
      .from(publications)
      .leftJoin(remoteStates, eq(remoteStates.publicationId, publications.id))
      .leftJoin(attempts, eq(attempts.publicationId, publications.id))
      .where(where);
  }
}
