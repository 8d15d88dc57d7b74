import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const BIN_PATH = fileURLToPath(new URL('../../../../bin/tgmirror.js', import.meta.url));

export interface CommandOptions {
  /** Written to standard input, which is then closed. Default: the pipe stays open. */
  input?: string | Buffer;
  env?: NodeJS.ProcessEnv;
  /** Path of the script to run. Default: `BIN_PATH`. */
  bin?: string;
  /** Arguments for the shell's `ulimit`, such as `-t 10`. */
  ulimit?: string;
}

export type RunningCommand = ReturnType<typeof startCommand>;

/** Spawns the built command in `directory`. A process that is still running when the test ends is killed. */
export function startCommand(
  directory: string,
  args: string[],
  { input, env, bin = BIN_PATH, ulimit }: CommandOptions = {},
) {
  const shell = ulimit ? ['/bin/sh', '-c', `ulimit ${ulimit} && exec "$@"`, 'sh'] : [];
  const [executable, ...executableArgs] = [...shell, process.execPath, bin, ...args];
  const child = spawn(executable, executableArgs, { cwd: directory, env: { ...process.env, ...env } });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
      child.emit('output');
    });
  }
  child.stdin.on('error', () => undefined);
  if (input !== undefined) child.stdin.end(input);
  const exited = once(child, 'close').then(([code]) => ({ code: code as number | null, ...output }));
  const stop = (signal: NodeJS.Signals = 'SIGTERM') => {
    child.kill(signal);
    return exited;
  };
  onTestFinished(async () => void (await stop('SIGKILL')));

  /** Resolves when stdout or stderr matches `pattern`. Rejects if the process exits first. */
  async function waitForOutput(pattern: RegExp): Promise<RegExpMatchArray> {
    for (let hasExited = false; ;) {
      const match = output.stderr.match(pattern) ?? output.stdout.match(pattern);
      if (match) return match;
      if (hasExited)
        throw new Error(`tgmirror ${args.join(' ')} exited without printing ${pattern}:\n${output.stderr}`);
      hasExited = await Promise.race([once(child, 'output').then(() => false), exited.then(() => true)]);
    }
  }
  return { child, output, exited, stop, waitForOutput };
}

/** Runs a command with empty standard input, and resolves with its exit code and output. */
export const runCommand = (directory: string, args: string[], options?: CommandOptions) =>
  startCommand(directory, args, { input: '', ...options }).exited;

/** Runs a command with `--json`, and returns the parsed output. Throws if the exit code is not 0. */
export async function runJsonCommand(directory: string, ...args: string[]) {
  const { code, stdout, stderr } = await runCommand(directory, [...args, '--json']);
  if (code !== 0) throw new Error(`tgmirror ${args.join(' ')} exited with ${code}:\n${stdout}${stderr}`);
  return JSON.parse(stdout);
}

/** Resolves with `command` once a long-running command has logged that it is ready. */
export async function waitUntilReady<T extends RunningCommand>(command: T): Promise<T> {
  await command.waitForOutput(/"msg":"ready"/);
  return command;
}

export const parseLogLines = ({ output }: RunningCommand): Record<string, unknown>[] =>
  output.stderr.match(/^\{.*\}$/gm)?.map((line) => JSON.parse(line)) ?? [];
