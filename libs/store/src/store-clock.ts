import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { type Clock, getBootTime, lazy, MIN_CLOCK_STEP_MS, SECOND } from '@tgmirror/base';
import type Sqlite from 'better-sqlite3';
import type { BetterSQLite3Database } from 'drizzle-orm/better-sqlite3';
import { createColumnParams, prepareLazily } from './prepared.ts';
import { clockReference } from './schema/host.ts';
import { shiftStoredTimes } from './shift-times.ts';

/** Bounds the error of a step that is measured across a reboot. */
const REFERENCE_MAX_AGE_MS = 5 * SECOND;

/** An earlier time is that of a host that has not set its clock yet. Stored times are not shifted to it. */
const MIN_VALID_TIME = Date.UTC(2025, 0);

interface Connection {
  sqlite: Sqlite.Database;
  orm: BetterSQLite3Database;
  onTransactionEnd(hooks: { rolledBack: () => void }): void;
}

type Reference = typeof clockReference.$inferSelect;

/** Identifies one setting of the wall clock. It changes with each step. */
export interface ClockSetting {
  bootId: string;
  bootTime: number;
}

/** Only Linux has a boot id. Elsewhere, a process treats the reference of any other process as an earlier boot's. */
const getBootId = lazy((): string => {
  try {
    return readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
  } catch {
    return randomUUID();
  }
});

/**
 * The clock with which the stored times agree. It is the host's wall clock, except between a step of that clock and the
 * next commit of any process, which shifts the stored times. Until then it runs on as if there had been no step.
 */
export class StoreClock implements Clock {
  readonly #db: Connection;
  readonly #hostClock: Clock;
  readonly #sql;
  /** The host's boot time when the stored times were last found to agree with its clock. */
  #agreedBootTime?: number;

  constructor(db: Connection, hostClock: Clock) {
    this.#db = db;
    this.#hostClock = hostClock;
    const { id: _, ...params } = createColumnParams(clockReference);
    this.#sql = prepareLazily(db.sqlite, {
      find: () => db.orm.select().from(clockReference),
      save: () =>
        db.orm
          .insert(clockReference)
          .values({ id: 1, ...params })
          .onConflictDoUpdate({ target: clockReference.id, set: params }),
    });
  }

  readonly now = (): number => this.#hostClock.now() - this.#getPendingStepMs();
  readonly getBootTime = (): number => getBootTime(this.#hostClock) - this.#getPendingStepMs();
  readonly sleep: Clock['sleep'] = (ms, signal) => this.#hostClock.sleep(ms, signal);

  getSetting(): ClockSetting {
    return { bootId: getBootId(), bootTime: this.getBootTime() };
  }

  /** The sum of the steps since `setting`, or 0 if that is from an earlier boot. */
  getStepMsSince(setting: ClockSetting | undefined): number {
    return setting?.bootId === getBootId() ? ignoreJitter(this.getBootTime() - setting.bootTime) : 0;
  }

  /** Call first in each transaction. Shifts the stored times by a pending step, and keeps the reference recent. */
  synchronize(): void {
    const bootTime = getBootTime(this.#hostClock);
    const wallMs = this.#hostClock.now();
    const reference = this.#sql.find.get();
    const stepMs = this.#measureStepMs(reference);
    const isRecent = reference?.bootId === getBootId() && Math.abs(wallMs - reference.wallMs) < REFERENCE_MAX_AGE_MS;
    if ((isRecent && stepMs === 0) || !this.#isHostClockSet()) return;
    if (stepMs !== 0) shiftStoredTimes(this.#db.sqlite, wallMs - stepMs, stepMs);
    this.#sql.save.run({ bootId: getBootId(), wallMs, monotonicMs: wallMs - bootTime });
    this.#agreedBootTime = bootTime;
    this.#db.onTransactionEnd({
      rolledBack: () => {
        this.#agreedBootTime = undefined;
      },
    });
  }

  #getPendingStepMs(): number {
    const bootTime = getBootTime(this.#hostClock);
    if (bootTime === this.#agreedBootTime || !this.#db.sqlite.open) return 0;
    const stepMs = this.#measureStepMs(this.#sql.find.get());
    this.#agreedBootTime = stepMs === 0 ? bootTime : undefined;
    return stepMs;
  }

  /** Across a reboot, a step forward cannot be told from downtime, and a step back is measured as if there was none. */
  #measureStepMs(reference: Reference | undefined): number {
    if (!reference || !this.#isHostClockSet()) return 0;
    const { bootId, wallMs, monotonicMs } = reference;
    return ignoreJitter(
      bootId === getBootId()
        ? getBootTime(this.#hostClock) - (wallMs - monotonicMs)
        : Math.min(this.#hostClock.now() - wallMs, 0),
    );
  }

  #isHostClockSet(): boolean {
    return this.#hostClock.getBootTime !== undefined && this.#hostClock.now() >= MIN_VALID_TIME;
  }
}

const ignoreJitter = (stepMs: number): number => (Math.abs(stepMs) < MIN_CLOCK_STEP_MS ? 0 : Math.round(stepMs));
