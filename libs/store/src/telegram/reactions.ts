import type { ReactionCount } from '@grammyjs/types';
import { and, eq } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { createColumnParams, param, prepareLazily } from '../prepared.ts';
import { tgReactions } from '../schema/telegram.ts';
import { compareVersions } from './version.ts';

export interface ReactionRecord {
  /** A user or a chat; 0 for the anonymous totals. */
  actorId: number;
  date: number;
  reactions: ReactionCount[];
}

const byMessage = and(eq(tgReactions.chatId, param('chatId')), eq(tgReactions.messageId, param('messageId')));

export class Reactions {
  readonly #sql;

  constructor({ orm, sqlite }: Database) {
    const { chatId, messageId, actorId, ...state } = createColumnParams(tgReactions);
    this.#sql = prepareLazily(sqlite, {
      save: () =>
        orm
          .insert(tgReactions)
          .values({ chatId, messageId, actorId, ...state })
          .onConflictDoUpdate({ target: [tgReactions.chatId, tgReactions.messageId, tgReactions.actorId], set: state }),
      version: () =>
        orm
          .select({ version: tgReactions.version })
          .from(tgReactions)
          .where(and(byMessage, eq(tgReactions.actorId, actorId))),
      byMessage: () => orm.select().from(tgReactions).where(byMessage).orderBy(tgReactions.actorId),
    });
  }

  /** Replaces one actor's reactions to a message, unless newer ones are stored. */
  save(chatId: number, messageId: number, record: ReactionRecord, createVersion: (stored?: string) => string): void {
    const key = { chatId, messageId, actorId: record.actorId };
    const stored = this.#sql.version.get(key)?.version;
    const version = createVersion(stored);
    if (stored !== undefined && compareVersions(version, stored) < 0) return;
    this.#sql.save.run({ ...key, version, date: record.date, reactions: JSON.stringify(record.reactions) });
  }

  listByMessage(chatId: number, messageId: number): ReactionRecord[] {
    const rows = this.#sql.byMessage.all({ chatId, messageId });
    return rows.map(({ actorId, date, reactions }) => ({ actorId, date, reactions: JSON.parse(reactions) }));
  }
}
