import { type Clock, getMonotonicTime, type Lease, type LeaseProtocol, MINUTE, withLease } from '@tgmirror/base';
import { type Outcome, type ProviderData, type SharedLogin, toSuccess } from '@tgmirror/provider-sdk';
import { isStoreUnavailable, type LoginClaim, type PublishStore } from './publish-store.ts';

const POLL_INTERVAL_MS = 50;
const SAVE_RETRY_INTERVAL_MS = 500;

/** A renewed login may be the only valid one, so saving it is retried across a restart of the daemon. */
const SAVE_TIMEOUT_MS = 5 * MINUTE;

/** Shares one login among all workers that have the same `credentials`, and renews it under a lease. */
export function createSharedLogin(store: PublishStore, credentials: string, owner: string, clock: Clock): SharedLogin {
  async function saveLogin(lease: Lease, login: ProviderData | undefined): Promise<void> {
    const deadline = getMonotonicTime(clock) + SAVE_TIMEOUT_MS;
    for (;;) {
      try {
        return await store.saveLogin(lease, credentials, login);
      } catch (error) {
        if (!login || !isStoreUnavailable(error) || getMonotonicTime(clock) >= deadline) throw error;
        await clock.sleep(SAVE_RETRY_INTERVAL_MS);
      }
    }
  }

  return {
    async obtain(stale, renew) {
      let outcome: Outcome<ProviderData> | undefined;
      const protocol: LeaseProtocol<Extract<LoginClaim, { kind: 'renew' }>> = {
        clock,
        async acquire() {
          const claim = await store.claimLogin({ credentials, owner, stale });
          if (claim.kind === 'ready') outcome = toSuccess(claim.login);
          return claim.kind === 'renew' ? claim : undefined;
        },
        getTtlMs: ({ leaseMs }) => leaseMs,
        renew: ({ lease }) => store.renew(lease),
        release: ({ lease }) => saveLogin(lease, outcome?.kind === 'done' ? outcome.value : undefined),
      };
      for (;;) {
        await withLease(protocol, async ({ stored }) => {
          outcome = await renew(stored);
        });
        if (outcome) return outcome;
        await clock.sleep(POLL_INTERVAL_MS);
      }
    },
  };
}
