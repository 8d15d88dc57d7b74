import { existsSync } from 'node:fs';
import { createLogger } from '@tgmirror/base';
import type { LoadedConfig } from '@tgmirror/config';
import { getDatabasePath, loadConfigWithPlugins, openRuntime, type Runtime } from '@tgmirror/runtime';
import type { Command } from 'commander';

/** The options that every command accepts, at any position. */
export interface GlobalOptions {
  config?: string;
  json?: boolean;
}

/** `read` uses an existing data directory but never creates one. `memory` does not access it. */
export type StoreAccess = 'read' | 'write' | 'memory';

export const getGlobalOptions = (command: Command): GlobalOptions => command.optsWithGlobals<GlobalOptions>();

export const loadCommandConfig = (command: Command): Promise<LoadedConfig> =>
  loadConfigWithPlugins({ file: getGlobalOptions(command).config, cwd: process.cwd(), env: process.env });

/** Runs `callback` with a runtime for a one-shot command, and closes the runtime afterwards. */
export async function withRuntime<T>(
  command: Command,
  access: StoreAccess,
  callback: (runtime: Runtime) => Promise<T>,
): Promise<T> {
  const { config } = await loadCommandConfig(command);
  const stateless = access === 'memory' || (access === 'read' && !existsSync(getDatabasePath(config)));
  // A one-shot command prints its own result, which `info` logs would only repeat.
  const log = createLogger(config.log_level === 'info' ? 'warn' : config.log_level);
  await using runtime = await openRuntime({ config, log, stateless });
  return await callback(runtime);
}
