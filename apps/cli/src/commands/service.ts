import { UserError } from '@tgmirror/base';
import { CONFIG_FILE, type Config } from '@tgmirror/config';
import { QUEUE_NAMES } from '@tgmirror/runtime';
import { MIRROR_ROLES, parseRoles } from '@tgmirror/worker';
import { type Command, Option } from 'commander';
import { getGlobalOptions, loadCommandConfig } from '../command-context.ts';
import { createIntegerParser, withExamples } from '../command-line.ts';
import { setServiceEngineFlags } from '../engine-flags.ts';
import { printResult } from '../output.ts';
import { type Service, startLocalService, startRemoteService } from '../service.ts';
import { getStopSignal, handleReloadSignal, waitForStopSignal } from '../signals.ts';
import { isInteractive } from '../terminal/confirm.ts';

interface WorkerOptions {
  roles?: string;
  concurrency?: number;
  store?: string;
}

export function addServiceCommands(program: Command): void {
  const run = program.command('run').description('Run the daemon and the workers in one process');
  withExamples(addWorkerOptions(run), ['run', 'run --config /etc/tgmirror/tgmirror.yaml']).action(
    async (options: WorkerOptions) => {
      const config = applyWorkerOptions(await requireConfig(run), options);
      const roles = parseRoles(options.roles, config.providers);
      await runService(run, () => startLocalService({ config, hasPublisherThread: true }, roles, true));
    },
  );

  const worker = addWorkerOptions(program.command('worker').description('Process jobs without serving HTTP'));
  worker.option('--store <url>', 'Access the database through the daemon at this URL, from another host');
  withExamples(worker, [
    'worker',
    `worker --roles ${MIRROR_ROLES.slice(0, 2).join(',')} --concurrency 8`,
    'worker --store http://10.0.0.5:8787',
  ]).action(async ({ store, ...options }: WorkerOptions) => {
    const config = applyWorkerOptions((await loadCommandConfig(worker)).config, options);
    const roles = parseRoles(options.roles ?? (store === undefined ? undefined : 'mirror'), config.providers);
    return runService(worker, () =>
      store === undefined
        ? startLocalService({ config, hasPublisherThread: true }, roles, false)
        : startRemoteService(config, roles, store, getStopSignal()),
    );
  });

  const daemon = program
    .command('daemon')
    .description('Serve the console, the API and the webhook without processing jobs');
  withExamples(daemon, ['daemon']).action(() =>
    runService(daemon, async () => startLocalService({ config: (await loadCommandConfig(daemon)).config }, [], true)),
  );
}

function addWorkerOptions(command: Command): Command {
  const rolesHelp = `Comma-separated roles to run: mirror, ${QUEUE_NAMES.join(', ')}`;
  const concurrencyHelp = 'Maximum concurrent accounts per network; overrides worker.concurrency';
  return command
    .addOption(new Option('--roles <roles>', rolesHelp))
    .addOption(new Option('--concurrency <number>', concurrencyHelp).argParser(createIntegerParser(1, 10_000)));
}

const applyWorkerOptions = (config: Config, { concurrency = config.worker.concurrency }: WorkerOptions): Config => ({
  ...config,
  worker: { ...config.worker, concurrency },
});

async function requireConfig(command: Command): Promise<Config> {
  const { config, file } = await loadCommandConfig(command);
  if (file) return config;
  if (isInteractive() && !getGlobalOptions(command).json) {
    const { offerInit } = await import('../onboarding/index.ts');
    if (await offerInit()) return (await loadCommandConfig(command)).config;
  }
  throw new UserError(
    'config',
    `There is no ${CONFIG_FILE} in ${process.cwd()}. Create one with \`tgmirror init\`, or pass --config FILE. ` +
      '`tgmirror demo` needs no configuration.',
  );
}

/** Runs until a stop signal. A signal during `start` takes effect after it, so that every opened resource is closed. */
async function runService(command: Command, start: () => Promise<Service | undefined>): Promise<void> {
  const stopped = waitForStopSignal();
  const started = Promise.withResolvers<Service['requestReload'] | undefined>();
  handleReloadSignal(started.promise);
  await using service = await start();
  started.resolve(service?.requestReload);
  if (!service) return;
  setServiceEngineFlags();
  service.log.info(service.info, 'ready');
  printResult(command, service.info, '');
  await stopped;
  service.log.info('stopping after in-flight requests finish');
}
