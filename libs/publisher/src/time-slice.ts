import { SECOND } from '@tgmirror/base';
import type { PublishSession } from './publish-session.ts';

const TIME_SLICE_MS = 2 * SECOND;

/** Bounds a job's result and log, and how long a new worker waits for its share of the busy accounts. */
const MAX_SESSION_MS = 20 * SECOND;

export interface TimeSliceOptions {
  /** Ends the session after the current write, and cancels its uploads. */
  signal?: AbortSignal;
  /** Asked after each time slice. If it resolves with false, the session continues without a new job. Default: true. */
  shouldYield?(): Promise<boolean>;
}

/**
 * Decides how long a session runs. A batch of tasks ends with its time slice, so that an edit overtakes a backlog. The
 * session then yields if another job waits, so that no account starves. With deferred tasks, it lasts until they finish.
 */
export class TimeSlice {
  readonly #session: PublishSession;
  readonly #options: TimeSliceOptions;
  #endsAt: number;
  #taskCount = 0;

  constructor(session: PublishSession, options: TimeSliceOptions) {
    this.#session = session;
    this.#options = options;
    this.#endsAt = session.claim.now + TIME_SLICE_MS;
  }

  canContinue(): boolean {
    const session = this.#session;
    const hasTime = session.now() < this.#endsAt || !session.deferredTasks.isEmpty;
    return hasTime && session.canSend() && !this.#options.signal?.aborted;
  }

  /** Call between batches. Once the slice is half over, starts a new one unless the session must yield. */
  async renew(): Promise<void> {
    if (this.#session.now() < this.#endsAt - TIME_SLICE_MS / 2 || this.#getElapsedMs() >= MAX_SESSION_MS) return;
    if ((await this.#options.shouldYield?.()) === false) this.#endsAt = this.#session.now() + TIME_SLICE_MS;
  }

  countTask(): void {
    this.#taskCount++;
  }

  /** How many tasks fit in the rest of the slice, at the session's rate so far. */
  estimateTaskCount(): number {
    return Math.ceil((this.#taskCount * (this.#endsAt - this.#session.now())) / Math.max(this.#getElapsedMs(), 1));
  }

  #getElapsedMs(): number {
    return this.#session.now() - this.#session.claim.now;
  }
}
