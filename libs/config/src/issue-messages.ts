import type * as z from 'zod';
import { isMapping } from './config-issue.ts';
import { suggestName } from './suggest.ts';

const TYPE_DESCRIPTIONS: Record<string, string> = {
  string: 'text; put it in quotes',
  number: 'a plain number, such as 10 or 2.5',
  int: 'a whole number',
  boolean: 'true or false',
  object: 'a section of `key: value` lines',
  record: 'a section of `name: value` lines',
};

/** The message for a schema issue whose field has no message of its own. */
export function describeSchemaIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return 'is missing; give it a value';
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${TYPE_DESCRIPTIONS[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return describeUnknownChoice(issue.input, issue.values);
    case 'invalid_union':
      return issue.discriminator && isMapping(issue.input) && Array.isArray(issue.options)
        ? describeUnknownChoice(issue.input[issue.discriminator], issue.options)
        : 'must be a single value';
    case 'too_small':
      if (issue.origin === 'string' || issue.origin === 'array') return 'is empty; give it a value';
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
    case 'too_big':
      return `must be at most ${issue.maximum}`;
    default:
      return undefined;
  }
}

function describeUnknownChoice(input: unknown, choices: readonly unknown[]): string {
  if (typeof input !== 'string') return `must be one of: ${choices.join(', ')}`;
  return `unknown choice; ${suggestName(input, choices.map(String))}`;
}
