import { exitWithError, logSetupMessage, probeCommand, runCommand } from './commands.ts';

interface PackageManager {
  command: string;
  refreshArgs?: string[];
  installArgs: string[];
  /** This manager's package names, where they differ from the generic name. */
  packageNames?: Record<string, string>;
  /** Whether the manager runs without sudo. */
  isUnprivileged?: boolean;
}

const PACKAGE_MANAGERS: PackageManager[] = [
  {
    command: 'apt-get',
    refreshArgs: ['update'],
    installArgs: ['install', '-y'],
    packageNames: { redis: 'redis-server' },
  },
  { command: 'dnf', installArgs: ['install', '-y'] },
  { command: 'apk', installArgs: ['add'] },
  { command: 'pacman', installArgs: ['-S', '--noconfirm'], packageNames: { redis: 'valkey' } },
  { command: 'zypper', installArgs: ['install', '-y'] },
  { command: 'brew', installArgs: ['install'], isUnprivileged: true },
];

const isOnPath = (executable: string): boolean => probeCommand('/bin/sh', ['-c', `command -v ${executable}`]);

/**
 * Installs `packageName` unless one of `executables` is on PATH. If the installation fails or requires a password, it
 * prints the install command and exits.
 */
export function ensureSystemPackage(packageName: string, executables: string[]): void {
  if (executables.some(isOnPath)) return;
  const manager = PACKAGE_MANAGERS.find(({ command }) => isOnPath(command));
  if (!manager)
    exitWithError(`the tests require ${executables.join(' or ')} on PATH; install ${packageName}, then retry`);

  const needsSudo = !manager.isUnprivileged && process.getuid?.() !== 0;
  const installArgs = [...manager.installArgs, manager.packageNames?.[packageName] ?? packageName];
  const commandLine = [...(needsSudo ? ['sudo'] : []), manager.command, ...installArgs].join(' ');
  const advice = `the tests require ${packageName}. Run this command, then retry:\n\n    ${commandLine}\n`;
  if (needsSudo && !probeCommand('sudo', ['-n', 'true'])) exitWithError(advice);

  logSetupMessage(`the tests require ${packageName}; installing it with: ${commandLine}`);
  const runManager = (args: string[]): boolean =>
    needsSudo ? runCommand('sudo', ['-n', manager.command, ...args]) : runCommand(manager.command, args);
  if (manager.refreshArgs) runManager(manager.refreshArgs);
  if (!runManager(installArgs)) exitWithError(advice);
}
