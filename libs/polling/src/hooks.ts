import { pathToFileURL } from 'node:url';
import { getErrorMessage, UserError } from '@tgmirror/base';
import type { Update } from '@tgmirror/telegram';

/** The updates of one poll, already projected. */
export interface PolledBatch {
  updates: readonly Update[];
  source: string;
  /** Null for a manual poll. */
  schedule: string | null;
  /** Aborts when the hook times out. */
  signal: AbortSignal;
}

/** May return a promise. A thrown error is recorded on the poll run. */
export type Hook = (batch: PolledBatch) => unknown;

/** The user-defined functions that receive polled batches. */
export class HookRegistry {
  readonly #hooks = new Map<string, Hook>();

  register(name: string, hook: Hook): void {
    if (typeof name !== 'string' || !name || typeof hook !== 'function') {
      throw new UserError('invalid', 'A hook is registered with a name and a function: register(name, fn).');
    }
    if (this.#hooks.has(name)) throw new UserError('conflict', `A hook named "${name}" is already registered.`);
    this.#hooks.set(name, hook);
  }

  names(): string[] {
    return [...this.#hooks.keys()];
  }

  /** Returns the hooks with these names, or all hooks if `names` is null. Throws if a name is unknown. */
  select(names: readonly string[] | null): Map<string, Hook> {
    return new Map((names ?? this.names()).map((name) => [name, this.#getOrThrow(name)]));
  }

  #getOrThrow(name: string): Hook {
    const hook = this.#hooks.get(name);
    if (hook) return hook;
    const advice =
      this.#hooks.size > 0
        ? `Registered: ${this.names().join(', ')}`
        : 'List its module under `hooks` in the configuration';
    throw new UserError('invalid', `No hook is named "${name}". ${advice}.`);
  }
}

/** Imports each module in `paths`, and calls its default export with `registry`. */
export async function loadHooks(paths: readonly string[], registry = new HookRegistry()): Promise<HookRegistry> {
  for (const path of paths) {
    try {
      const { default: registerHooks } = await import(pathToFileURL(path).href);
      if (typeof registerHooks !== 'function')
        throw new Error('its default export must be a function that takes the registry');
      await registerHooks(registry);
    } catch (error) {
      throw new UserError('config', `The hook module ${path} cannot be loaded: ${getErrorMessage(error)}`);
    }
  }
  return registry;
}
