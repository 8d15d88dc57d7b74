import {
  type AccountConfig,
  type BaseAccount,
  type ConfigInput as GenericConfigInput,
  ProviderRegistry,
} from '@tgmirror/config';
import type { Provider, ProviderDefinition, ProviderDeps } from '@tgmirror/provider-sdk';
import { listQueueNames, type QueueName } from '@tgmirror/queue';
import { createIncompleteProvider } from './incomplete-provider.ts';
import { PROVIDER_DEFINITIONS } from './provider-definitions.ts';

type RegisteredDefinition = (typeof PROVIDER_DEFINITIONS)[number];

export type RegisteredProviderName = RegisteredDefinition['name'];

/** A configuration as the user writes it, with the account keys of each registered provider. */
export type ConfigInput<PluginAccount extends BaseAccount = never> = GenericConfigInput<
  RegisteredDefinition,
  PluginAccount
>;

/** The built-in providers. A configuration's `providers` also has those of its plugins. */
export const PROVIDERS = new ProviderRegistry<ProviderDefinition>(PROVIDER_DEFINITIONS);

export const PROVIDER_NAMES: readonly RegisteredProviderName[] = PROVIDER_DEFINITIONS.map(({ name }) => name);

export const QUEUE_NAMES: readonly QueueName[] = listQueueNames(PROVIDERS.names);

/** Loads the provider's implementation on first use. Every descriptor in a runtime's registry is a definition. */
export async function createProvider(account: AccountConfig, deps: ProviderDeps): Promise<Provider> {
  const definition = account.definition as ProviderDefinition;
  if (account.incompleteReason) return createIncompleteProvider(definition.capabilities, account.incompleteReason);
  const implementation = await definition.load();
  return implementation.createProvider(account, deps);
}
