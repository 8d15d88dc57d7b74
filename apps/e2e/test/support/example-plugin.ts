import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const ROOT = fileURLToPath(new URL('../../../..', import.meta.url));
export const EXAMPLE_PACKAGE = 'tgmirror-plugin-noticeboard';
export const EXAMPLE_DIRECTORY = join(ROOT, 'examples', EXAMPLE_PACKAGE);

/** Lets a program in `directory` import the built package, the example plugin and the packages that the docs use. */
export function linkPackages(directory: string): void {
  const modulesDirectory = join(directory, 'node_modules');
  mkdirSync(modulesDirectory);
  symlinkSync(ROOT, join(modulesDirectory, 'tgmirror'));
  for (const name of ['zod', 'bullmq', 'standardwebhooks']) {
    symlinkSync(join(ROOT, 'node_modules', name), join(modulesDirectory, name));
  }
  cpSync(EXAMPLE_DIRECTORY, join(modulesDirectory, EXAMPLE_PACKAGE), { recursive: true });
}

/** Starts the example plugin's fake server, and returns an account on it. */
export async function startNoticeboardAccount() {
  const { startServer } = await import(join(EXAMPLE_DIRECTORY, 'test/server.js'));
  const server = await startServer();
  onTestFinished(() => server.close());
  const account = server.addAccount('board');
  return { ...account, getTexts: () => account.getTimeline().map(({ text }) => text) };
}
