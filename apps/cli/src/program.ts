import { type Command, Help } from 'commander';
import manifest from 'tgmirror/package.json' with { type: 'json' };
import { CommandLine, withExamples } from './command-line.ts';
import { addActionCommands } from './commands/actions.ts';
import { addBrowseCommands } from './commands/browse.ts';
import { addReloadCommand, addRouteCommands } from './commands/configuration.ts';
import { addDeletionCommands } from './commands/deletions.ts';
import { addDemoCommand } from './commands/demo.ts';
import { addIngestCommands } from './commands/ingest.ts';
import { addMaintenanceCommands } from './commands/maintenance.ts';
import { addOnboardingCommands } from './commands/onboarding.ts';
import { addPollingCommands } from './commands/polling.ts';
import { addPublishingCommands } from './commands/publishing.ts';
import { addRetentionCommands } from './commands/retention.ts';
import { addRuleCommands } from './commands/rules.ts';
import { addServiceCommands } from './commands/service.ts';
import { addTelegramCommands } from './commands/telegram.ts';

const CONVENTIONS_HELP = `
A <ref> identifies a message: -1001234567890/42, @my_channel/42 or a t.me link.
A <chat> is a chat id, an @username or a t.me link.
Exit codes: 0 success, 1 failure, 2 usage error.`;

/** Omits ` [options]` from the command list: nearly every command has options, and the summary needs the width. */
const formatSubcommandTerm = (command: Command): string => new Help().subcommandTerm(command).replace(' [options]', '');

export function createProgram(): Command {
  const program = new CommandLine('tgmirror')
    .description(manifest.description)
    .version(manifest.version, '--version', 'Print the version')
    .option('--config <file>', 'The configuration file (default: tgmirror.yaml in the working directory)')
    .option('--json', 'Print one JSON value, for scripts')
    .helpOption('-h, --help', 'Show this help')
    .configureHelp({ showGlobalOptions: true, subcommandTerm: formatSubcommandTerm })
    .configureOutput({ outputError: () => undefined })
    .addHelpText('after', CONVENTIONS_HELP)
    .exitOverride();

  addDemoCommand(program.commandsGroup('Getting started:'));
  addOnboardingCommands(program);
  addServiceCommands(program.commandsGroup('Running:'));
  addReloadCommand(program);
  addPublishingCommands(program.commandsGroup('Publishing:'));
  addRouteCommands(program);
  addRuleCommands(program);
  addDeletionCommands(program);
  addActionCommands(program);
  addBrowseCommands(program.commandsGroup('Stored Telegram data:'));
  addIngestCommands(program);
  addTelegramCommands(program.commandsGroup('Telegram actions:'));
  addPollingCommands(program.commandsGroup('Polling:'));
  addMaintenanceCommands(program.commandsGroup('Maintenance:'));
  addRetentionCommands(program);
  program.helpCommand('help [command]', "Show a command's help");
  return withExamples(program, ['demo', 'run', 'publications show https://t.me/my_channel/42', 'send --help']);
}
