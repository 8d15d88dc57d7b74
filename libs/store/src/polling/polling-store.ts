import type { Lease } from '@tgmirror/base';
import { eq } from 'drizzle-orm';
import type { Database } from '../database.ts';
import type { Leases } from '../leases.ts';
import { param, prepareLazily } from '../prepared.ts';
import { pollClaims } from '../schema/polling.ts';
import { Bots } from './bots.ts';
import { type PollRun, type PollRunResult, Runs } from './runs.ts';
import { Schedules } from './schedules.ts';

/** A long poll without a response for this long proves that Telegram had no update this long ago. */
const LONG_POLL_IDLE_MS = 500;

const LEASE_LOST: PollRunResult = {
  status: 'lease_lost',
  updates: 0,
  error: 'The poller lost its lease before it finished. Telegram still holds the batch.',
};

const getPollLeaseName = (botId: number): string => `poll:${botId}`;

/** Poll schedules, their runs, and the lease that allows one poller for each bot. */
export class PollingStore {
  readonly schedules: Schedules;
  readonly runs: Runs;
  readonly bots: Bots;
  readonly #db: Database;
  readonly #leases: Leases;
  readonly #sql;

  constructor(db: Database, leases: Leases) {
    const { orm } = db;
    this.schedules = new Schedules(db);
    this.runs = new Runs(db);
    this.bots = new Bots(db);
    this.#db = db;
    this.#leases = leases;
    this.#sql = prepareLazily(db.sqlite, {
      claims: () => orm.select().from(pollClaims),
      claim: () =>
        orm.insert(pollClaims).values({
          botId: param('botId'),
          schedule: param('schedule'),
          runId: param('runId'),
          fence: param('fence'),
          listeningSince: param('listeningSince'),
        }),
      removeClaim: () =>
        orm
          .delete(pollClaims)
          .where(eq(pollClaims.botId, param('botId')))
          .returning(),
    });
  }

  isBeingPolled(botId: number): boolean {
    return this.#leases.getState(getPollLeaseName(botId)) === 'held';
  }

  /** Claims the bot's lease for `owner`. A run that the previous holder left open is recorded as `lease_lost`. */
  acquireBotLease(botId: number, owner: string, ttlMs: number): Lease | undefined {
    const lease = this.#leases.claim(getPollLeaseName(botId), owner, ttlMs);
    const abandonedClaim = lease && this.#sql.removeClaim.get({ botId });
    if (abandonedClaim) this.runs.close(abandonedClaim.runId, LEASE_LOST);
    return lease;
  }

  /** Opens a run, for the holder of `lease`. */
  beginRun(lease: Lease, run: Pick<PollRun, 'botId' | 'schedule' | 'owner'>, isLongPoll: boolean): PollRun {
    const openedRun = this.runs.open(run);
    this.#sql.claim.run({
      ...run,
      runId: openedRun.id,
      fence: lease.fence,
      listeningSince: isLongPoll ? openedRun.startedAt : null,
    });
    return openedRun;
  }

  /** Closes `run`. Only the holder of the bot's lease may call this. */
  endRun(run: PollRun, result: PollRunResult): PollRun {
    this.#sql.removeClaim.run({ botId: run.botId });
    return this.#close(run, result);
  }

  /** For a poller whose lease has expired. Another poller may own the claim by now, so only the run's row changes. */
  recordLostLease(run: PollRun): PollRun {
    return this.#close(run, LEASE_LOST);
  }

  /**
   * The latest time at which Telegram is known to have had no pending update, or 0. An album whose last part was
   * received earlier can be complete. An idle long poll advances this time without a write.
   */
  getDrainedAt(): number {
    const idleUntil = this.#db.clock.now() - LONG_POLL_IDLE_MS;
    const isLongPollIdle = this.#sql.claims
      .all()
      .some(
        ({ botId, fence, listeningSince }) =>
          listeningSince !== null &&
          listeningSince <= idleUntil &&
          this.#leases.isHeld({ name: getPollLeaseName(botId), fence }),
      );
    return Math.max(this.bots.getLastDrainedAt(), isLongPollIdle ? idleUntil : 0);
  }

  /** The `drainedAt` to store for a bot after `run` found no more pending updates. */
  computeDrainedAt(run: PollRun): number {
    return Math.max(run.startedAt, this.#db.clock.now() - LONG_POLL_IDLE_MS);
  }

  #close(run: PollRun, result: PollRunResult): PollRun {
    this.runs.close(run.id, result);
    return { ...run, ...result, finishedAt: this.#db.clock.now() };
  }
}
