import { isDeepStrictEqual } from 'node:util';
import { computeDigest } from '@tgmirror/base';
import type { AnyAccount, ProviderDescriptor } from './provider-descriptor.ts';
import type { StyleOptions } from './style.ts';

/** A parsed account, with the definition of its provider. */
export type AccountConfig = AnyAccount &
  StyleOptions & {
    proxy?: string;
    definition: ProviderDescriptor;
    /** Set if a variable or file of the account has no value. Any other key may then be missing. Not a key of the file. */
    incompleteReason?: string;
  };

/** The values that grant access to `account`. */
export function getAccountSecrets(account: AccountConfig): string[] {
  return account.definition.secretKeys.map((key) => account[key]).filter((value) => typeof value === 'string');
}

/** A digest of everything that selects the remote account. It is stored, so its inputs must not change. */
export function hashCredentials(account: AccountConfig, name: string): string {
  if (account.incompleteReason) return computeDigest(['incomplete', name]);
  const userSelector = account.definition.getUserSelector?.(account, name) ?? false;
  return computeDigest([account.provider, account.url, userSelector, getAccountSecrets(account)]);
}

/** The key of the account's stored login. Default: the credentials digest. */
export function getLoginKey(account: AccountConfig, name: string): string {
  const selector = account.definition.getLoginSelector?.(account, name);
  return selector ? computeDigest([account.provider, account.url, ...selector]) : hashCredentials(account, name);
}

/** The keys of `account` that its provider reads: all but the style options and the definition. */
export function pickProviderKeys(account: AccountConfig): Record<string, unknown> {
  const keys = [...Object.keys(account.definition.accountSchema.shape), 'proxy', 'incompleteReason'];
  return Object.fromEntries(keys.map((key) => [key, account[key]]));
}

/** Whether a provider that was created for `account` also serves `other`. */
export function hasSameProviderKeys(account: AccountConfig, other: AccountConfig | undefined): boolean {
  return Object.entries(pickProviderKeys(account)).every(([key, value]) => isDeepStrictEqual(value, other?.[key]));
}

/** Describes a configuration change that `account` needs before a deadline, if any. */
export function getAccountNotice(account: AccountConfig, hasGrant: boolean): string | undefined {
  return account.incompleteReason ? undefined : account.definition.getNotice?.(account, hasGrant);
}
