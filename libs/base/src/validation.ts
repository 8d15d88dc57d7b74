import * as z from 'zod';
import { UserError } from './errors.ts';

const MAX_ISSUE_LENGTH = 1000;

export interface ParseOptions {
  /** The path of the value within a larger document. It is prepended to the path of each issue. */
  basePath?: readonly PropertyKey[];
  /** The number of issues to report. Default: 10. */
  maxIssueCount?: number;
  /** Returns a field's name for the message, or '' to omit it. Default: dot notation, such as `routes[0].to`. */
  formatPath?: (path: PropertyKey[]) => string;
}

/** Parses `value`, or throws a UserError with the code `invalid` and the message `field: issue; field: issue`. */
export function parseOrThrow<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  { basePath = [], maxIssueCount = 10, formatPath = z.core.toDotPath }: ParseOptions = {},
): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const descriptions = result.error.issues.slice(0, maxIssueCount).map(({ path, message }) => {
    const fieldName = formatPath([...basePath, ...path]);
    const description = fieldName ? `${fieldName}: ${message}` : message;
    return description.length > MAX_ISSUE_LENGTH ? `${description.slice(0, MAX_ISSUE_LENGTH)}…` : description;
  });
  throw new UserError('invalid', descriptions.join('; '));
}
