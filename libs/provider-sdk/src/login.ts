import { type Outcome, toSuccess } from './outcome.ts';

/** JSON that tgmirror stores for a provider, and that only that provider reads. */
export type ProviderData = Record<string, unknown>;

export interface Identity {
  /** Stable, and unique across all servers of the network: a DID, or a host and an account id. */
  id: string;
  handle: string;
}

/** One stored login that all workers of an account share. */
export interface SharedLogin {
  /**
   * Returns the stored login. If there is none, or it equals `stale`, exactly one caller in the fleet runs `renew` with
   * the stored value, and every caller gets the result. Throws a `UserError` with the code `unavailable` if the store
   * is unreachable.
   */
  obtain(
    stale: ProviderData | undefined,
    renew: (stored: ProviderData | undefined) => Promise<Outcome<ProviderData>>,
  ): Promise<Outcome<ProviderData>>;
}

/** Returns a login that only this process uses, starting from `initial`. */
export function createMemoryLogin(initial?: ProviderData): SharedLogin {
  let stored = initial;
  return {
    async obtain(stale, renew) {
      if (stored && stored !== stale) return toSuccess(stored);
      const outcome = await renew(stored);
      if (outcome.kind === 'done') stored = outcome.value;
      return outcome;
    },
  };
}
