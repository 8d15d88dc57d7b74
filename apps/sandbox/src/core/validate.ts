import type * as z from 'zod';

/** Parses `input`, or throws the result of `createError` for the first validation issue. */
export function parseOrReject<T>(schema: z.ZodType<T>, input: unknown, createError: (message: string) => Error): T {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw createError(`${issue?.message} at $.${issue?.path.join('.')}`);
}
