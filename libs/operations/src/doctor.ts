import { checkDeletionProbe } from '@tgmirror/deletions';
import { createDiagnosis, type Diagnosis, runDiagnostics } from '@tgmirror/diagnostics';
import { getIntakeState } from '@tgmirror/polling';
import { resolveAlertsChat } from '@tgmirror/store';
import { checkRunningConfiguration } from './configuration/status.ts';
import type { OperationContext } from './context.ts';
import { createDeletionDeps } from './deletions.ts';
import { checkSignatureCosts } from './mirroring/signature-check.ts';

export async function runDoctor(context: OperationContext): Promise<Diagnosis> {
  const diagnosing = runDiagnostics({
    ...context,
    getProvider: async (account) => (await context.mirroring.publishers.get(account)).provider,
    checkSignatureCosts: () => checkSignatureCosts(context),
    getIntakeState: () => getIntakeState(context),
    resolveAlertsChat: (selector) => resolveAlertsChat(context.store, selector),
  });
  const [{ checks }, probeFindings] = await Promise.all([diagnosing, checkDeletionProbe(createDeletionDeps(context))]);
  return createDiagnosis([...checkRunningConfiguration(context), ...checks, ...probeFindings]);
}
