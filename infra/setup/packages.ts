import { existsSync } from 'node:fs';
import { readJson, resolvePath, WORKSPACE_ROOT } from '../workspace.ts';
import { exitWithError, logSetupMessage, runCommand } from './commands.ts';

interface Lockfile {
  packages: Record<string, { version?: string; optional?: boolean }>;
}

/** npm's record of the installed packages. */
const INSTALLED_LOCKFILE = 'node_modules/.package-lock.json';

/** Installs the packages of package-lock.json, without their install scripts, unless all are installed. */
export function ensurePackages(): void {
  if (matchesLockfile()) return;
  logSetupMessage('installing packages');
  if (!runNpm('install', '--no-save', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund')) {
    exitWithError('npm could not install the packages; see its error above');
  }
}

function matchesLockfile(): boolean {
  if (!existsSync(resolvePath(INSTALLED_LOCKFILE))) return false;
  const installed = readJson<Lockfile>(INSTALLED_LOCKFILE).packages;
  return Object.entries(readJson<Lockfile>('package-lock.json').packages).every(
    ([path, { version, optional }]) =>
      path === '' || (installed[path] ? installed[path].version === version : optional),
  );
}

function runNpm(...args: string[]): boolean {
  // During `npm install --global git+…`, this process inherits npm's global mode from the environment.
  const localArgs = [
    ...args,
    '--global=false',
    '--location=project',
    '--install-links=false',
    '--prefix',
    WORKSPACE_ROOT,
  ];
  const npmScript = process.env.npm_execpath;
  return npmScript?.endsWith('npm-cli.js')
    ? runCommand(process.execPath, [npmScript, ...localArgs])
    : runCommand('npm', localArgs);
}
