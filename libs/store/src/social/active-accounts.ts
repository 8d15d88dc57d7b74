import { isNotNull, sql } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { param, prepareLazily } from '../prepared.ts';
import { socialAccounts as accounts, socialAccountNames as names } from '../schema/social.ts';

const firstWaitingAccountId = sql`select min(account_id) from social_publications
  indexed by social_publications_queue where status = 'waiting'`;

/** `waiting` is a loose index scan: it reads one row for each account, however many publications wait. */
const pendingAccountIds = sql`
  with recursive waiting (id) as (
    ${firstWaitingAccountId}
    union all select (${firstWaitingAccountId} and account_id > waiting.id) from waiting where id is not null)
  select id from waiting
  union select account_id from social_late_writes
  union select account_id from social_publications indexed by social_publications_unverified
    where status <> 'waiting' and due_at > 0 and due_at <= ${param('now')}`;

/** Finds the accounts that a periodic check must examine, so that an idle account costs it no statement. */
export class ActiveAccounts {
  readonly #sql;

  constructor({ orm, sqlite }: Database) {
    const selectNames = () => orm.select({ name: names.name }).from(names);
    this.#sql = prepareLazily(sqlite, {
      pending: () => selectNames().where(sql`${names.accountId} in (${pendingAccountIds})`),
      paused: () =>
        selectNames().where(
          sql`${names.accountId} in ${orm.select({ id: accounts.id }).from(accounts).where(isNotNull(accounts.pausedBy))}`,
        ),
    });
  }

  /** The accounts with a waiting publication or a late write, due or not, or with a verification that is due. */
  listPendingNames(now: number): string[] {
    return this.#sql.pending.all({ now }).map(({ name }) => name);
  }

  listPausedNames(): string[] {
    return this.#sql.paused.all().map(({ name }) => name);
  }
}
