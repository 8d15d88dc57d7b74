import type { ProviderName } from '@tgmirror/config';
import type { OperationContext } from '../context.ts';

/** Returns the provider's label, followed by the account's name if the provider has several accounts. */
export type AccountLabeler = (account: { account: string; provider: ProviderName }) => string;

export function createAccountLabeler(context: OperationContext): AccountLabeler {
  const entriesByProvider = Map.groupBy(Object.entries(context.config.accounts), ([, { provider }]) => provider);
  return ({ account, provider }) => {
    const label = getProviderLabel(context, provider);
    return entriesByProvider.get(provider)?.some(([name]) => name !== account) ? `${label} (${account})` : label;
  };
}

export const getProviderLabel = ({ config }: OperationContext, provider: ProviderName): string =>
  config.providers.getAppearance(provider).label;

/** The provider's color as a CSS value that follows the page's color scheme. */
export function getProviderColor({ config }: OperationContext, provider: ProviderName): string {
  const { light, dark } = config.providers.getAppearance(provider).color;
  return `light-dark(${light}, ${dark})`;
}

/** The configured accounts that have a row in the store. */
export function listStoredAccounts({ config, store }: OperationContext): { id: number; provider: ProviderName }[] {
  return Object.entries(config.accounts).flatMap(([name, { provider }]) => {
    const id = store.social.accounts.findIdByName(name);
    return id === undefined ? [] : [{ id, provider }];
  });
}
