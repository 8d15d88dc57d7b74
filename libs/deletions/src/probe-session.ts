import { type LeaseGuard, SECOND } from '@tgmirror/base';
import { type Probe, REPEATABLE, type Transaction, type WriteOptions } from '@tgmirror/store';
import type { DeletionDeps } from './deps.ts';
import { ProbeClient, type ProbeResult } from './probe-client.ts';
import { recordResult, withdrawSuspicion } from './record-result.ts';
import { addRequests, computeNextProbeAt, type Rate } from './schedule.ts';
import { getPostedAt, listAffectedPublications, toWatchedPost, type WatchedPost } from './watched-post.ts';

/** The rate of the prober's requests, for the whole fleet. */
export const SCHEDULED_RATE: Rate = { intervalMs: SECOND / 2, burst: 20 };

/** A post's first probe and an investigation may exceed that burst, so that they never wait behind routine probes. */
export const URGENT_RATE: Rate = { ...SCHEDULED_RATE, burst: 40 };

const REQUEST_TIMEOUT_MS = 10 * SECOND;

export interface ProbeSessionOptions {
  guard: LeaseGuard;
  /** The check of the lease's fence, inside a transaction. */
  isFenceValid(transaction: Transaction): boolean;
  signal: AbortSignal;
}

/** The requests and writes of one holder of the prober's lease. */
export class ProbeSession {
  readonly deps: DeletionDeps;
  readonly client: ProbeClient;
  probedCount = 0;
  readonly #options: ProbeSessionOptions;

  constructor(deps: DeletionDeps, options: ProbeSessionOptions) {
    const { guard, signal } = options;
    this.deps = deps;
    this.#options = options;
    this.client = new ProbeClient(deps.getTelegramClient(), {
      timeoutMs: REQUEST_TIMEOUT_MS,
      sendGuard: guard.isHeld,
      signal,
    });
  }

  /** False after a stop, a lost lease, a rate limit or an outage. */
  isActive(): boolean {
    const { store, clock } = this.deps;
    return !this.#isStopped() && store.deletions.getProberState().backoffUntil <= clock.now();
  }

  /** Returns the post of `probe` if a probe of it is useful and harmless. Otherwise ends any suspicion of it. */
  async loadOrSkip({ sourceId, state }: Probe): Promise<WatchedPost | undefined> {
    const { deps } = this;
    const source = deps.store.social.sources.get(sourceId);
    if (!source) return undefined;
    const post = listAffectedPublications(deps, source).length > 0 ? toWatchedPost(deps.store, source) : undefined;
    if (post) return post;
    await this.write((transaction) => {
      const dueAt = computeNextProbeAt(getPostedAt(source), transaction.clock.now());
      if (state !== 'watched') withdrawSuspicion(transaction, deps, source);
      else transaction.deletions.probes.update(sourceId, { dueAt });
    }, REPEATABLE);
    return undefined;
  }

  /** Probes `post`, and stores the result. Undefined if the session is no longer active. */
  async probe({ source, messageIds }: WatchedPost): Promise<ProbeResult['kind'] | undefined> {
    if (!this.isActive()) return undefined;
    const result = await this.client.probePost(source.chatId, messageIds);
    this.probedCount++;
    await this.write((transaction) => recordResult(transaction, this.deps, source, result), REPEATABLE);
    return result.kind;
  }

  /** Counts the requests made so far against the rate, and runs `work` unless the session has stopped. */
  write(work: (transaction: Transaction) => void, options?: WriteOptions): Promise<void> {
    const requestCount = this.client.takeRequestCount();
    return this.deps.store.write((transaction) => {
      const { deletions, clock } = transaction;
      const { pacedUntil } = deletions.getProberState();
      deletions.updateProberState({ pacedUntil: addRequests(SCHEDULED_RATE, pacedUntil, clock.now(), requestCount) });
      if (!this.#isStopped() && this.#options.isFenceValid(transaction)) work(transaction);
    }, options);
  }

  #isStopped(): boolean {
    return this.#options.signal.aborted || !this.#options.guard.isHeld();
  }
}
