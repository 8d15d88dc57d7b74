import { setImmediate as waitForImmediate } from 'node:timers/promises';
import { type Clock, type LeaseGuard, toJsonText } from '@tgmirror/base';
import type { Attempt, RemoteState, Spending, TaskRecords } from '@tgmirror/publication';
import {
  type AccountClaim,
  type AccountLease,
  type AttemptStart,
  isStoreUnavailable,
  type PublicationChange,
  type PublishStore,
  type WriteBatch,
  type WriteResult,
} from './publish-store.ts';

const RETRY_INTERVAL_MS = 200;

/** A `PublicationChange` before its values are serialized. */
export interface BufferedChange extends Omit<PublicationChange, 'remoteState' | 'attempt' | 'remoteId'>, TaskRecords {
  remoteState?: RemoteState;
  attempt?: Attempt | null;
}

export function serializeChange(change: BufferedChange): PublicationChange {
  const { id, rowVersion, remoteState, attempt, confirmedWrite, pendingWrite, lateWriteUpdate, result, pacing } =
    change;
  return {
    id,
    rowVersion,
    remoteState: remoteState && toJsonText(remoteState),
    attempt: attempt && toJsonText(attempt),
    remoteId: confirmedWrite?.copy.id,
    pendingWrite,
    lateWriteUpdate,
    result,
    pacing,
  };
}

/**
 * Writes a session's changes to the store in order. A change waits until the end of the event-loop iteration, so that
 * one commit usually both finishes a publication and stores the next attempt.
 */
export class WriteBuffer {
  /** Stored with every batch. */
  spending: Spending;
  lastTimestamp?: number;
  readonly #store: PublishStore;
  readonly #lease: AccountLease;
  readonly #guard: LeaseGuard;
  readonly #clock: Clock;
  readonly #changes: BufferedChange[] = [];
  readonly #preparations = new Set<{ id: number }>();
  #hasPreparationChange = false;
  #sequence = 0;
  #lastWrite: Promise<WriteResult> = Promise.resolve('written');
  #scheduledFlush?: NodeJS.Immediate;

  constructor(store: PublishStore, { lease, spending }: AccountClaim, guard: LeaseGuard, clock: Clock) {
    this.#store = store;
    this.#lease = lease;
    this.#guard = guard;
    this.#clock = clock;
    this.spending = spending;
  }

  add(change: BufferedChange): void {
    const lastChange = this.#changes.at(-1);
    const hasRecords = change.confirmedWrite || change.pendingWrite || change.lateWriteUpdate;
    if (lastChange?.id === change.id && !hasRecords) Object.assign(lastChange, change);
    else this.#changes.push(change);
    // A failure is thrown by the next `flush`, and every session ends with one.
    this.#scheduledFlush ??= setImmediate(() => this.flush().catch(() => undefined));
  }

  /**
   * Stores that publication `id` is being prepared, so that it counts a failure if the process dies. The returned
   * function ends that. Both changes join the commit of other work if there is one.
   */
  async startPreparation(id: number): Promise<() => void> {
    const preparation = { id };
    const endPreparation = (): void => {
      this.#hasPreparationChange = this.#preparations.delete(preparation) || this.#hasPreparationChange;
    };
    this.#preparations.add(preparation);
    this.#hasPreparationChange = true;
    await waitForImmediate();
    // A failure is thrown by the session's next `flush`.
    if (this.#guard.isHeld()) await this.flush().catch(() => undefined);
    return endPreparation;
  }

  /** Resolves when all added changes, followed by `attemptStart`, are committed. */
  flush(attemptStart?: AttemptStart): Promise<WriteResult> {
    clearImmediate(this.#scheduledFlush);
    this.#scheduledFlush = undefined;
    if (this.#changes.length === 0 && !attemptStart && !this.#hasPreparationChange) return this.#lastWrite;
    const buffered = this.#changes.splice(0);
    const changes = buffered.map(serializeChange);
    const preparingIds = [...new Set([...this.#preparations].map(({ id }) => id))];
    this.#hasPreparationChange = false;
    const { spending, lastTimestamp } = this;
    const batch = { sequence: ++this.#sequence, changes, attemptStart, spending, preparingIds, lastTimestamp };
    this.#lastWrite = this.#lastWrite.then(() => this.#write(batch, buffered));
    return this.#lastWrite;
  }

  /** Retries while the store is unavailable and the lease is held. The next holder then recovers the open attempt. */
  async #write(batch: WriteBatch, changes: BufferedChange[]): Promise<WriteResult> {
    for (;;) {
      try {
        const result = await this.#store.write(this.#lease, batch);
        if (result === 'lost') await this.#abandonLease(changes);
        return result;
      } catch (error) {
        if (!isStoreUnavailable(error) || !this.#guard.isHeld()) {
          // The result may have been `lost`, in a response that did not arrive.
          await this.#abandonLease(changes).catch(() => undefined);
          throw error;
        }
        await this.#clock.sleep(RETRY_INTERVAL_MS);
      }
    }
  }

  /** Stops the session, and tells the next holder which of `changes` took effect on the network. */
  async #abandonLease(changes: BufferedChange[]): Promise<void> {
    this.#guard.invalidate();
    const writes = changes.flatMap(({ id, confirmedWrite }) =>
      confirmedWrite ? { ...confirmedWrite, publicationId: id } : [],
    );
    if (writes.length > 0) await this.#store.recordLateWrites(this.#lease, writes);
  }
}
