import { UserError } from '@tgmirror/base';
import type { Config } from '@tgmirror/config';
import type { ProviderDefinition } from '@tgmirror/provider-sdk';
import * as z from 'zod';
import type { OperationContext } from '../context.ts';
import type { ProviderSetup } from '../contracts/configuration.ts';

type SetupField = ProviderSetup['fields'][number];

const FIELD_TYPES: Partial<Record<string, SetupField['type']>> = {
  string: 'string',
  number: 'number',
  integer: 'number',
  boolean: 'boolean',
};

export function getProviderDefinition({ providers }: Config, name: string): ProviderDefinition {
  const definition = providers.find(name.trim().toLowerCase());
  // The runtime registers whole definitions. `Config` names only the part that libs/config can import.
  if (definition) return definition as ProviderDefinition;
  throw new UserError('invalid', `provider: expected one of ${providers.names.join(', ')}.`);
}

export function listProviderSetups({ config }: OperationContext): ProviderSetup[] {
  return config.providers.names.map((provider) => {
    const definition = getProviderDefinition(config, provider);
    return { provider, label: definition.label, advice: definition.credentialsAdvice, fields: listFields(definition) };
  });
}

/** The keys that `accounts.add` accepts. */
export const listSettingKeys = (definition: ProviderDefinition): string[] =>
  listFields(definition).map(({ key }) => key);

/** The provider's own keys that take one value. */
function listFields({ accountSchema, secretKeys, setup }: ProviderDefinition): SetupField[] {
  const { properties = {}, required = [] } = z.toJSONSchema(accountSchema, { io: 'input', unrepresentable: 'any' });
  return Object.entries(properties).flatMap(([key, property]) => {
    const type = typeof property === 'object' && FIELD_TYPES[String(property.type)];
    if (!type || key === 'provider') return [];
    const label = setup.fieldLabels?.[key];
    return {
      key,
      label:
        label ??
        key
          .replaceAll('_', ' ')
          .replace(/^./, (first) => first.toUpperCase())
          .replace(/\burl\b/i, 'URL'),
      description: property.description ?? null,
      type,
      default: (property.default as SetupField['default'] | undefined) ?? null,
      required: required.includes(key),
      secret: secretKeys.includes(key),
      advanced: !label && !required.includes(key),
    };
  });
}
