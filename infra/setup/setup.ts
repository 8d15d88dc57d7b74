// This module runs before `npm install`, so its static imports must not reach any package.
import type { BuildOptions } from '../build/build.ts';
import { isBuildCurrent } from '../build/inputs.ts';
import { exitWithError, logSetupMessage } from './commands.ts';
import { ensurePackages } from './packages.ts';
import { ensureSystemPackage } from './system-packages.ts';

/** Installs missing packages, and builds dist/ if it is missing or stale. */
export async function ensureBuilt(): Promise<void> {
  ensurePackages();
  if (isBuildCurrent()) return;
  logSetupMessage('building');
  await runBuild({ includeTypes: false });
}

/** Installs missing packages, and builds dist/ unconditionally. */
export async function runBuild(options: BuildOptions): Promise<void> {
  ensurePackages();
  const { buildPackage } = await import('../build/build.ts');
  // An error with `errors` is from esbuild, which has already printed them.
  await buildPackage(options).catch((error: Error) =>
    exitWithError('errors' in error ? 'the build failed' : String(error.stack)),
  );
}

/** Installs the system packages that the tests require, and builds the command that they run. */
export async function prepareTests({ includeBrowser }: { includeBrowser: boolean }): Promise<void> {
  // The private Redis tests require a server on PATH, even if the other tests use Docker.
  ensureSystemPackage('redis', ['redis-server', 'valkey-server']);
  // The TLS tests generate their certificates.
  ensureSystemPackage('openssl', ['openssl']);
  // The media tests create and inspect real videos.
  ensureSystemPackage('ffmpeg', ['ffmpeg']);
  if (includeBrowser) ensureSystemPackage('chromium', ['chromium', 'chromium-browser', 'google-chrome']);
  await ensureBuilt();
}
