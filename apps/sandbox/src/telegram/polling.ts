import { setTimeout as sleep } from 'node:timers/promises';
import type { Update } from '@grammyjs/types';
import type { Params } from './params.ts';
import { createRejection } from './responses.ts';
import type { UpdateQueue } from './update-queue.ts';

const THROTTLE_MS = 3000;
const SINGLE_UPDATE_MS = 500;

/** The configurable behaviour of getUpdates. */
export interface PollingSettings {
  /** Whether a repeated offset or a repeated conflict is throttled, as in Telegram. */
  throttles: boolean;
  /** The maximum number of updates in one response, regardless of `limit`. Use it to split an album. */
  maxBatch: number;
}

const clamp = (value: number, min: number, max: number): number => Math.min(Math.max(value, min), max);

/** Implements getUpdates. At most one long poll is pending; a newer one ends it with a 409. */
export class Polling {
  #endPendingPoll: ((conflict?: string) => void) | undefined;
  #previousPoll = { offset: Number.NaN, at: 0 };
  #lastConflictAt = -Infinity;

  constructor(
    private readonly queue: UpdateQueue,
    private readonly settings: PollingSettings,
    private readonly now: () => number,
  ) {}

  get isWaiting(): boolean {
    return this.#endPendingPoll !== undefined;
  }

  async poll(params: Params): Promise<Update[]> {
    const offset = params.getInteger('offset') ?? 0;
    const { limit, timeoutMs } = this.#computeBounds(offset, params);
    this.interrupt('terminated by other getUpdates request; make sure that only one bot instance is running');
    this.queue.confirm(offset);
    const updates = this.queue.peek(limit);
    if (updates.length > 0 || timeoutMs === 0) return updates;

    const conflict = await this.#wait(timeoutMs);
    return conflict ? this.rejectWithConflict(conflict) : this.queue.peek(limit);
  }

  /** Ends the pending poll: with a 409 if `conflict` is given, and otherwise with the queued updates. */
  interrupt(conflict?: string): void {
    this.#endPendingPoll?.(conflict);
  }

  async rejectWithConflict(cause: string): Promise<never> {
    const isRepeat = this.settings.throttles && this.now() < this.#lastConflictAt + THROTTLE_MS;
    if (isRepeat) await sleep(THROTTLE_MS, null, { ref: false });
    else this.#lastConflictAt = this.now();
    throw createRejection(409, cause);
  }

  #computeBounds(offset: number, params: Params): { limit: number; timeoutMs: number } {
    const at = this.now();
    const msSinceSameOffset =
      this.settings.throttles && offset === this.#previousPoll.offset ? at - this.#previousPoll.at : Infinity;
    this.#previousPoll = { offset, at };
    return {
      limit: clamp(
        params.getInteger('limit') ?? 100,
        1,
        msSinceSameOffset < SINGLE_UPDATE_MS ? 1 : this.settings.maxBatch,
      ),
      timeoutMs: clamp(
        (params.getInteger('timeout') ?? 0) * 1000,
        msSinceSameOffset < THROTTLE_MS ? THROTTLE_MS : 0,
        50_000,
      ),
    };
  }

  #wait(timeoutMs: number): Promise<string | undefined> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.interrupt(), timeoutMs).unref();
      this.#endPendingPoll = (conflict) => {
        clearTimeout(timer);
        this.#endPendingPoll = undefined;
        resolve(conflict);
      };
    });
  }
}
