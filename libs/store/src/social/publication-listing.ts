import type { Status } from '@tgmirror/publication';
import { and, desc, eq, gt, inArray, lt, type SQL } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { disableIndex, listDistinctValues } from '../indexes.ts';
import { param, prepareLazily } from '../prepared.ts';
import { socialPublications as publications } from '../schema/social.ts';
import type { Accounts } from './accounts.ts';

export interface PublicationFilter {
  status?: Status;
  accountIds?: number[];
  chatId?: number;
  /** Only ids below this, for paging. */
  before?: number;
  limit: number;
}

const { id, status, accountId, chatId } = publications;

/** Paginated queries on publications. */
export class PublicationListing {
  readonly #orm: Database['orm'];
  readonly #accounts: Accounts;
  readonly #sql;

  constructor({ orm, sqlite }: Database, accounts: Accounts) {
    this.#orm = orm;
    this.#accounts = accounts;
    this.#sql = prepareLazily(sqlite, {
      nextChat: () =>
        orm
          .select({ chatId })
          .from(publications)
          .where(and(eq(accountId, param('accountId')), gt(chatId, param('after'))))
          .orderBy(chatId),
    });
  }

  /** Newest first. */
  listIds(filter: PublicationFilter): number[] {
    const isBeforeCursor = lt(id, filter.before ?? Number.MAX_SAFE_INTEGER);
    const listNewestIds = (where: SQL | undefined): number[] =>
      this.#orm
        .select({ id })
        .from(publications)
        .where(and(isBeforeCursor, where))
        .orderBy(desc(id))
        .limit(filter.limit)
        .all()
        .map((row) => row.id);
    return this.#partitionFilter(filter)
      .flatMap(listNewestIds)
      .sort((a, b) => b - a)
      .slice(0, filter.limit);
  }

  /** Splits `filter` into disjoint conditions, each of which SQLite can evaluate without a full table scan. */
  #partitionFilter(filter: PublicationFilter): (SQL | undefined)[] {
    if (filter.status && filter.status !== 'published') {
      const byAccounts = filter.accountIds && inArray(disableIndex(accountId), filter.accountIds);
      const byChat = filter.chatId === undefined ? undefined : eq(disableIndex(chatId), filter.chatId);
      return [and(eq(status, filter.status), byAccounts, byChat)];
    }
    // Most rows are `published`, so a reverse scan by id is faster than sorting the status index.
    const byStatus = filter.status && eq(disableIndex(status), filter.status);
    if (!filter.accountIds && filter.chatId === undefined) return [byStatus];
    return (filter.accountIds ?? this.#accounts.list().map((account) => account.id)).flatMap((account) => {
      const chatIds = filter.chatId === undefined ? this.#listChatIds(account) : [filter.chatId];
      return chatIds.map((chat) => and(eq(accountId, account), eq(chatId, chat), byStatus));
    });
  }

  #listChatIds(accountId: number): number[] {
    return listDistinctValues((after) => this.#sql.nextChat.get({ accountId, after })?.chatId);
  }
}
