import { desc, eq, max, type SQL } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { param, prepareLazily } from '../prepared.ts';
import { pollBots, pollGaps } from '../schema/polling.ts';

export type BotState = typeof pollBots.$inferSelect;
export type IntakeGap = Omit<typeof pollGaps.$inferSelect, 'id'>;

const INITIAL_BOT_STATE: Omit<BotState, 'botId'> = {
  offset: null,
  drainedAt: 0,
  lastSuccessAt: null,
  lastError: null,
  failures: 0,
  retryAt: 0,
  limitedUntil: 0,
  conflicts: 0,
  lastConflictAt: 0,
  pause: null,
  pauseReason: null,
  rejectedCredentials: null,
  totalRuns: 0,
  totalFailures: 0,
  totalUpdates: 0,
};

/** The polling state of each bot, and its intake gaps. */
export class Bots {
  readonly #sql;

  constructor({ orm, sqlite }: Database) {
    const botId = param('botId');
    const fields = Object.fromEntries(Object.keys(INITIAL_BOT_STATE).map((name) => [name, param(name)]));
    const stateParams = fields as Record<keyof typeof INITIAL_BOT_STATE, SQL>;
    this.#sql = prepareLazily(sqlite, {
      find: () => orm.select().from(pollBots).where(eq(pollBots.botId, botId)),
      save: () =>
        orm
          .insert(pollBots)
          .values({ botId, ...stateParams })
          .onConflictDoUpdate({ target: pollBots.botId, set: stateParams }),
      drainedAt: () => orm.select({ at: max(pollBots.drainedAt) }).from(pollBots),
      addGap: () => orm.insert(pollGaps).values({ botId, startedAt: param('startedAt'), endedAt: param('endedAt') }),
      lastGap: () => orm.select().from(pollGaps).where(eq(pollGaps.botId, botId)).orderBy(desc(pollGaps.id)),
    });
  }

  getState(botId: number): BotState {
    return this.#sql.find.get({ botId }) ?? { botId, ...INITIAL_BOT_STATE };
  }

  save(state: BotState): void {
    this.#sql.save.run(state);
  }

  getLastDrainedAt(): number {
    return this.#sql.drainedAt.get()?.at ?? 0;
  }

  addGap(gap: IntakeGap): void {
    this.#sql.addGap.run(gap);
  }

  findLastGap(botId: number): IntakeGap | undefined {
    return this.#sql.lastGap.get({ botId });
  }
}
