import { isDeepStrictEqual } from 'node:util';
import type { ConfigurationReport } from '@tgmirror/store';
import type { OperationContext } from '../context.ts';
import { HEARTBEAT_INTERVAL_MS, HEARTBEAT_TTL_MS } from '../heartbeat.ts';

/** Stores a service's report, unless the stored one is equal and recent. */
export async function recordReport(context: OperationContext, report: ConfigurationReport): Promise<void> {
  const { store, clock, mirroring } = context;
  const stored = store.reloads.findReport(report.name);
  const isRecent = stored && stored.expiresAt - clock.now() > HEARTBEAT_TTL_MS - HEARTBEAT_INTERVAL_MS;
  if (isRecent && isDeepStrictEqual(stored.report, report)) return;
  await store.write((transaction) => {
    transaction.reloads.saveReport(report, HEARTBEAT_TTL_MS);
    // Until its reload ended, the service could pause an account for credentials that have been replaced.
    const hasReloaded = stored && stored.report.generation < report.generation && !report.reloadError;
    if (hasReloaded) mirroring.routing.resumeReconfiguredAccounts(transaction);
  });
}
