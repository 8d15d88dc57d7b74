import { INTENDED_OUTDATED_CAUSES, type Status } from '@tgmirror/publication';
import { eq, type SQL, sql } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { param, prepareLazily } from '../prepared.ts';
import { socialPublications as publications } from '../schema/social.ts';
import type { Publication } from './publications.ts';

export interface SourceFilter {
  chatId?: number;
  /** The source has a publication on one of these accounts, with `status` if that is given. */
  accountIds?: number[];
  status?: Status;
  /** Only ids below this, for paging. */
  before?: number;
  limit: number;
}

/** A publication without its remote state, which is too large to read for every account of every listed post. */
export type PublicationSummary = Pick<Publication, 'id' | 'accountId' | 'status' | 'cause' | 'intent'>;

const selectValues = (values: unknown[]): SQL => sql`(select value from json_each(${JSON.stringify(values)}))`;

type PublicationCondition = Pick<SourceFilter, 'accountIds' | 'status'>;

const isOnAccount = (accountIds: number[] | undefined): SQL =>
  accountIds ? sql`+account_id in ${selectValues(accountIds)}` : sql`1`;

/** A condition on the source `s`. */
function hasPublication({ accountIds, status }: PublicationCondition): SQL {
  if (!accountIds && !status) return sql`1`;
  const byAccount = accountIds?.length === 1 ? sql`account_id = ${accountIds[0]}` : isOnAccount(accountIds);
  const byStatus = status ? sql`+status = ${status}` : sql`1`;
  return sql`exists (select 1 from social_publications where source_id = s.id and ${byAccount} and ${byStatus})`;
}

/** The console's reads. None runs a statement for each account. */
export class ConsoleQueries {
  readonly #orm: Database['orm'];
  readonly #sql;

  constructor({ orm, sqlite }: Database) {
    const { id, accountId, status, cause, intent, sourceId } = publications;
    this.#orm = orm;
    this.#sql = prepareLazily(sqlite, {
      summaries: () =>
        orm
          .select({ id, accountId, status, cause, intent })
          .from(publications)
          .where(eq(sourceId, param('sourceId')))
          .orderBy(accountId),
    });
  }

  /** Newest first. */
  listSourceIds({ chatId, accountIds, status, before = Number.MAX_SAFE_INTEGER, limit }: SourceFilter): number[] {
    // Most rows are `published`, so a reverse scan of the sources finds them sooner than the status index.
    const byPublication =
      status && status !== 'published'
        ? sql`s.id in (select source_id from social_publications where status = ${status} and ${isOnAccount(accountIds)})`
        : hasPublication({ accountIds, status });
    const byChat = chatId === undefined ? sql`1` : sql`s.key between ${`${chatId}/`} and ${`${chatId}0`}`;
    return this.#orm
      .all<{ id: number }>(
        sql`select s.id from social_sources s where s.id < ${before} and ${byChat} and ${byPublication}
          order by s.id desc limit ${limit}`,
      )
      .map((row) => row.id);
  }

  /** Returns those of `keys` whose source has a publication that matches `filter`. */
  filterSourceKeys(keys: string[], filter: PublicationCondition): string[] {
    const query = sql`select key from social_sources s where key in ${selectValues(keys)} and ${hasPublication(filter)}`;
    return this.#orm.all<{ key: string }>(query).map(({ key }) => key);
  }

  listSummaries(sourceId: number): PublicationSummary[] {
    return this.#sql.summaries.all({ sourceId });
  }

  /**
   * The publications that need the operator, most recently changed first: held, failed and being retracted, and unless
   * they are dismissed or changed before `since`, outdated and published without a file.
   */
  listNeedingAttention(accountIds: number[], since: number): { id: number; sourceId: number }[] {
    const columns = sql`p.id, p.source_id, p.account_id, p.changed_at`;
    const isListed = sql`changed_at >= ${since} and coalesce(dismissed_at, 0) < changed_at`;
    return this.#orm.all(sql`
      select id, source_id as sourceId from (
        select ${columns} from social_publications p
          where status in ('held', 'failed') and cause is not 'possibly-deleted'
        union all select ${columns} from social_publications p indexed by social_publications_queue
          where status = 'waiting' and account_id in ${selectValues(accountIds)} and track = 'upkeep'
            and intent = 'retract'
        union all select ${columns} from social_publications p
          where status = 'outdated' and ${isListed}
            and coalesce(cause, '') not in ${selectValues(INTENDED_OUTDATED_CAUSES)}
        union all select ${columns} from social_publications p indexed by social_publications_omissions
          cross join social_remote_states r on r.publication_id = p.id
          where status = 'published' and reason is not null and ${isListed}
            and remote_state ->> 'unavailable' is not null
      ) where +account_id in ${selectValues(accountIds)} order by changed_at desc, id desc`);
  }

  /**
   * For each of `times`, the number of the accounts' publications that were first published then or later, except those
   * that have been retracted. The hourly counts date a row by its last change, so revised rows are corrected one by one.
   */
  countPublishedSince(accountIds: number[], times: number[]): number[] {
    const byAccount = sql`account_id in ${selectValues(accountIds)}`;
    const hour = sql`((t.value + 3599999) / 3600000)`;
    const query = sql`
      select
        (select total(count) from social_status_counts where ${byAccount} and status = 'published' and hour >= ${hour})
        + (select count(*) from social_publications indexed by social_publications_status where status = 'published'
            and changed_at >= t.value and changed_at < ${hour} * 3600000 and +${byAccount})
        + (select total((first_published_at >= t.value and status <> 'retracted') - (status = 'published'))
            from social_publications indexed by social_publications_revised
            where first_published_at is not null and changed_at >= t.value and ${byAccount}) as count
      from json_each(${JSON.stringify(times)}) t order by t.key`;
    return this.#orm.all<{ count: number }>(query).map(({ count }) => count);
  }
}
