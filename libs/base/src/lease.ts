import { type Clock, getMonotonicTime } from './clock.ts';

/** A grant of the lease `name`. Each grant has a higher `fence` than the previous one. */
export interface Lease {
  name: string;
  fence: number;
}

/** How to acquire, renew and release one kind of lease. `Grant` is whatever its store returns on acquisition. */
export interface LeaseProtocol<Grant> {
  clock: Clock;
  /** Resolves with undefined if the lease is not granted. */
  acquire(): Promise<Grant | undefined>;
  /** For a grant that was requested before `acquire`: when that was, on the monotonic clock. */
  requestedAt?: number;
  /** The duration of the grant, and of each renewal. */
  getTtlMs(grant: Grant): number;
  /** Resolves with false if the lease is lost. A rejection leaves the current expiry unchanged. */
  renew(grant: Grant): Promise<boolean>;
  /** Omit it if the work releases the lease in its own last transaction. */
  release?(grant: Grant): Promise<unknown>;
}

/** The holder's local view of a lease. */
export interface LeaseGuard {
  /** Needs no request. Once false, it stays false. */
  readonly isHeld: () => boolean;
  /** Aborts when the lease is found lost, or has been released. */
  readonly signal: AbortSignal;
  /** Stops renewing, for a holder that learns by other means that the lease is lost. */
  invalidate(): void;
}

const RENEWALS_PER_TTL = 4;

interface ClockReading {
  wallMs: number;
  monotonicMs: number;
}

const readClock = (clock: Clock): ClockReading => ({ wallMs: clock.now(), monotonicMs: getMonotonicTime(clock) });

/**
 * Acquires a lease, renews it while `work` runs and until its release completes, and releases it even if `work` throws.
 * Resolves with undefined, without calling `work`, if the lease is not granted.
 */
export async function withLease<Grant, Result>(
  protocol: LeaseProtocol<Grant>,
  work: (grant: Grant, guard: LeaseGuard) => Promise<Result>,
): Promise<Result | undefined> {
  const { wallMs, monotonicMs } = readClock(protocol.clock);
  const ageMs = Math.max(monotonicMs - (protocol.requestedAt ?? monotonicMs), 0);
  const requestedAt = { wallMs: wallMs - ageMs, monotonicMs: monotonicMs - ageMs };
  const grant = await protocol.acquire();
  if (grant === undefined) return undefined;
  using renewer = new LeaseRenewer(protocol.clock, protocol.getTtlMs(grant), requestedAt, () => protocol.renew(grant));
  try {
    return await work(grant, renewer);
  } finally {
    await protocol.release?.(grant);
  }
}

/**
 * Measures each TTL from before its request, so the local expiry precedes the store's despite clock skew. The lease ends
 * when either clock shows the TTL as elapsed: the wall clock can be set back, and the monotonic one stops in a suspend.
 */
class LeaseRenewer implements LeaseGuard, Disposable {
  readonly #clock: Clock;
  readonly #ttlMs: number;
  readonly #controller = new AbortController();
  readonly #timer: NodeJS.Timeout;
  #grantedAt: ClockReading;

  constructor(clock: Clock, ttlMs: number, requestedAt: ClockReading, renew: () => Promise<boolean>) {
    this.#clock = clock;
    this.#ttlMs = ttlMs;
    this.#grantedAt = requestedAt;
    this.#timer = setInterval(() => void this.#extend(renew), ttlMs / RENEWALS_PER_TTL);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  readonly isHeld = (): boolean => {
    const { wallMs, monotonicMs } = readClock(this.#clock);
    const elapsedMs = Math.max(wallMs - this.#grantedAt.wallMs, monotonicMs - this.#grantedAt.monotonicMs);
    if (elapsedMs >= this.#ttlMs) this.invalidate();
    return !this.signal.aborted;
  };

  invalidate(): void {
    clearInterval(this.#timer);
    this.#controller.abort('the lease ended');
  }

  [Symbol.dispose](): void {
    this.invalidate();
  }

  async #extend(renew: () => Promise<boolean>): Promise<void> {
    if (!this.isHeld()) return;
    const requestedAt = readClock(this.#clock);
    const isRenewed = await renew().catch(() => undefined);
    if (isRenewed === false) this.invalidate();
    const isLatest = requestedAt.monotonicMs > this.#grantedAt.monotonicMs;
    if (isRenewed && isLatest && this.isHeld()) this.#grantedAt = requestedAt;
  }
}
