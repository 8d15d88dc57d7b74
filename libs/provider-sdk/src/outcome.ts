/** The rejection causes for which the publish protocol has specific handling. */
export type RejectionCause =
  /** The post to edit no longer exists, or a replayed create refers to one that was deleted since. */
  | 'gone'
  /** The network rejects the text as a duplicate. This does not identify the earlier post. */
  | 'duplicate'
  | 'parent-missing'
  /** A scan cannot be completed on this server, so a retry would not resolve the attempt. */
  | 'unverifiable'
  /** The network does not allow this edit, or readers would not see it, so nothing was written. */
  | 'not-editable'
  /** An upload has expired, was garbage-collected, or is attached elsewhere. */
  | 'stale-media';

/** Describes one request only, and never resolves an earlier `unknown`. `reason` is shown to the operator. */
export type Failure =
  /** A permanent rejection. */
  | { kind: 'refused'; reason: string; cause?: RejectionCause }
  /** The request had no effect, and can be retried. Failed reads and uploads are of this kind. */
  | { kind: 'not-sent'; reason: string }
  /** Rate-limited until `until`, if the network reports a time. `scope`: only uploads are limited. */
  | { kind: 'wait'; reason: string; until?: number; scope?: 'uploads' }
  /** Every request for this account fails until the operator fixes the cause. */
  | { kind: 'operator'; reason: string }
  /** A write that may or may not have happened. */
  | { kind: 'unknown'; reason: string };

export type Outcome<T> = { kind: 'done'; value: T } | Failure;

export const toSuccess = <T>(value: T): Outcome<T> => ({ kind: 'done', value });

/** Applies `transform` to the value of a success. Returns a failure unchanged. */
export function mapSuccess<T, U>(outcome: Outcome<T>, transform: (value: T) => U): Outcome<U> {
  return outcome.kind === 'done' ? toSuccess(transform(outcome.value)) : outcome;
}

/** Caches the first success permanently. Concurrent callers share one attempt; a failure is not cached. */
export function memoizeSuccess<T>(attempt: () => Promise<Outcome<T>>): () => Promise<Outcome<T>> {
  let cached: Promise<Outcome<T>> | undefined;
  const attemptOnce = async (): Promise<Outcome<T>> => {
    let outcome: Outcome<T> | undefined;
    try {
      outcome = await attempt();
      return outcome;
    } finally {
      if (outcome?.kind !== 'done') cached = undefined;
    }
  };
  return () => {
    cached ??= attemptOnce();
    return cached;
  };
}
