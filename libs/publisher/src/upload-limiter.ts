import type { Provider } from '@tgmirror/provider-sdk';
import { getUploadDelay, type MediaFailure, type Track } from '@tgmirror/publication';

/** Keeps one account's concurrent uploads within the quota that its network reports. */
export class UploadLimiter {
  readonly #inFlight = new Set<Promise<unknown>>();
  #hasResponse = false;

  /** Calls `upload` unless the quota forbids it. */
  async run<T extends { kind: string }>(
    provider: Provider,
    track: Track,
    upload: () => Promise<T>,
  ): Promise<T | MediaFailure> {
    // Only an upload's response reports the quota, so a backfill sends one at a time until the first response.
    while (track === 'backfill' && provider.getUploadQuota && !this.#hasResponse && this.#inFlight.size > 0) {
      await Promise.allSettled(this.#inFlight);
    }
    const delay = getUploadDelay(provider.getUploadQuota?.(), { track, inFlightCount: this.#inFlight.size });
    if (delay) return { kind: 'delayed', ...delay };

    const pending = upload().finally(() => this.#inFlight.delete(pending));
    this.#inFlight.add(pending);
    const result = await pending;
    this.#hasResponse ||= result.kind === 'ready';
    return result;
  }
}
