import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ConfigInput } from '@tgmirror/config';
import { createSandboxConfig, type SandboxOptions, startSandbox } from '@tgmirror/sandbox';
import { onTestFinished } from 'vitest';

export interface TestEnvironmentOptions extends SandboxOptions {
  /** Additional fields of the default route. */
  route?: Record<string, unknown>;
  /** Sections that replace the defaults. `timing` and `telegram` are merged instead. */
  config?: ConfigInput;
}

export type TestEnvironment = Awaited<ReturnType<typeof createTestEnvironment>>;

/** Creates a directory that is removed when the test ends. */
export function createTempDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'tgm-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true, maxRetries: 5 }));
  return directory;
}

/**
 * Starts the fake servers, and writes a tgmirror.yaml that routes the channel @news to the accounts `sky` (Bluesky),
 * `toot` (Mastodon) and `bird` (X).
 */
export async function createTestEnvironment({
  route,
  config: overrides = {},
  ...options
}: TestEnvironmentOptions = {}) {
  const directory = createTempDirectory();
  const sandbox = await startSandbox(options);
  onTestFinished(() => sandbox.close());
  sandbox.telegram.settings.throttles = false;
  const channel = sandbox.telegram.addChannel({ username: 'news' });
  const sky = sandbox.bluesky.addAccount('sky');
  const toot = sandbox.mastodon.addAccount('toot');
  const bird = sandbox.x.addAccount('bird');
  const accounts = [sky, toot, bird];
  const sandboxConfig = createSandboxConfig(sandbox, [{ from: channel, to: accounts, ...route }]);
  const config = {
    http: { port: 0, token: 'test-token-0123456789' },
    ...sandboxConfig,
    ...overrides,
    telegram: { ...sandboxConfig.telegram, ...overrides.telegram },
    timing: { album_settle_ms: 100, ...overrides.timing },
  } as ConfigInput;

  /** Writes the current value of `config` to tgmirror.yaml. */
  const saveConfig = () => writeFileSync(join(directory, 'tgmirror.yaml'), JSON.stringify(config));
  saveConfig();
  return { directory, sandbox, channel, sky, toot, bird, accounts, config, saveConfig };
}
