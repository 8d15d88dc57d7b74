import { type FakeRequest, type FakeResponse, RequestRejection } from '../core/http-messages.ts';
import { createRejection } from './responses.ts';

/**
 * How a server handles a repeated Idempotency-Key.
 * - `correct`: responds with the first status.
 * - `no-lock`: the same, but requests that overlap both create (Mastodon before 4.6).
 * - `replay-500`: responds 500, and creates nothing (Mastodon 4.6.0 to 4.7.1).
 * - `ignored`: creates again (GoToSocial).
 * - `errors-cached`: repeats the first response, even an error (Pleroma).
 */
export type IdempotencyMode = 'correct' | 'no-lock' | 'replay-500' | 'ignored' | 'errors-cached';

const LIFETIME_MS = 3_600_000;

/** Returns the response for the current state of a status. */
type Replay = () => FakeResponse;

/** A plain response is for a status that the spam filter discarded, whose key is not stored. */
type CreateResult = Replay | FakeResponse;

const toResponse = (result: CreateResult): FakeResponse => (typeof result === 'function' ? result() : result);

/** The keys that one account has used. */
export class IdempotencyKeys {
  readonly #keys = new Map<string, { replay: Replay; expiresAt: number; storedAt: number }>();

  constructor(private readonly now: () => number) {}

  /** Replays the stored response if the request's key is known, and otherwise calls `create`. */
  handleCreate(request: FakeRequest, mode: IdempotencyMode, create: () => CreateResult): FakeResponse {
    const key = String(request.headers['idempotency-key'] ?? '');
    if (!key || mode === 'ignored') return toResponse(create());

    const entry = this.#keys.get(key);
    if (entry && entry.expiresAt > this.now() && !(mode === 'no-lock' && entry.storedAt > request.arrivalTime)) {
      if (mode === 'replay-500') throw createRejection(500);
      return entry.replay();
    }
    if (mode !== 'errors-cached') {
      const result = create();
      return typeof result === 'function' ? this.#store(key, result)() : result;
    }

    const firstResponse = captureResponse(create);
    this.#store(key, () => ({ ...firstResponse, headers: { 'idempotent-replayed': 'true' } }));
    return firstResponse;
  }

  clear(): void {
    this.#keys.clear();
  }

  #store(key: string, replay: Replay): Replay {
    this.#keys.set(key, { replay, expiresAt: this.now() + LIFETIME_MS, storedAt: performance.now() });
    return replay;
  }
}

function captureResponse(create: () => CreateResult): FakeResponse {
  try {
    return toResponse(create());
  } catch (error) {
    if (error instanceof RequestRejection) return error.response;
    throw error;
  }
}
