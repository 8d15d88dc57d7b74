import * as z from 'zod';
import type { ProviderRegistry } from './provider-registry.ts';
import { getConfigSchema } from './schema.ts';

type JsonSchema = z.core.JSONSchema.BaseSchema;

const VARIABLE_SCHEMA: JsonSchema = { type: 'string', pattern: '\\$\\{' };

/** The configuration as a JSON Schema, for completion and validation in editors. */
export function createConfigJsonSchema(providers: ProviderRegistry): JsonSchema {
  const schema = z.toJSONSchema(getConfigSchema(providers), { io: 'input', target: 'draft-7' });
  return {
    $schema: schema.$schema,
    title: 'tgmirror configuration',
    ...relaxSchema({ ...schema, $schema: undefined }),
  };
}

/** Also accepts what `loadConfig` coerces: a variable for a scalar, one item for a list, and an empty section. */
function relaxSchema(strict: z.core.JSONSchema._JSONSchema): JsonSchema {
  if (typeof strict === 'boolean') return {};
  const { description, default: fallback, ...schema } = strict;
  const { type, properties, additionalProperties, items, oneOf } = schema;
  const forms: JsonSchema[] = [schema];
  if (properties) {
    schema.properties = Object.fromEntries(Object.entries(properties).map(([key, field]) => [key, relaxSchema(field)]));
  }
  if (typeof additionalProperties === 'object') schema.additionalProperties = relaxSchema(additionalProperties);
  if (oneOf) schema.oneOf = oneOf.map(relaxSchema);
  if (items && !Array.isArray(items)) {
    schema.items = relaxSchema(items);
    forms.push(schema.items);
  }
  if (type === 'object' || type === 'array') {
    if (!schema.required) forms.push({ type: 'null' });
  } else if (type && !schema.const) forms.push(VARIABLE_SCHEMA);
  return { description, default: fallback, ...(forms.length > 1 ? { anyOf: forms } : schema) };
}
