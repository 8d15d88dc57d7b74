import { setTimeout } from 'node:timers/promises';
import { SECOND } from '@tgmirror/base';
import { compareFingerprints } from '@tgmirror/config';
import type { ConfigurationReport } from '@tgmirror/store';
import type { OperationContext } from '../context.ts';
import type { ReloadResult } from '../contracts/configuration.ts';
import { applyFile } from './apply.ts';

/** Longer than a killed process stays listed. */
const RELOAD_TIMEOUT_MS = 30 * SECOND;
const POLL_INTERVAL_MS = 10;

const TIMEOUT_ERROR = `It has not finished within ${RELOAD_TIMEOUT_MS / SECOND} s. \`tgmirror status\` shows when it has.`;

/**
 * Has each running service read its own file with its own environment, and waits for them. With none running, stores
 * this process's. Rejects, and changes nothing, if this process's file is invalid.
 */
export async function reloadConfiguration(context: OperationContext): Promise<ReloadResult> {
  const { store, liveConfig, owner } = context;
  liveConfig.loadFile();
  const generation = await store.write(({ reloads }) => reloads.request());
  liveConfig.notifyReloadRequest();
  const isFinished = (report: ConfigurationReport): boolean => report.generation >= generation;
  const deadline = performance.now() + RELOAD_TIMEOUT_MS;
  if (!store.reloads.findReport(owner))
    await applyFile(context, liveConfig.loadFile(), !store.reloads.hasLocalService());
  while (!store.reloads.listReports().every(isFinished) && performance.now() < deadline) {
    await setTimeout(POLL_INTERVAL_MS);
  }

  const reports = store.reloads.listReports();
  const processes = reports.map((report) => ({
    name: report.name,
    error: isFinished(report) ? report.reloadError : TIMEOUT_ERROR,
  }));
  const restartKeys = reports.flatMap(({ running, current }) =>
    'error' in current ? [] : compareFingerprints(running, current).restartKeys,
  );
  return { ok: processes.every(({ error }) => error === null), processes, restart_keys: [...new Set(restartKeys)] };
}
