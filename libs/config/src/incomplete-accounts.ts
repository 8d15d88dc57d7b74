import * as z from 'zod';
import { type ConfigIssue, isMapping } from './config-issue.ts';
import { describeSchemaIssue } from './issue-messages.ts';
import type { AnyAccount } from './provider-descriptor.ts';
import type { ProviderRegistry } from './provider-registry.ts';
import { createAccountSchema } from './schema.ts';
import { createStyleFields } from './style.ts';

interface IncompleteAccounts {
  accounts: Map<string, AnyAccount>;
  /** The errors in the other keys of `accounts`. */
  issues: ConfigIssue[];
  remainingInput: unknown;
  /** The unset references outside `accounts`, which make the configuration invalid. */
  remainingReferences: ConfigIssue[];
}

/** Parses each account that has one of `unsetReferences` without that key, so that it stops no other account. */
export function parseIncompleteAccounts(
  input: unknown,
  unsetReferences: ConfigIssue[],
  providers: ProviderRegistry,
): IncompleteAccounts {
  const accounts = new Map<string, AnyAccount>();
  const issues: ConfigIssue[] = [];
  if (unsetReferences.length === 0 || !isMapping(input) || !isMapping(input.accounts)) {
    return { accounts, issues, remainingInput: input, remainingReferences: unsetReferences };
  }
  const getAccountName = ({ path }: ConfigIssue): string => (path[0] === 'accounts' && path[2] ? String(path[1]) : '');
  const styleFields = createStyleFields(providers.definitions);
  for (const [name, references] of Map.groupBy(unsetReferences, getAccountName)) {
    const account = input.accounts[name];
    const definition = isMapping(account) && providers.find(String(account.provider));
    if (!definition) continue;
    const unsetFields = references.map(({ path }) => [path[2], z.unknown().optional()]);
    const schema = z.object({
      ...createAccountSchema(definition, styleFields).shape,
      ...Object.fromEntries(unsetFields),
    });
    const { data, error } = schema.safeParse(account, { error: describeSchemaIssue, jitless: true });
    issues.push(
      ...(error?.issues ?? []).map(({ path, message }) => ({ path: ['accounts', name, ...path], text: message })),
    );
    const problems = references.map(({ path, text }) => `${path.slice(2).join('.')}: ${text}`).join('. ');
    const incompleteReason = `The configuration file lacks a value for ${problems}. Then run \`tgmirror reload\`.`;
    accounts.set(name, { ...data, provider: definition.name, url: String(data?.url ?? ''), incompleteReason });
  }
  const remainingAccounts = Object.entries(input.accounts).filter(([name]) => !accounts.has(name));
  return {
    accounts,
    issues,
    remainingInput: { ...input, accounts: Object.fromEntries(remainingAccounts) },
    remainingReferences: unsetReferences.filter((reference) => !accounts.has(getAccountName(reference))),
  };
}
