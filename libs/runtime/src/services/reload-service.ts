import { applyFile, type OperationContext, recordReport, storeServiceConfiguration } from '@tgmirror/operations';
import type { ExchangeReport } from '@tgmirror/publish-store';

/** How a long-running process follows reload requests. */
export interface ReloadService {
  /** Stores this process's accounts and routes, whether or not another service is running. */
  storeConfiguration(): Promise<void>;
  getGeneration(): number;
  /** Applies this process's file. Rejects, and changes nothing, if it is invalid. */
  applyFile(): Promise<void>;
  exchangeReport: ExchangeReport;
  /** Resolves to the generation that this process has finished, so that a worker reloads only after its store. */
  exchangeRemoteReport: ExchangeReport;
}

export function createReloadService(context: OperationContext): ReloadService {
  const { store, owner, liveConfig } = context;
  const exchangeReport: ExchangeReport = async (report, event) => {
    if (event === 'stop') await store.write(({ reloads }) => reloads.removeReport(report.name));
    else if (event === 'reload') await store.write(({ reloads }) => reloads.request());
    else await recordReport(context, report);
    return store.reloads.getGeneration();
  };
  return {
    storeConfiguration: () => storeServiceConfiguration(context),
    getGeneration: () => store.reloads.getGeneration(),
    applyFile: async () => applyFile(context, liveConfig.loadFile(), true),
    exchangeReport,
    async exchangeRemoteReport(report, event) {
      const generation = await exchangeReport(report, event);
      return store.reloads.findReport(owner)?.report.generation ?? generation;
    },
  };
}
