import { and, between, eq, or, sql } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { param, params, prepareLazily } from '../prepared.ts';
import { socialSources as sources } from '../schema/social.ts';

export type Source = typeof sources.$inferSelect;

/** Other messages can come between an album's parts. */
const MAX_ALBUM_ID_SPAN = 1000;

/** Routed messages and albums, as last assembled. */
export class Sources {
  readonly #sql;

  constructor({ orm, sqlite }: Database) {
    const content = params('replyToKey', 'version', 'contentHash', 'post');
    const byId = eq(sources.id, param('id'));
    // The range spares parsing each post.
    const hasErasedPart = () =>
      sql`(abs(${sources.messageId} - ${param('messageId')}) < ${sql.raw(String(MAX_ALBUM_ID_SPAN))}
        and ${param('messageId')} in (select value from json_each(${sources.post}, '$.erasedPartIds')))`;
    this.#sql = prepareLazily(sqlite, {
      find: () =>
        orm
          .select()
          .from(sources)
          .where(eq(sources.key, param('key'))),
      byMessage: () =>
        orm
          .select()
          .from(sources)
          .where(
            and(
              between(sources.key, param('firstKey'), param('lastKey')),
              or(eq(sources.messageId, param('messageId')), hasErasedPart()),
            ),
          ),
      get: () => orm.select().from(sources).where(byId),
      add: () => orm.insert(sources).values({ ...params('key', 'chatId', 'messageId'), ...content }),
      update: () => orm.update(sources).set(content).where(byId),
    });
  }

  find(key: string): Source | undefined {
    return this.#sql.find.get({ key });
  }

  /** Finds an album by its first message, or by a part that was erased. Reads all of the chat's sources. */
  findByMessage(chatId: number, messageId: number): Source | undefined {
    return this.#sql.byMessage.get({ firstKey: `${chatId}/`, lastKey: `${chatId}0`, messageId });
  }

  get(id: number): Source | undefined {
    return this.#sql.get.get({ id });
  }

  /** Updating an `existing` source keeps its message id and date, from which record keys are derived. */
  save(source: Omit<Source, 'id'>, existing: Source | undefined): Source {
    if (!existing) {
      const { lastInsertRowid } = this.#sql.add.run({ ...source, post: JSON.stringify(source.post) });
      return { ...source, id: Number(lastInsertRowid) };
    }
    const post = { ...source.post, date: existing.post.date };
    this.#sql.update.run({ ...source, id: existing.id, post: JSON.stringify(post) });
    return { ...source, id: existing.id, messageId: existing.messageId, post };
  }
}
