import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Tgmirror } from 'tgmirror';

/* Access to the built product through its public interfaces only. */

export const resolveFromRoot = (path: string): string => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
export const BIN_PATH: string = resolveFromRoot('bin/tgmirror.js');
export const HTTP_TOKEN = 'bench-token-0123456789';

export const importBuiltModule = <Module>(file: string): Promise<Module> =>
  import(pathToFileURL(resolveFromRoot(`dist/${file}`)).href);

export async function withLibrary<T>(directory: string, callback: (library: Tgmirror) => Promise<T>): Promise<T> {
  const { open } = await importBuiltModule<typeof import('tgmirror')>('index.js');
  const config = JSON.parse(readFileSync(join(directory, 'tgmirror.yaml'), 'utf8'));
  const library = await open({ config: { ...config, data_dir: join(directory, 'data'), log_level: 'warn' } });
  return callback(library).finally(() => library.close());
}

/** Runs a command, and returns its peak memory. Throws if the exit code is not 0. */
export async function runCommand(cwd: string, ...args: string[]): Promise<{ peakMb: number }> {
  const child = spawn(process.execPath, [BIN_PATH, ...args], { cwd, stdio: ['ignore', 'ignore', 'pipe'] });
  let peakMb = 0;
  const memoryTimer = setInterval(() => {
    peakMb = getMemoryMb(child, 'VmHWM') || peakMb;
  }, 200);
  const [stderr, [code]] = await Promise.all([
    text(child.stderr),
    once(child, 'exit').finally(() => clearInterval(memoryTimer)),
  ]);
  if (code !== 0) throw new Error(`tgmirror ${args.join(' ')} failed:\n${stderr}`);
  return { peakMb };
}

/** Sends a GET, or a POST if `body` is given. Throws unless the response status is 2xx. */
export async function sendRequest(url: string, body?: unknown): Promise<void> {
  const headers = { authorization: `Bearer ${HTTP_TOKEN}`, 'content-type': 'application/json' };
  const response = await fetch(url, { headers, ...(body ? { method: 'POST', body: JSON.stringify(body) } : {}) });
  const responseText = await response.text();
  if (!response.ok) throw new Error(`${url} responded with HTTP ${response.status}: ${responseText}`);
}

/** Returns the current (`VmRSS`) or peak (`VmHWM`) resident memory in MB, from Linux's /proc. */
export function getMemoryMb({ pid }: { pid?: number }, field: 'VmRSS' | 'VmHWM' = 'VmRSS'): number {
  const [, kilobytes = 0] = new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8')) ?? [];
  return Number(kilobytes) / 1024;
}

/** Returns the CPU time of all the process's threads in milliseconds, from Linux's /proc. */
export function getCpuTimeMs({ pid }: { pid?: number }): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13);
  return (Number(user) + Number(system)) * 10;
}
