import { registerSecret, UserError } from '@tgmirror/base';
import {
  type ConfigDraft,
  type FileConfig,
  getLoginKey,
  getSecretVariableName,
  toLiteralValue,
  type WrittenKeys,
} from '@tgmirror/config';
import { checkAccount, formatChatSelector } from '@tgmirror/diagnostics';
import type { Grant, Identity, ProviderDefinition } from '@tgmirror/provider-sdk';
import { getAccountConfig } from '@tgmirror/publisher';
import type { OperationContext } from '../context.ts';
import type { AccountEditResult } from '../contracts/configuration.ts';
import type { OperationResult, ParsedInput } from '../contracts/index.ts';
import { saveGrant } from '../mirroring/login.ts';
import { createCheckError } from './check-error.ts';
import { type ConfigEdit, editConfiguration } from './edit.ts';
import { getProviderDefinition, listSettingKeys } from './providers.ts';

/** `grant` is stored before the file is written, or a running service could pause the account for lacking it. */
export async function addAccount(
  context: OperationContext,
  { account: name, provider, settings }: ParsedInput<'accounts.add'>,
  grant?: Grant,
): Promise<AccountEditResult> {
  const definition = getProviderDefinition(context.config, provider);
  const values = parseValues('settings', settings, listSettingKeys(definition));
  return writeAccount(context, name, {
    change(draft) {
      if (Object.hasOwn(draft.written.accounts, name)) {
        throw new UserError(
          'conflict',
          `account: ${name} exists. \`tgmirror accounts update\` replaces its credentials.`,
        );
      }
      const account: WrittenKeys = { provider: definition.name };
      for (const [key, value] of values) {
        if (definition.secretKeys.includes(key)) setSecret(draft, definition, { name, account, key }, String(value));
        else account[key] = toLiteralValue(value);
      }
      draft.written.accounts = { ...draft.written.accounts, [name]: account };
      return definition;
    },
    async check(config) {
      if (!grant) return verifyAccount(context, config, name);
      await saveGrant({ ...context, config }, name, grant, true);
      return grant.identity;
    },
  });
}

export async function updateAccountSecrets(
  context: OperationContext,
  { account: name, secrets, replace }: ParsedInput<'accounts.update'>,
): Promise<AccountEditResult> {
  return writeAccount(context, name, {
    mayOnlyChangeSecrets: true,
    change(draft) {
      const definition = getProviderDefinition(draft.config, getAccountConfig(draft.config.accounts, name).provider);
      const values = parseValues('secrets', secrets, definition.secretKeys);
      if (values.length === 0)
        throw new UserError('invalid', `secrets: pass a value for ${definition.secretKeys.join(' or ')}.`);
      const account = draft.written.accounts[name] ?? {};
      for (const [key, value] of values) setSecret(draft, definition, { name, account, key }, String(value));
      return definition;
    },
    async check(config) {
      const identity = await verifyAccount(context, config, name);
      const stored = context.store.social.accounts.findByName(name);
      if (replace || !identity || !stored?.remoteId || stored.remoteId === identity.id) return identity;
      const problem = `The credentials are those of @${identity.handle}, but ${name} posts as @${stored.handle}.`;
      throw new UserError('conflict', `Nothing was changed. ${problem} Add --replace to move it.`);
    },
  });
}

export async function removeAccount(
  context: OperationContext,
  { account: name }: ParsedInput<'accounts.remove'>,
): Promise<OperationResult<'accounts.remove'>> {
  const { change: removedRoutes, reload } = await editConfiguration(context, {
    change(draft) {
      const { config, written } = draft;
      for (const key of getAccountConfig(config.accounts, name).definition.secretKeys) {
        const variable = draft.findExclusiveVariable(written.accounts[name]?.[key]);
        if (variable) draft.env.setSecret(variable, undefined);
      }
      delete written.accounts[name];
      written.routes = written.routes.flatMap((route, index): WrittenKeys[] => {
        const names = config.routes[index]?.to ?? [];
        const to = names.filter((other) => other !== name);
        return to.length === names.length ? [route] : to.length > 0 ? [{ ...route, to }] : [];
      });
      return config.routes
        .filter(({ to }) => to.every((other) => other === name))
        .map(({ from }) => formatChatSelector(from));
    },
  });
  return { account: name, removed_routes: removedRoutes, reload };
}

async function writeAccount(
  context: OperationContext,
  account: string,
  edit: ConfigEdit<ProviderDefinition, Identity | undefined>,
): Promise<AccountEditResult> {
  const { change: definition, checked: identity, reload } = await editConfiguration(context, edit);
  return { account, provider: definition.name, handle: identity?.handle ?? null, needs_login: !identity, reload };
}

/** The entries of the input `field` that are not empty. Throws if one has a key outside `allowedKeys`. */
function parseValues<Value>(
  field: string,
  values: Record<string, Value>,
  allowedKeys: readonly string[],
): [string, Value][] {
  // An unknown key is not quoted, because it may be a secret that was pasted in the wrong place.
  if (Object.keys(values).some((key) => !allowedKeys.includes(key))) {
    throw new UserError('invalid', `${field}: the keys of this network are ${allowedKeys.join(', ')}.`);
  }
  return Object.entries(values).filter(([, value]) => String(value).trim() !== '');
}

function setSecret(
  draft: ConfigDraft,
  { setup }: ProviderDefinition,
  { name, account, key }: { name: string; account: WrittenKeys; key: string },
  value: string,
): void {
  const secret = value.trim();
  registerSecret(secret);
  const variable = draft.findExclusiveVariable(account[key]);
  if (variable) draft.env.setSecret(variable, secret);
  else account[key] = draft.env.addSecret(getSecretVariableName(name, setup.variableSuffixes?.[key] ?? key), secret);
}

/** Rejects unless the account `name` of `config` can publish. Undefined if only a browser login can show that. */
async function verifyAccount(
  { mirroring, store }: OperationContext,
  config: FileConfig,
  name: string,
): Promise<Identity | undefined> {
  const account = getAccountConfig(config.accounts, name);
  const provider = await mirroring.publishers.createProvider(name, account);
  const { finding, value } = await checkAccount(name, account.definition, provider);
  if (value) return value;
  if (provider.oauth && !store.social.logins.findGrant(getLoginKey(account, name))) return undefined;
  throw createCheckError(finding);
}
