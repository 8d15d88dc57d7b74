import { dirname, resolve } from 'node:path';
import {
  CONFIG_FILE,
  type Config,
  type LoadedConfig,
  type LoadOptions,
  loadConfig,
  NO_PLUGINS,
  parseConfig,
  UnloadedPluginsError,
} from '@tgmirror/config';
import { type Extensions, loadPlugins, type Plugin } from '@tgmirror/plugins';
import { PROVIDERS } from './providers.ts';

/** `loadConfig`, with the built-in providers and whatever `inlinePlugins` and the file's `plugins` register. */
export function loadConfigWithPlugins(
  options: Omit<LoadOptions, keyof Extensions>,
  inlinePlugins: readonly Plugin[] = [],
): Promise<LoadedConfig> {
  const baseDir = dirname(resolve(options.cwd, options.file ?? CONFIG_FILE));
  return parseWithPlugins((extensions) => loadConfig({ ...options, ...extensions }), baseDir, inlinePlugins);
}

/** The same for a configuration object. */
export function parseConfigWithPlugins(
  value: unknown,
  baseDir: string,
  inlinePlugins: readonly Plugin[] = [],
): Promise<Config> {
  return parseWithPlugins((extensions) => parseConfig(value, { baseDir, ...extensions }), baseDir, inlinePlugins);
}

/** Only a configuration that lists plugins is parsed twice. */
async function parseWithPlugins<T>(
  parse: (extensions: Extensions) => T,
  baseDir: string,
  inlinePlugins: readonly Plugin[],
): Promise<T> {
  const extensions = await loadPlugins(inlinePlugins, baseDir, { providers: PROVIDERS, loadedPlugins: NO_PLUGINS });
  try {
    return parse(extensions);
  } catch (error) {
    if (!(error instanceof UnloadedPluginsError)) throw error;
    return parse(await loadPlugins(error.specifiers, baseDir, extensions));
  }
}
