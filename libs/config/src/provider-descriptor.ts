import type * as z from 'zod';
import type { ProviderSpecificStyleOption } from './style.ts';

/** The `provider` key of an account. Only the registry in libs/runtime lists the valid values. */
export type ProviderName = string;

/** The keys that every provider's account schema outputs. */
export type BaseAccount = {
  provider: ProviderName;
  /** The server. Absent if a secret key names it. */
  url?: string;
  /** In US dollars per UTC day. Declared only by a provider that charges for requests. */
  daily_budget?: number;
};

/** A parsed account of any provider. */
export type AnyAccount = BaseAccount & Record<string, unknown>;

/** Content that most networks do not show, so that a change of it alone is no edit there. */
export type ExtraContent = 'formatting' | 'documents';

/** The capabilities that apply before a provider is loaded. */
export interface StaticCapabilities {
  /** The provider-specific style options that take effect on this provider. */
  styleOptions: readonly ProviderSpecificStyleOption[];
  /** Whether a post's id is derived from its source message, so that it can be edited without stored state. */
  deterministicIds: boolean;
  /** What the network shows besides text, links, images and videos. */
  extraContent?: readonly ExtraContent[];
}

/** The part of a `ProviderDefinition` that code below libs/provider-sdk can use. It performs no I/O. */
export interface ProviderDescriptor<Account extends BaseAccount = AnyAccount> {
  /** Used in `provider:`, queue names, action names and stored rows, so it can never change. */
  name: Account['provider'];
  /** The display name. */
  label: string;
  /** CSS colors for the console, by color scheme. */
  color: { light: string; dark: string };
  /** A strict object of the provider's own keys. `proxy` and the style options are added to it. */
  accountSchema: z.ZodObject & z.ZodType<Account>;
  /** The keys whose values are redacted. Their order is an input of `hashCredentials`. */
  secretKeys: readonly (keyof Account & string)[];
  /** Where the operator obtains credentials. Shown by `init` and `doctor`. */
  credentialsAdvice: string;
  capabilities: StaticCapabilities;
  /** An input of `hashCredentials` for a provider whose `url` and secrets alone do not select the remote user. */
  getUserSelector?(account: Account, accountName: string): unknown;
  /** The inputs of `getLoginKey` for a stored login that must outlive a change of secrets. */
  getLoginSelector?(account: Account, accountName: string): unknown[] | undefined;
  /** Describes a configuration change that the account needs before a deadline. */
  getNotice?(account: Account, hasGrant: boolean): string | undefined;
}
