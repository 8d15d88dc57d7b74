import { getErrorMessage, HOUR } from '@tgmirror/base';
import type { Runtime } from '@tgmirror/runtime';

/** Applies `retention` at start-up and then hourly, until `signal` aborts. Never rejects. */
export async function enforceRetention({ jobs, clock, log }: Runtime, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      const counts = await jobs.prune(signal);
      if (Object.values(counts).some(Boolean)) log.info(counts, 'Old data was removed, as retention requires');
    } catch (error) {
      log.warn({ reason: getErrorMessage(error) }, 'Retention failed, and is retried in an hour');
    }
    await clock.sleep(HOUR, signal);
  }
}
