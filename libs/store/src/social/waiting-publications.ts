import type { Cause, Track } from '@tgmirror/publication';
import { and, asc, eq, gt, lt, lte, sql } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { listDistinctValues } from '../indexes.ts';
import { LIMIT, param, prepareLazily } from '../prepared.ts';
import { socialPublications as publications, socialSources as sources } from '../schema/social.ts';

/** A literal, because SQLite uses a partial index only if the query text matches its condition. */
export const isWaiting = sql`${publications.status} = 'waiting'`;

export interface WaitingPublication {
  id: number;
  chatId: number;
  messageId: number;
  dueAt: number;
  waitingSince: number | null;
  reason: string | null;
  cause: Cause | null;
  replyToKey: string | null;
}

/** Queries on publications with status `waiting`. The cost of each is independent of the number of such rows. */
export class WaitingPublications {
  readonly #sql;

  constructor({ orm, sqlite }: Database) {
    const { id, chatId, messageId, dueAt, waitingSince, reason, cause } = publications;
    const waiting = and(
      isWaiting,
      eq(publications.accountId, param('accountId')),
      eq(publications.track, param('track')),
    );
    const selectRows = () =>
      orm
        .select({ id, chatId, messageId, dueAt, waitingSince, reason, cause, replyToKey: sources.replyToKey })
        .from(publications)
        .innerJoin(sources, eq(sources.id, publications.sourceId));
    this.#sql = prepareLazily(sqlite, {
      nextChat: () =>
        orm
          .select({ chatId })
          .from(publications)
          .where(and(waiting, gt(chatId, param('after'))))
          .orderBy(asc(chatId)),
      byChat: () =>
        selectRows()
          .where(and(waiting, eq(chatId, param('chatId')), lt(messageId, param('before'))))
          .orderBy(asc(messageId))
          .limit(LIMIT),
      upkeep: () =>
        selectRows()
          .where(and(waiting, lte(dueAt, param('now'))))
          .orderBy(asc(chatId), asc(messageId))
          .limit(LIMIT),
    });
  }

  /** The due rows of the `upkeep` track, ordered by chat and message id. */
  listDueUpkeep(accountId: number, now: number, limit: number): WaitingPublication[] {
    return this.#sql.upkeep.all({ accountId, track: 'upkeep', now, limit });
  }

  /** The first rows of a chat, due or not, whose message id is below `before`. */
  listByChat(accountId: number, track: Track, chatId: number, before: number, limit: number): WaitingPublication[] {
    return this.#sql.byChat.all({ accountId, track, chatId, before, limit });
  }

  /** The chat's first waiting publication on `track`, due or not. */
  findHead(accountId: number, track: Track, chatId: number): WaitingPublication | undefined {
    return this.#sql.byChat.get({ accountId, track, chatId, before: Number.MAX_SAFE_INTEGER, limit: 1 });
  }

  listHeads(accountId: number, track: Track): WaitingPublication[] {
    return this.listChatIds(accountId, track).flatMap((chatId) => this.findHead(accountId, track, chatId) ?? []);
  }

  listChatIds(accountId: number, track: Track): number[] {
    return listDistinctValues((after) => this.#sql.nextChat.get({ accountId, track, after })?.chatId);
  }
}
