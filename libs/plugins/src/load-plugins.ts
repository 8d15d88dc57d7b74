import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { getErrorMessage, UserError } from '@tgmirror/base';
import { type BaseAccount, type LoadedPlugins, ProviderRegistry, type Transform } from '@tgmirror/config';
import type { PluginProviderDefinition, ProviderDefinition } from '@tgmirror/provider-sdk';
import { adoptProviderDefinition } from './provider-definition.ts';

/** What a plugin's default export receives. Both methods throw once that function has finished. */
export interface PluginApi {
  registerTransform(name: string, transform: Transform): void;
  registerProvider<Account extends BaseAccount>(definition: PluginProviderDefinition<Account>): void;
}

/** May return a promise. */
export type Plugin = (api: PluginApi) => unknown;

/** What a configuration is parsed with. */
export interface Extensions {
  providers: ProviderRegistry<ProviderDefinition>;
  loadedPlugins: LoadedPlugins;
}

/**
 * Runs `plugins` in order, and returns `base` with everything that they register. A string is a module's
 * path or a package name, either of which is resolved from `baseDir`.
 */
export async function loadPlugins(
  plugins: readonly (string | Plugin)[],
  baseDir: string,
  base: Extensions,
): Promise<Extensions> {
  if (plugins.length === 0) return base;
  const definitions = [...base.providers.definitions];
  const transforms = new Map(base.loadedPlugins.transforms);
  let isLoading = true;
  const assertLoading = (): void => {
    if (!isLoading) throw new Error("a plugin must register before its default export's promise resolves");
  };
  const api: PluginApi = {
    registerTransform(name, transform) {
      assertLoading();
      if (typeof name !== 'string' || !name || typeof transform !== 'function') {
        throw new Error('registerTransform takes a name and a function');
      }
      if (transforms.has(name)) throw new Error(`a transform named "${name}" is already registered`);
      transforms.set(name, transform);
    },
    registerProvider(input) {
      assertLoading();
      const definition = adoptProviderDefinition(input);
      if (definitions.some(({ name }) => name === definition.name)) {
        throw new Error(`a provider named "${definition.name}" is already registered`);
      }
      definitions.push(definition);
    },
  };
  for (const plugin of new Set(plugins)) {
    try {
      await (typeof plugin === 'string' ? await importPlugin(plugin, baseDir) : plugin)(api);
    } catch (error) {
      const name = typeof plugin === 'string' ? plugin : 'passed to open()';
      throw new UserError('config', `The plugin ${name} cannot be loaded: ${getErrorMessage(error)}`);
    }
  }
  isLoading = false;
  const specifiers = [...base.loadedPlugins.specifiers, ...plugins.filter((plugin) => typeof plugin === 'string')];
  return { providers: new ProviderRegistry(definitions), loadedPlugins: { specifiers, transforms } };
}

async function importPlugin(specifier: string, baseDir: string): Promise<Plugin> {
  const { default: plugin } = await import(pathToFileURL(resolvePlugin(specifier, baseDir)).href);
  if (typeof plugin !== 'function') throw new Error('its default export must be a function that takes the plugin API');
  return plugin;
}

function resolvePlugin(specifier: string, baseDir: string): string {
  const path = resolve(baseDir, specifier.replace(/^~(?=\/)/, homedir));
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return path;
  try {
    return createRequire(resolve(baseDir, 'index.js')).resolve(specifier);
  } catch (error) {
    const [cause] = getErrorMessage(error).split('\n');
    throw new Error(`${path} is not a file, and no package of that name resolves from ${baseDir} (${cause})`);
  }
}
