import * as z from 'zod';
import { type ConfigIssue, type ConfigPath, isMapping } from './config-issue.ts';
import { suggestName } from './suggest.ts';

type Schema = z.core.SomeType;

const NUMBER_PATTERN = /^[-+]?(\d+(_\d{3})*\.?\d*|\.\d+)(e[-+]?\d+)?$/;
const BOOLEANS = new Map([
  ...['true', 'yes', 'on', '1'].map((keyword) => [keyword, true] as const),
  ...['false', 'no', 'off', '0'].map((keyword) => [keyword, false] as const),
]);

/**
 * Coerces `value` to the type that `schema` expects: a string to a number,
 * a boolean or an enum value in any letter case; a single item to a list; null to undefined.
 * Unknown keys are reported and dropped. Any other mismatch is left for the schema to reject.
 */
export function coerceValue(schema: Schema, value: unknown, path: ConfigPath, issues: ConfigIssue[]): unknown {
  if (value === null || value === undefined) return undefined;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault) {
    return coerceValue(schema.unwrap(), value, path, issues);
  }
  if (schema instanceof z.ZodArray) {
    const items: unknown[] = Array.isArray(value) ? value : [value];
    return items.map((item, index) => coerceValue(schema.element, item, [...path, index], issues));
  }
  if (isMapping(value)) return coerceMapping(schema, value, path, issues);
  return typeof value === 'string' ? coerceString(schema, value) : value;
}

function coerceMapping(
  schema: Schema,
  mapping: Record<string, unknown>,
  path: ConfigPath,
  issues: ConfigIssue[],
): unknown {
  if (schema instanceof z.ZodDiscriminatedUnion) {
    const key = schema.def.discriminator;
    const selected = schema.options.find(
      (option) => option instanceof z.ZodObject && option.shape[key].value === normalizeKeyword(String(mapping[key])),
    );
    return selected ? coerceMapping(selected, mapping, path, issues) : mapping;
  }
  if (!(schema instanceof z.ZodObject || schema instanceof z.ZodRecord)) return mapping;
  const entries = Object.entries(mapping).flatMap(([key, value]) => {
    if (schema instanceof z.ZodObject && !Object.hasOwn(schema.shape, key)) {
      issues.push(createUnknownKeyIssue(key, value, Object.keys(schema.shape), path));
      return [];
    }
    const field = schema instanceof z.ZodObject ? schema.shape[key] : schema.valueType;
    return [[key, coerceValue(field, value, [...path, key], issues)]];
  });
  return Object.fromEntries(entries);
}

function coerceString(schema: Schema, text: string): unknown {
  const keyword = normalizeKeyword(text);
  if (schema instanceof z.ZodNumber) return NUMBER_PATTERN.test(keyword) ? Number(keyword.replaceAll('_', '')) : text;
  if (schema instanceof z.ZodBoolean) return BOOLEANS.get(keyword) ?? text;
  return schema instanceof z.ZodEnum || schema instanceof z.ZodLiteral ? keyword : text;
}

function createUnknownKeyIssue(key: string, value: unknown, known: string[], path: ConfigPath): ConfigIssue {
  // A key without a value may be part of a secret, as in `{ password: ab,cd }` or `{ password:abcd }`.
  if (value === null && path.length > 0) {
    return { path, text: 'contains an unknown key with no value; put a space after each colon, and quote commas' };
  }
  return { path: [...path, key], text: `unknown key; ${suggestName(key, known)}` };
}

const normalizeKeyword = (text: string): string => text.trim().toLowerCase();
