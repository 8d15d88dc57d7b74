import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from '../../test/support/example-plugin.ts';

const env = { ...process.env, npm_config_audit: 'false' };

/** Resolves with the program's standard output. A failure's message includes it, because tsc reports errors there. */
export async function runProgram(cwd: string, program: string, ...args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { cwd, env })).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

/** Runs the workspace's compiler in a user's project. */
export function compileProgram(project: string, ...args: string[]): Promise<string> {
  const flags = ['--strict', '--module', 'nodenext', '--target', 'esnext', '--types', 'node'];
  return runProgram(project, join(ROOT, 'node_modules/.bin/tsc'), ...flags, ...args);
}
