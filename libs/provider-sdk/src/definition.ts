import type { AnyAccount, BaseAccount, ProviderDescriptor, StaticCapabilities } from '@tgmirror/config';
import type { MarkupSpan } from '@tgmirror/post';
import type { Provider, ProviderCapabilities, ProviderDeps } from './provider.ts';

/**
 * Everything that the rest of tgmirror knows about a provider. Every process loads every definition, so a definition
 * must reach the provider's implementation only through `load`.
 */
export interface ProviderDefinition<Account extends BaseAccount = AnyAccount> extends ProviderDescriptor<Account> {
  capabilities: StaticCapabilities & ProviderCapabilities;
  setup: AccountSetup;
  load(): Promise<ProviderModule<Account>>;
  /** For a format with `renderMarkup`: loads its inverse, with which the console shows a part as readers see it. */
  loadMarkupParser?(): Promise<MarkupParser>;
}

export type MarkupParser = (source: string) => MarkupSpan[];

/** A zod 4 `z.strictObject`. It is typed by its structure, so that a plugin's own copy of zod matches. */
export interface AccountSchema<Account> {
  shape: object;
  parse(value: unknown): Account;
}

/** The definition that a plugin registers. */
export interface PluginProviderDefinition<Account extends BaseAccount = AnyAccount>
  extends Omit<ProviderDefinition<Account>, 'accountSchema'> {
  accountSchema: AccountSchema<Account>;
}

export interface ProviderModule<Account> {
  /** Sends no request. */
  createProvider(account: Account, deps: ProviderDeps): Provider;
}

/** How `tgmirror init` adds an account. */
export interface AccountSetup {
  /** The help text of the option `--NAME-url`. Without it, there is no such option. */
  urlOptionHelp?: string;
  /** By secret key, the suffix of its variable in .env. Default: the key in upper case. */
  variableSuffixes?: Record<string, string>;
  /** By key, the labels of the fields that a form shows first. A required key is always shown. */
  fieldLabels?: Record<string, string>;
  /** `url` is the value of `--NAME-url`. */
  promptAccount(prompter: SetupPrompter, url: string | undefined): Promise<AccountAnswers>;
}

export interface AccountAnswers {
  /** Written to tgmirror.yaml. */
  settings: Record<string, string | number | undefined>;
  /** Written to .env, and referenced from tgmirror.yaml. */
  secrets: Record<string, string>;
}

export interface SetupPrompter {
  print(...lines: string[]): void;
  promptText(question: string): Promise<string>;
  promptSecret(question: string): Promise<string>;
  /** Prints `errorMessage` and repeats the question until `parse` returns a value. */
  promptValue<T>(prompt: ValuePrompt<T>): Promise<T>;
}

export interface ValuePrompt<T> {
  question: string;
  defaultAnswer?: string;
  parse(answer: string): T | undefined;
  errorMessage: string;
}
