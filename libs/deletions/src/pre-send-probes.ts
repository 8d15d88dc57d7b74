import { getMonotonicTime, SECOND } from '@tgmirror/base';
import { REPEATABLE, type Source } from '@tgmirror/store';
import type { DeletionDeps } from './deps.ts';
import { enrolAllSources } from './enrolment.ts';
import { ProbeClient } from './probe-client.ts';
import { recordResult } from './record-result.ts';
import { addRequests, hasCapacity, type Rate } from './schedule.ts';
import { toWatchedPost } from './watched-post.ts';

/** For each process. The younger posts of a burst that drains faster are sent without a probe, rather than slowed. */
const PRE_SEND_RATE: Rate = { intervalMs: SECOND / 10, burst: 200 };

/** The account's lease is not renewed while it is being claimed, so a probe may use only part of it. */
const TIMEOUT_TO_LEASE_RATIO = 0.25;

/** The probes that one process makes before it sends posts, and their rate. */
export class PreSendProbes {
  readonly #deps: DeletionDeps;
  readonly #inFlight = new Map<number, Promise<void>>();
  /** On the monotonic clock. */
  #pacedUntil = 0;

  constructor(deps: DeletionDeps) {
    this.#deps = deps;
  }

  isInFlight(sourceId: number): boolean {
    return this.#inFlight.has(sourceId);
  }

  hasCapacity(): boolean {
    return hasCapacity(PRE_SEND_RATE, this.#pacedUntil, getMonotonicTime(this.#deps.clock));
  }

  /** Probes `source` and stores the result. Concurrent calls share one probe. */
  run(source: Source): Promise<void> {
    return this.#inFlight.getOrInsertComputed(source.id, () =>
      this.#probePost(source).finally(() => this.#inFlight.delete(source.id)),
    );
  }

  async #probePost(source: Source): Promise<void> {
    const deps = this.#deps;
    const messageIds = toWatchedPost(deps.store, source)?.messageIds;
    if (!messageIds) return;
    const timeoutMs = Math.ceil(deps.config.timing.lease_seconds * SECOND * TIMEOUT_TO_LEASE_RATIO);
    const signal = AbortSignal.timeout(timeoutMs);
    const client = new ProbeClient(deps.getTelegramClient(), { signal });
    // The first request counts at once, so that concurrent sessions cannot exceed the rate.
    this.#countRequests(1);
    let result = await client.probePost(source.chatId, messageIds);
    if (result.kind === 'unreachable' && !signal.aborted) result = await client.probePost(source.chatId, messageIds);
    this.#countRequests(client.takeRequestCount() - 1);
    await enrolAllSources(deps.store);
    await deps.store.write((transaction) => recordResult(transaction, deps, source, result), REPEATABLE);
  }

  #countRequests(requestCount: number): void {
    const now = getMonotonicTime(this.#deps.clock);
    if (this.hasCapacity()) this.#pacedUntil = addRequests(PRE_SEND_RATE, this.#pacedUntil, now, requestCount);
  }
}
