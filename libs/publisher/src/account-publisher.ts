import { type LeaseProtocol, type Logger, withLease } from '@tgmirror/base';
import type { TransferResources } from './media-upload.ts';
import { PublishSession, type PublishSessionDeps } from './publish-session.ts';
import type { AccountClaim, AccountSuspension } from './publish-store.ts';
import { type PublicationSummary, SessionRunner } from './session-runner.ts';
import type { TimeSliceOptions } from './time-slice.ts';
import { type LinkCardSource, UploadCache } from './upload-cache.ts';
import { verifyPosts } from './verify-posts.ts';

export interface AccountPublisherDeps extends PublishSessionDeps, TransferResources {
  /** The account's name in the configuration. */
  account: string;
  /** The hash of the account's credentials. */
  credentials: string;
  /** Identifies this process in leases. */
  owner: string;
  cards: LinkCardSource;
  log: Logger;
}

export interface PublishSessionResult {
  account: string;
  /** How the session ended. `idle`: the account was leased, paused or suspended, or had nothing due. */
  outcome: 'idle' | 'done' | 'lease-lost' | AccountSuspension['kind'];
  reason?: string;
  publications: PublicationSummary[];
}

export interface PublishSessionOptions extends TimeSliceOptions {
  evenIfIdle?: boolean;
  /** For the log. */
  jobId?: string;
  /** A claim that the caller has made, and when it was requested, on the monotonic clock. */
  granted?: { claim: AccountClaim; requestedAt: number };
}

export type Publisher = Pick<AccountPublisher, 'run' | 'close'>;

export const createIdleResult = (account: string): PublishSessionResult => ({
  account,
  outcome: 'idle',
  publications: [],
});

/** Sends every write of one account, one at a time, under the account's lease. */
export class AccountPublisher {
  readonly #deps: AccountPublisherDeps;
  readonly #uploadCache: UploadCache;
  readonly #accountLog: Logger;
  readonly #activeRuns = new Map<AbortController, Promise<unknown>>();
  #isClosed = false;

  constructor(deps: AccountPublisherDeps) {
    this.#deps = deps;
    this.#uploadCache = new UploadCache(deps.cards, deps);
    this.#accountLog = deps.log.child({ account: deps.account });
  }

  /** Acquires the account's lease, and processes its due tasks for one or more time slices. */
  async run(options: PublishSessionOptions = {}): Promise<PublishSessionResult> {
    if (this.#isClosed) return createIdleResult(this.#deps.account);
    const controller = new AbortController();
    const signal = options.signal ? AbortSignal.any([options.signal, controller.signal]) : controller.signal;
    const running = this.#runWithLease({ ...options, signal });
    this.#activeRuns.set(controller, running);
    return running.finally(() => this.#activeRuns.delete(controller));
  }

  /** Ends each session after its current write. A later `run` does nothing. */
  async close(): Promise<void> {
    this.#isClosed = true;
    for (const controller of this.#activeRuns.keys()) controller.abort();
    await Promise.allSettled(this.#activeRuns.values());
  }

  async #runWithLease(options: PublishSessionOptions): Promise<PublishSessionResult> {
    const { signal, evenIfIdle, jobId, granted } = options;
    const log = jobId === undefined ? this.#accountLog : this.#accountLog.child({ job_id: jobId });
    const { store, account, credentials, owner, clock } = this.#deps;
    const publications: PublicationSummary[] = [];
    const reportResult = (summary: PublicationSummary): void => {
      publications.push(summary);
      log[summary.status === 'held' || summary.status === 'failed' ? 'warn' : 'info'](summary, 'post');
    };
    let session: PublishSession | undefined;
    const protocol: LeaseProtocol<AccountClaim> = {
      clock,
      acquire: async () => granted?.claim ?? store.claim({ account, credentials, owner, evenIfIdle }),
      requestedAt: granted?.requestedAt,
      getTtlMs: ({ timing }) => timing.leaseMs,
      renew: ({ lease }) => store.renew(lease),
      release: async ({ lease }) => {
        await session?.writeBuffer.flush();
        await store.release(lease, session?.suspension);
      },
    };
    const wasLeaseHeld = await withLease(protocol, async (claim, guard) => {
      session = new PublishSession(this.#deps, claim, guard, signal);
      await new SessionRunner(session, { ...options, uploadCache: this.#uploadCache, log, reportResult }).run();
      return guard.isHeld();
    });
    if (!session) return createIdleResult(account);

    const { suspension } = session;
    const outcome = suspension?.kind ?? (wasLeaseHeld ? 'done' : 'lease-lost');
    if (outcome !== 'done') log.warn({ ...suspension }, `account interrupted: ${outcome}`);
    if (!suspension) await verifyPosts(this.#deps, session.claim, this.#accountLog);
    return { account, outcome, reason: suspension?.reason, publications };
  }
}
