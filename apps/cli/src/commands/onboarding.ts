import { PROVIDERS } from '@tgmirror/runtime';
import type { Command } from 'commander';
import { getGlobalOptions, loadCommandConfig } from '../command-context.ts';
import { withExamples } from '../command-line.ts';
import { printResult } from '../output.ts';

const loadOnboarding = () => import('../onboarding/index.ts');

const INIT_HELP = `
Prompts for the bot token, whether another program runs the bot, the channel, each account,
the alerts chat, and whether to write a systemd unit. Answers may be piped in, one per line.`;

export function addOnboardingCommands(program: Command): void {
  const init = program
    .command('init')
    .description('Set up by answering questions; writes tgmirror.yaml and a private .env')
    .option('--telegram-url <url>', "The URL of a Bot API server to use instead of Telegram's");
  for (const { name, setup } of PROVIDERS.definitions) {
    if (setup.urlOptionHelp) init.option(`--${name}-url <url>`, setup.urlOptionHelp);
  }
  init
    .option('--proxy <url>', 'A proxy for every request; it is written to the configuration')
    .addHelpText('after', INIT_HELP);
  withExamples(init, [
    'init',
    'init --config /etc/tgmirror/tgmirror.yaml',
    `init --${PROVIDERS.names[0]}-url https://social.example.com`,
  ]);
  init.action(async (options) => {
    const { runInit, formatInitResult } = await loadOnboarding();
    const result = await runInit({ ...options, config: getGlobalOptions(init).config });
    printResult(init, result, formatInitResult(result));
  });

  const doctor = program
    .command('doctor')
    .description('Check the set-up without posting, and suggest a fix for each problem');
  withExamples(doctor, ['doctor', 'doctor --json']).action(async () => {
    const { diagnoseInstallation, formatDiagnosis } = await loadOnboarding();
    const diagnosis = await diagnoseInstallation((await loadCommandConfig(doctor)).config);
    printResult(doctor, diagnosis, formatDiagnosis(diagnosis));
    if (!diagnosis.ok) process.exitCode = 1;
  });
}
