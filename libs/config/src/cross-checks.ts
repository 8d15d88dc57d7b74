import { type ConfigIssue, isMapping } from './config-issue.ts';
import { suggestName } from './suggest.ts';

const ACCOUNT_NAME_PATTERN = /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u;

/** Checks the rules that span several keys. It takes unvalidated input, so that all issues are reported together. */
export function checkCrossFieldRules(input: unknown): ConfigIssue[] {
  const { accounts, routes, telegram, http } = toRecord(input);
  const names = Object.keys(toRecord(accounts));
  return [...checkNames(names), ...checkRoutes(routes, names), ...checkWebhook(telegram), ...checkTokens(http)];
}

function checkNames(names: string[]): ConfigIssue[] {
  const text = 'start an account name with a letter or digit, and use up to 64 letters, digits, _ . and -';
  return names.filter((name) => !ACCOUNT_NAME_PATTERN.test(name)).map((name) => ({ path: ['accounts', name], text }));
}

function checkRoutes(routes: unknown, names: string[]): ConfigIssue[] {
  const knownNames = new Set(names);
  return toArray(routes).flatMap((route, index) =>
    toArray(toRecord(route).to).flatMap((name, targetIndex) =>
      typeof name === 'string' && !knownNames.has(name)
        ? [
            {
              path: ['routes', index, 'to', targetIndex],
              text: `no account is named "${name}"; ${suggestAccountFix(name, names)}`,
            },
          ]
        : [],
    ),
  );
}

function suggestAccountFix(name: string, names: string[]): string {
  if (/[,\s]/.test(name)) return 'list several as [one, two]';
  return names.length > 0 ? suggestName(name, names) : 'add it under accounts';
}

function checkWebhook(telegram: unknown): ConfigIssue[] {
  const { intake, webhook_secret } = toRecord(telegram);
  if (intake !== 'webhook' || webhook_secret !== undefined) return [];
  const text = 'is required with intake: webhook; generate one with `openssl rand -hex 32`';
  return [{ path: ['telegram', 'webhook_secret'], text }];
}

function checkTokens(http: unknown): ConfigIssue[] {
  const tokens = toRecord(http);
  const names = ['token', 'read_token', 'metrics_token'].filter((name) => tokens[name] !== undefined);
  return names.flatMap((name) => {
    const first = names.find((other) => tokens[other] === tokens[name]);
    return first === name
      ? []
      : { path: ['http', name], text: `equals http.${first}, which allows more; choose another` };
  });
}

const toRecord = (value: unknown): Record<string, unknown> => (isMapping(value) ? value : {});
const toArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
