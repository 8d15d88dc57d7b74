import type { Message } from '@tgmirror/telegram';
import { and, count, sql } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { LIMIT, param, prepareLazily } from '../prepared.ts';
import { socialPublications as publications } from '../schema/social.ts';
import { tgMessages as messages } from '../schema/telegram.ts';
import { inMessageRange, isVisible, type MessageRange, toRangeParameters } from '../telegram/messages.ts';

/** A stored message, without its content. */
export interface HistoryEntry {
  messageId: number;
  mediaGroupId: string | null;
  /** A JSON array of the ids of the accounts on which the message's post is `published` or `retracted`. */
  finishedAccountIds: string;
}

export interface VersionedMessage {
  message: Message;
  version: string;
}

/** The key is that of `getSourceKey`. */
const finishedAccountIds = sql<string>`(
  select json_group_array(p.account_id) from social_sources s join social_publications p on p.source_id = s.id
  where s.key = tg_messages.chat_id || '/' || coalesce('album/' || tg_messages.media_group_id, tg_messages.message_id)
    and +p.status in ('published', 'retracted'))`;

/** Rows are numbered in the order of insertion, so a new post is in the last rows of the inbox or the publications. */
const hasLivePost = sql<number>`
  coalesce((select received_at > ${param('since')} from tg_inbox order by id desc limit 1), false) or exists (
    select 1 from (select status, track, due_at from social_publications order by id desc limit 100)
    where status = 'waiting' and track = 'live' and due_at between ${param('since')} and ${param('now')})`;

/** What a backfill reads. */
export class BackfillQueries {
  readonly #sql;

  constructor({ orm, sqlite }: Database) {
    const inRange = and(inMessageRange, isVisible);
    this.#sql = prepareLazily(sqlite, {
      count: () => orm.select({ count: count() }).from(messages).where(inMessageRange),
      history: () =>
        orm
          .select({ messageId: messages.messageId, mediaGroupId: messages.mediaGroupId, finishedAccountIds })
          .from(messages)
          .where(inRange)
          .orderBy(messages.messageId)
          .limit(LIMIT),
      messages: () =>
        orm
          .select({ payload: messages.payload, version: messages.version })
          .from(messages)
          .where(inRange)
          .orderBy(messages.messageId)
          .limit(LIMIT),
      livePost: () => orm.select({ hasLivePost }).from(sql`(select 1)`),
      waiting: () =>
        orm
          .select({ pairs: sql<string>`json_group_array(json_array(source_id, account_id))` })
          .from(sql`json_each(${param('sourceIds')}) as ids`)
          .crossJoin(publications)
          .where(sql`source_id = ids.value and +status = 'waiting' and track = 'backfill'`),
    });
  }

  /** Includes the messages that the bot deleted, so that it reads only an index. */
  countMessages(chatId: number, range: Omit<MessageRange, 'limit'>): number {
    return Number(this.#sql.count.get(toRangeParameters(chatId, range))?.count);
  }

  /** The messages of `Messages.listRange`. */
  listHistory(chatId: number, range: MessageRange): HistoryEntry[] {
    return this.#sql.history.all({ ...toRangeParameters(chatId, range), limit: range.limit });
  }

  /** The messages of `Messages.listRange`. */
  listMessages(chatId: number, range: MessageRange): VersionedMessage[] {
    return this.#sql.messages
      .all({ ...toRangeParameters(chatId, range), limit: range.limit })
      .map(({ payload, version }) => ({ message: JSON.parse(payload), version }));
  }

  /** Whether an update that arrived after `since` is not ingested yet, or its post is due and not published yet. */
  hasLivePostInProgress(since: number, now: number): boolean {
    return Boolean(this.#sql.livePost.get({ since, now })?.hasLivePost);
  }

  /** The publications of `sourceIds` that wait on the `backfill` track. */
  listWaiting(sourceIds: number[]): [sourceId: number, accountId: number][] {
    return JSON.parse(this.#sql.waiting.get({ sourceIds: JSON.stringify(sourceIds) })?.pairs ?? '[]');
  }
}
