import { redactSecrets } from '@tgmirror/base';
import { checkProviderDefinition, type ProviderDefinition } from '@tgmirror/provider-sdk';

/** Validates a plugin's definition, and returns one whose providers' reasons contain no secret. */
export function adoptProviderDefinition(input: unknown): ProviderDefinition {
  const definition = checkProviderDefinition(input);
  return {
    ...definition,
    async load() {
      const implementation = await definition.load();
      return { createProvider: (account, deps) => redactReasons(implementation.createProvider(account, deps)) };
    },
  };
}

/**
 * Redacts the reason of each failure that a method of `provider` resolves with. The plugin cannot: its helpers may come
 * from another copy of the package, in which no secret is registered.
 */
function redactReasons<T extends object>(provider: T): T {
  const getMember = (_: T, key: string | symbol): unknown => {
    const member: unknown = Reflect.get(provider, key);
    if (typeof member !== 'function')
      return member && (key === 'replacer' || key === 'oauth') ? redactReasons(member) : member;
    return (...args: unknown[]): unknown => {
      const result: unknown = member.apply(provider, args);
      return result instanceof Promise ? result.then(redactReason) : result;
    };
  };
  // The target is empty, because a proxy may not replace the members of a frozen object.
  return new Proxy({} as T, { get: getMember });
}

function redactReason(outcome: unknown): unknown {
  const hasReason = typeof outcome === 'object' && outcome !== null && 'reason' in outcome;
  return hasReason ? { ...outcome, reason: redactSecrets(String(outcome.reason)) } : outcome;
}
