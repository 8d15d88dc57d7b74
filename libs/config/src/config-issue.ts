import { toPrintableLine, UserError } from '@tgmirror/base';

export type ConfigPath = readonly PropertyKey[];

/** One validation error in a configuration. `text` never quotes a value, which might be a secret. */
export interface ConfigIssue {
  path: ConfigPath;
  text: string;
  line?: number;
}

const MAX_REPORTED_ISSUES = 50;

/** Combines `issues` into one error, with a line for each, in file order. */
export function createConfigError(source: string, issues: ConfigIssue[]): UserError {
  const lines = issues
    .toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0))
    .slice(0, MAX_REPORTED_ISSUES)
    .map(({ path, text, line }) => [line ? `${source}:${line}` : source, formatConfigPath(path), text])
    .map((parts) => toPrintableLine(parts.filter(Boolean).join(': ')));
  if (issues.length > MAX_REPORTED_ISSUES) lines.push(`and ${issues.length - MAX_REPORTED_ISSUES} more`);
  return new UserError('config', lines.join('\n'));
}

/** Such as `routes[0].to`. */
export function formatConfigPath(path: ConfigPath): string {
  return path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`))
    .join('')
    .replace(/^\./, '');
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
