import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { TemporaryStorage } from '../src/index.ts';

/** A storage in its own parent directory. Both are removed after the test. */
export function createTemporaryStorage() {
  const parentDirectory = mkdtempSync(join(tmpdir(), 'tgmirror-'));
  const storage = new TemporaryStorage({ parentDirectory, maxBytesInFlight: 256 * 2 ** 20 });
  onTestFinished(async () => {
    await storage[Symbol.asyncDispose]();
    rmSync(parentDirectory, { recursive: true });
  });
  return Object.assign(storage, { parentDirectory });
}

export const createTemporaryFiles = () => createTemporaryStorage().createScope();
