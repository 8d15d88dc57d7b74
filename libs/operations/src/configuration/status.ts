import { compareFingerprints } from '@tgmirror/config';
import { createWarningFinding, type Finding } from '@tgmirror/diagnostics';
import type { OperationContext } from '../context.ts';
import type { ConfigurationStatus } from '../contracts/configuration.ts';

export function getConfigurationStatus(context: OperationContext): ConfigurationStatus {
  const { changedKeys, restartKeys, detail, fix } = describeDifference(context);
  return {
    differs: detail !== '',
    changed_keys: changedKeys,
    restart_keys: restartKeys,
    message: detail === '' ? null : `${detail} ${fix}`,
  };
}

export function checkRunningConfiguration(context: OperationContext): Finding[] {
  const { detail, fix } = describeDifference(context);
  return detail === '' ? [] : [createWarningFinding('configuration', detail, fix)];
}

/** `detail` is empty if each running service has applied its file. */
function describeDifference({ store, config, liveConfig }: OperationContext): {
  changedKeys: string[];
  restartKeys: string[];
  detail: string;
  fix: string;
} {
  // A report may predate the last change of the file, so the file that this process can read is read now.
  const reports = store.reloads
    .listReports()
    .map((report) =>
      report.file === config.source?.file ? { ...report, current: liveConfig.getFileFingerprint() } : report,
    );
  const differences = reports.flatMap(({ running, current }) =>
    'error' in current ? [] : compareFingerprints(running, current),
  );
  const changedKeys = [...new Set(differences.flatMap((difference) => difference.changedKeys))];
  const restartKeys = [...new Set(differences.flatMap((difference) => difference.restartKeys))];
  const fileErrors = new Set(reports.flatMap(({ current }) => ('error' in current ? current.error : [])));
  // Only a remote worker's error can outlast a file that equals what it runs: the file lacks an account.
  const workerErrors = reports.filter(
    ({ file, reloadError, current }) => file === null && reloadError && !('error' in current),
  );
  const needsReload = changedKeys.length > restartKeys.length;
  const details = [
    ...[...fileErrors].map((error) => `The configuration file is invalid, so the last valid one still runs: ${error}.`),
    ...workerErrors.map(({ name, reloadError }) => `${name}: ${reloadError}`),
    changedKeys.length > 0 && `The configuration file differs from what is running, in ${changedKeys.join(', ')}.`,
  ];
  const fixes = [
    fileErrors.size > 0 || workerErrors.length > 0
      ? 'Correct the file, then run `tgmirror reload`.'
      : needsReload && 'Run `tgmirror reload` to apply it.',
    restartKeys.length > 0 && `Restart tgmirror to apply ${restartKeys.join(', ')}.`,
  ];
  return { changedKeys, restartKeys, detail: details.filter(Boolean).join(' '), fix: fixes.filter(Boolean).join(' ') };
}
