import { execFile } from 'node:child_process';
import { SECOND } from '@tgmirror/base';

export interface SubprocessLimits {
  timeoutMs: number;
  /** The limit of the data segment, which includes memory that is reserved and never used. Default: 640. */
  maxDataMib?: number;
  signal?: AbortSignal;
}

export type SubprocessResult = { kind: 'succeeded'; stdout: string } | { kind: 'missing' | 'timed-out' | 'failed' };

const MAX_THREAD_COUNT = 4;
const COMMAND_NOT_FOUND_STATUS = 127;

/**
 * Runs a decoder on untrusted input, without the secrets in the environment. Its CPU time limit ends it even if this
 * process is killed. Rejects if `signal` aborts.
 */
export async function runSubprocess(
  command: string,
  args: string[],
  { timeoutMs, maxDataMib = 640, signal }: SubprocessLimits,
): Promise<SubprocessResult> {
  signal?.throwIfAborted();
  const cpuSeconds = Math.ceil(timeoutMs / SECOND) * MAX_THREAD_COUNT;
  const script = `ulimit -c 0; ulimit -d ${maxDataMib * 1024}; ulimit -t ${cpuSeconds}; exec "$0" "$@"`;
  const { PATH, LD_LIBRARY_PATH } = process.env;
  const env = { PATH, LD_LIBRARY_PATH, OMP_NUM_THREADS: '1' };
  const { promise, resolve } = Promise.withResolvers<SubprocessResult>();
  const options = { env, timeout: timeoutMs, killSignal: 'SIGKILL' } as const;
  const child = execFile('/bin/sh', ['-c', script, command, ...args], options, (error, stdout) => {
    if (!error) resolve({ kind: 'succeeded', stdout });
    else if (error.code === COMMAND_NOT_FOUND_STATUS || error.code === 'ENOENT') resolve({ kind: 'missing' });
    else resolve({ kind: error.killed ? 'timed-out' : 'failed' });
  });
  // execFile's `signal` option would send SIGTERM, and call back before the process has exited.
  const kill = (): void => void child.kill('SIGKILL');
  signal?.addEventListener('abort', kill);
  const result = await promise.finally(() => signal?.removeEventListener('abort', kill));
  signal?.throwIfAborted();
  return result;
}
