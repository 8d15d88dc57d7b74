import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTempDirectory } from './test-environment.ts';

const PRELOAD_URL = new URL('./process-clock-preload.js', import.meta.url);

/** One wall clock for every command that is started with `env`, their BullMQ included. The test's clock is unaffected. */
export function createProcessClock(initialErrorMs = 0) {
  const file = join(createTempDirectory(), 'clock-error-ms');
  let errorMs = 0;
  /** A negative `ms` sets the clock back. Running processes see the step at once. */
  function step(ms: number): void {
    errorMs += ms;
    writeFileSync(`${file}.new`, String(errorMs));
    renameSync(`${file}.new`, file);
  }
  step(initialErrorMs);
  return { env: { NODE_OPTIONS: `--import=${PRELOAD_URL}`, CLOCK_ERROR_FILE: file }, step };
}
