import * as z from 'zod';
import type { ProviderDefinition } from './definition.ts';

/** The name is part of queue names, URL paths, action names and variable names. */
const NAME_PATTERN = /^[a-z][a-z\d_]{0,31}$/;
/** The colors are written into a page's style. */
const COLOR_PATTERN = /^(#[\da-f]{3,8}|[a-z]+|(rgb|hsl|oklch)\([\d\s.,%/]+\))$/i;

/** Matches by structure: a plugin has its own copy of zod. */
interface ObjectSchema {
  shape: Record<string, { value?: unknown } | undefined>;
}

function createDefinitionSchema(): z.ZodType {
  const callback = z.custom((value) => typeof value === 'function', 'must be a function');
  const color = z.string().regex(COLOR_PATTERN, 'must be a CSS color, such as #1185fe');
  return z
    .object({
      name: z.string().regex(NAME_PATTERN, 'must be a lower-case letter, then up to 31 of a-z, 0-9 and _'),
      label: z.string().min(1),
      color: z.object({ light: color, dark: color }),
      accountSchema: z.custom<ObjectSchema>(
        (schema) => ['_zod', 'shape', 'safeExtend'].every((key) => key in Object(schema)),
        'must be a z.strictObject of zod 4',
      ),
      secretKeys: z.array(z.string()),
      credentialsAdvice: z.string(),
      capabilities: z.object({
        recovery: z.enum(['replay', 'resend', 'hold']),
        editing: z.enum(['in-place', 'new-id', 'recreate']),
        editKeepsUploads: z.boolean(),
        deterministicIds: z.boolean(),
        styleOptions: z.array(z.string()),
      }),
      setup: z.object({ urlOptionHelp: z.string().optional(), promptAccount: callback }),
      load: callback,
      loadMarkupParser: callback.optional(),
    })
    .superRefine(({ name, accountSchema: { shape }, secretKeys }, context) => {
      const addIssue = (message: string): void =>
        context.addIssue({ code: 'custom', path: ['accountSchema'], message });
      if (shape.provider?.value !== name) addIssue(`must have the key provider: z.literal('${name}')`);
      for (const key of secretKeys) if (!shape[key]) addIssue(`lacks the key ${key}, which secretKeys lists`);
    });
}

/** Returns `input` if it is a valid definition. Otherwise throws an error that names each invalid property. */
export function checkProviderDefinition(input: unknown): ProviderDefinition {
  const { error } = createDefinitionSchema().safeParse(input);
  if (!error) return input as ProviderDefinition;
  const issues = error.issues.map(({ path, message }) => `${['definition', ...path].join('.')}: ${message}`);
  throw new Error(issues.join('; '));
}
