import { parseOrThrow, UserError } from '@tgmirror/base';
import { parseAccount } from '@tgmirror/config';
import { type AccountEditResult, getProviderDefinition, operations, type ProviderSetup } from '@tgmirror/operations';
import type { ProviderDefinition } from '@tgmirror/provider-sdk';
import { openBaseRuntime, type Runtime } from '@tgmirror/runtime';
import type { CommandInput } from '../operation-fields.ts';
import { Prompter } from '../terminal/prompter.ts';
import { type NewAccount, needsLogin, verifyAccount } from './accounts.ts';

type Settings = Record<string, string | number | undefined>;

const createPrompter = (): Prompter =>
  new Prompter(new UserError('invalid', 'Standard input ended before a prompt was answered, so nothing was changed.'));

/** Prompts for the fields of `routes.add` that `input` lacks. */
export async function promptForRoute({ from, to, ...input }: CommandInput): Promise<CommandInput> {
  using prompter = from && to ? undefined : createPrompter();
  const chat = from ?? (await prompter?.promptText('The channel: its @username, id or t.me link'));
  const names = to ?? (await prompter?.promptText('The accounts to mirror it to, separated by commas'));
  return {
    ...input,
    from: chat,
    to: String(names)
      .split(/[\s,]+/)
      .filter(Boolean),
  };
}

/** Prompts for what `input` lacks, logs in if the account needs that, and calls `accounts.add`. */
export async function addAccountInteractively(runtime: Runtime, input: CommandInput): Promise<AccountEditResult> {
  const { config } = runtime;
  const isNameTaken = (name: string): boolean => Object.hasOwn(config.accounts, name);
  const { read_only_reason: readOnlyReason } = await runtime.call('routes.list', {});
  if (readOnlyReason) throw new UserError('conflict', readOnlyReason);
  if (isNameTaken(String(input.account))) throw new UserError('conflict', `The account ${input.account} exists.`);

  using prompter = createPrompter();
  const definition = getProviderDefinition(
    config,
    String(input.provider) || (await prompter.promptText(`The network (${config.providers.names.join(', ')})`)),
  );
  const provider = definition.name;
  let name = String(input.account) || provider;
  for (let suffix = 2; isNameTaken(name); suffix++) name = `${provider}_${suffix}`;
  const settings = await promptForSettings(prompter, runtime, definition, input);
  const login = await logInIfNeeded(prompter, runtime, { name, provider, settings, secrets: {} });
  const definedSettings = Object.entries(settings).filter(([, value]) => value !== undefined);
  const newAccount = { account: name, provider, settings: Object.fromEntries(definedSettings) };
  return runtime.addAccount(parseOrThrow(operations['accounts.add'].input, newAccount), login?.grant);
}

/** Prompts for each key of `input.secrets` that has no value, or else for each secret that the account needs or has. */
export async function promptForSecrets(runtime: Runtime, input: CommandInput): Promise<CommandInput> {
  const account = runtime.config.accounts[String(input.account)];
  if (!account) return input;
  using prompter = createPrompter();
  const secrets = input.secrets as Settings;
  const fields = await listFields(runtime, account.provider);
  const isPrompted = ({ key, secret, advanced }: ProviderSetup['fields'][number]): boolean =>
    Object.keys(secrets).length > 0 ? secrets[key] === '' : secret && (!advanced || account[key] !== undefined);
  return { ...input, secrets: { ...secrets, ...(await promptForFields(prompter, fields.filter(isPrompted))) } };
}

async function promptForSettings(
  prompter: Prompter,
  runtime: Runtime,
  { name, credentialsAdvice, setup }: ProviderDefinition,
  input: CommandInput,
): Promise<Settings> {
  const url = input.url as string | undefined;
  if (Object.keys(input.settings as Settings).length === 0) {
    prompter.print(credentialsAdvice);
    const { settings, secrets } = await setup.promptAccount(prompter, url);
    return { ...settings, ...secrets };
  }
  const fields = await listFields(runtime, name);
  const settings: Settings = { url, ...(input.settings as Settings) };
  const missingFields = fields.filter(({ key, required }) => settings[key] === '' || (required && !settings[key]));
  Object.assign(settings, await promptForFields(prompter, missingFields));
  for (const { key, type } of fields) {
    if (type === 'number' && settings[key] && Number.isFinite(Number(settings[key])))
      settings[key] = Number(settings[key]);
  }
  return settings;
}

async function promptForFields(prompter: Prompter, fields: ProviderSetup['fields']): Promise<Settings> {
  const answers: Settings = {};
  for (const { key, label, secret } of fields) {
    answers[key] = await (secret ? prompter.promptSecret(label) : prompter.promptText(label));
  }
  return answers;
}

async function listFields(runtime: Runtime, provider: string): Promise<ProviderSetup['fields']> {
  return (await runtime.call('accounts.providers', {})).find((setup) => setup.provider === provider)?.fields ?? [];
}

/** The login comes before the edit, so that one that fails changes nothing. */
async function logInIfNeeded(
  prompter: Prompter,
  { config, log }: Runtime,
  answers: Omit<NewAccount, 'remoteId'>,
): Promise<NewAccount | undefined> {
  const definition = getProviderDefinition(config, answers.provider);
  const account = parseAccount(definition, {
    provider: answers.provider,
    ...answers.settings,
  });
  await using runtime = openBaseRuntime({ config, log });
  if (!account || !(await needsLogin(runtime, answers.name, account))) return undefined;
  const verified = await verifyAccount(prompter, runtime, definition, answers);
  if (verified) return verified;
  throw new UserError('refused', `The login failed, so ${answers.name} was not added.`);
}
