import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';

declare module 'vitest' {
  export interface ProvidedContext {
    pdsUrl: string;
    /** A PDS with its rate limits enabled. */
    limitedPdsUrl: string;
    appViewUrl: string;
  }
}

/** Starts the servers for all the test files. */
export default async function startPds(project: TestProject): Promise<() => Promise<void>> {
  const directory = await mkdtemp(join(tmpdir(), 'tgmirror-pds-'));
  const server = fork(new URL('../server.ts', import.meta.url), [directory], { execArgv: [] });
  const ended = once(server, 'exit').then(() => rm(directory, { recursive: true }));
  const started = await Promise.race([once(server, 'message'), ended]);
  if (!started) throw new Error('The PDS did not start. Run this check with infra/pds/run.sh.');
  for (const key of ['pdsUrl', 'limitedPdsUrl', 'appViewUrl'] as const) project.provide(key, started[0][key]);
  return () => {
    server.kill();
    return ended;
  };
}
