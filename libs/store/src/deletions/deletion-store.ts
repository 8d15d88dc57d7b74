import { and, eq, gte, isNotNull, like, sql } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { disableIndex } from '../indexes.ts';
import { param, params, prepareLazily } from '../prepared.ts';
import {
  deletionChats as chats,
  deletionProber as prober,
  deletionBotReactions as reactions,
} from '../schema/deletions.ts';
import { tgMessages as messages } from '../schema/telegram.ts';
import { getFirstRowId } from '../telegram/row-ids.ts';
import { Probes } from './probes.ts';

export type ProbedChat = typeof chats.$inferSelect;
export type ProberState = Omit<typeof prober.$inferSelect, 'id'>;

/** From `date` on, the chat's new messages are deleted after `seconds`. 0 means never. */
export interface TimerChange {
  date: number;
  seconds: number;
}

const INITIAL_PROBER_STATE: ProberState = { pacedUntil: 0, backoffUntil: 0, failure: null, failingSince: null };
const TIMER_PATH = '$.message_auto_delete_timer_changed.message_auto_delete_time';

/** The state of the deletion probe. */
export class DeletionStore {
  readonly probes: Probes;
  readonly #sql;

  constructor(db: Database) {
    const { orm, sqlite } = db;
    const chatFields = params('foundAt', 'problem', 'detail');
    const proberFields = params('pacedUntil', 'backoffUntil', 'failure', 'failingSince');
    const byMessage = and(eq(reactions.chatId, param('chatId')), eq(reactions.messageId, param('messageId')));
    const timer = sql<number>`json_extract(${messages.payload}, ${TIMER_PATH})`;
    this.probes = new Probes(db);
    this.#sql = prepareLazily(sqlite, {
      chat: () =>
        orm
          .select()
          .from(chats)
          .where(eq(chats.chatId, param('chatId'))),
      chatProblems: () => orm.select().from(chats).where(isNotNull(chats.problem)),
      saveChat: () =>
        orm
          .insert(chats)
          .values({ chatId: param('chatId'), ...chatFields })
          .onConflictDoUpdate({ target: chats.chatId, set: chatFields }),
      prober: () => orm.select().from(prober),
      saveProber: () =>
        orm
          .insert(prober)
          .values({ id: sql`1`, ...proberFields })
          .onConflictDoUpdate({ target: prober.id, set: proberFields }),
      reaction: () => orm.select().from(reactions).where(byMessage),
      addReaction: () => orm.insert(reactions).values(params('chatId', 'messageId')).onConflictDoNothing(),
      removeReaction: () => orm.delete(reactions).where(byMessage),
      timerChanges: () =>
        orm
          .select({ date: messages.date, seconds: timer })
          .from(messages)
          .where(
            and(
              gte(messages.id, param('from')),
              eq(disableIndex(messages.chatId), param('chatId')),
              like(messages.payload, '%"message_auto_delete_timer_changed"%'),
              isNotNull(timer),
            ),
          )
          .orderBy(messages.id),
    });
  }

  getChat(chatId: number): ProbedChat {
    return this.#sql.chat.get({ chatId }) ?? { chatId, foundAt: null, problem: null, detail: null };
  }

  listChatsWithProblems(): ProbedChat[] {
    return this.#sql.chatProblems.all();
  }

  updateChat(chatId: number, changes: Partial<ProbedChat>): void {
    this.#sql.saveChat.run({ ...this.getChat(chatId), ...changes });
  }

  getProberState(): ProberState {
    return this.#sql.prober.get() ?? INITIAL_PROBER_STATE;
  }

  updateProberState(changes: Partial<ProberState>): void {
    this.#sql.saveProber.run({ ...this.getProberState(), ...changes });
  }

  hasBotReaction(chatId: number, messageId: number): boolean {
    return this.#sql.reaction.get({ chatId, messageId }) !== undefined;
  }

  setBotReaction(chatId: number, messageId: number, hasReaction: boolean): void {
    (hasReaction ? this.#sql.addReaction : this.#sql.removeReaction).run({ chatId, messageId });
  }

  /** The changes of the chat's auto-delete timer since the Unix time `since`, oldest first. Reads every later message. */
  listTimerChanges(chatId: number, since: number): TimerChange[] {
    return this.#sql.timerChanges.all({ chatId, from: getFirstRowId(since) });
  }
}
