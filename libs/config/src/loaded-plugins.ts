import { UserError } from '@tgmirror/base';
import { isMapping } from './config-issue.ts';
import type { RegisteredTransforms } from './transform.ts';

export interface LoadedPlugins {
  /** The entries of `plugins` that were loaded, as written. */
  specifiers: readonly string[];
  transforms: RegisteredTransforms;
}

export const NO_PLUGINS: LoadedPlugins = { specifiers: [], transforms: new Map() };

/** Plugins add to the schema, so a configuration can be validated only after its plugins are loaded. */
export class UnloadedPluginsError extends UserError {
  readonly specifiers: string[];

  constructor(specifiers: string[]) {
    super('config', `plugins: this process has not loaded ${specifiers.join(', ')}. Restart it to add a plugin.`);
    this.specifiers = specifiers;
  }
}

/** Throws `UnloadedPluginsError` if the unvalidated configuration `value` lists a plugin that is not in `loaded`. */
export function assertPluginsLoaded(value: unknown, loaded: LoadedPlugins): void {
  const entries: unknown[] = isMapping(value) ? [value.plugins].flat() : [];
  const specifiers = entries.filter((entry) => typeof entry === 'string');
  const unloaded = specifiers.filter((specifier) => specifier && !loaded.specifiers.includes(specifier));
  if (unloaded.length > 0) throw new UnloadedPluginsError(unloaded);
}
