import { spawnSync } from 'node:child_process';
import { WORKSPACE_ROOT } from '../workspace.ts';

/** Writes to standard error, because standard output is reserved for the command that runs after the set-up. */
export const logSetupMessage = (message: string): void => console.error(`set-up: ${message}`);

export function exitWithError(message: string): never {
  logSetupMessage(message);
  process.exit(1);
}

/** Runs `command` with its output on standard error. Returns whether it exited with status 0. */
export function runCommand(command: string, args: string[]): boolean {
  return spawnSync(command, args, { cwd: WORKSPACE_ROOT, stdio: ['ignore', 2, 2] }).status === 0;
}

/** Runs `command` without output. Returns whether it exited with status 0 within 10 s. */
export function probeCommand(command: string, args: string[]): boolean {
  return spawnSync(command, args, { cwd: WORKSPACE_ROOT, stdio: 'ignore', timeout: 10_000 }).status === 0;
}
