import { existsSync } from 'node:fs';
import { getErrorMessage, UserError } from '@tgmirror/base';
import type { Config } from '@tgmirror/config';
import {
  checkDataDirectory,
  createDiagnosis,
  createProblemFinding,
  type Diagnosis,
  type Finding,
} from '@tgmirror/diagnostics';
import { getDatabasePath, openRuntime } from '@tgmirror/runtime';

/** Runs `doctor`. If the database is missing or cannot be opened, an in-memory one lets the other checks run. */
export async function diagnoseInstallation(config: Config): Promise<Diagnosis> {
  const databaseFindings: Finding[] = [];
  const stateless = !existsSync(getDatabasePath(config)) || checkDataDirectory({ config }).status === 'problem';
  await using runtime = await openRuntime({ config, stateless }).catch((error) => {
    if (!(error instanceof UserError)) throw error;
    databaseFindings.push(
      createProblemFinding(
        'database',
        getErrorMessage(error),
        'If the database is corrupt, restore a backup with `tgmirror restore`.',
      ),
    );
    return openRuntime({ config, stateless: true });
  });
  const { checks } = await runtime.call('doctor', {});
  return createDiagnosis([...databaseFindings, ...checks]);
}
