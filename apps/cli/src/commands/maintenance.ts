import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { UserError } from '@tgmirror/base';
import { getDatabasePath, loadOrCreateHttpToken, restoreBackup } from '@tgmirror/runtime';
import type { Command } from 'commander';
import { loadCommandConfig, withRuntime } from '../command-context.ts';
import { withExamples } from '../command-line.ts';
import { withFileErrors } from '../files.ts';
import { checkHealth } from '../health.ts';
import { printResult } from '../output.ts';
import { formatCount } from '../terminal/format.ts';
import { formatFields } from '../terminal/layout.ts';

export function addMaintenanceCommands(program: Command): void {
  const token = program.command('token').description('Print the token for the console and the HTTP API');
  withExamples(token, ['token']).action(async () => {
    const value = loadOrCreateHttpToken((await loadCommandConfig(token)).config);
    printResult(token, { token: value }, value);
  });

  const health = program
    .command('health')
    .description('Exit with 0 if tgmirror is running on this host; for container health checks')
    .option(
      '--store <url>',
      'For a worker that runs with --store: exit with 0 if Redis and the daemon at this URL respond',
    );
  withExamples(health, ['health']).action(async ({ store }: { store?: string }) => {
    const warnings = await withRuntime(health, store ? 'memory' : 'read', (runtime) => checkHealth(runtime, store));
    printResult(
      health,
      { healthy: true, ...(warnings.length > 0 && { warnings }) },
      warnings.length > 0 ? ['degraded', ...warnings].join('\n') : 'healthy',
    );
  });

  const backup = program
    .command('backup')
    .description('Copy the database consistently, even while tgmirror is running')
    .argument('<file>', 'The backup file to create');
  withExamples(backup, ['backup tgmirror-backup.db']).action((name: string) =>
    withRuntime(backup, 'read', async ({ config, backUp }) => {
      const [database, file] = [getDatabasePath(config), resolve(name)];
      if (!existsSync(database)) {
        throw new UserError(
          'not_found',
          `There is no database at ${database}. Check the working directory, or --config.`,
        );
      }
      backUp(file);
      printResult(backup, { file }, `Wrote ${file}`);
    }),
  );

  const restore = program
    .command('restore')
    .description('Replace the database with a backup, without repeating posts that were published after it')
    .argument('<file>', 'A file created by `tgmirror backup`');
  withExamples(restore, ['restore tgmirror-backup.db']).action(async (file: string) => {
    const { config } = await loadCommandConfig(restore);
    const database = getDatabasePath(config);
    const { held, replaced } = await withFileErrors(undefined, () => restoreBackup(config, file));
    const unfinished = `${formatCount(held, 'unfinished publication')}: see \`tgmirror publications list --status held\``;
    const summary = formatFields({
      Restored: database,
      'Previous database': replaced,
      Held: held > 0 ? unfinished : null,
    });
    printResult(restore, { database, held, replaced }, summary);
  });
}
