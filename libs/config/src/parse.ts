import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { assertBoundedValue, registerSecret } from '@tgmirror/base';
import { type AccountConfig, getAccountSecrets } from './accounts.ts';
import { parseLinkedTopicId } from './chat-selector.ts';
import { coerceValue } from './coerce.ts';
import { type ConfigIssue, createConfigError, formatConfigPath } from './config-issue.ts';
import { checkCrossFieldRules } from './cross-checks.ts';
import { parseIncompleteAccounts } from './incomplete-accounts.ts';
import { describeSchemaIssue } from './issue-messages.ts';
import { assertPluginsLoaded, type LoadedPlugins, NO_PLUGINS } from './loaded-plugins.ts';
import type { AnyAccount, ProviderDescriptor } from './provider-descriptor.ts';
import { ProviderRegistry } from './provider-registry.ts';
import { type Config, type ConfigInput, getConfigSchema, type ParsedConfig } from './schema.ts';
import { checkTransformNames } from './transform-names.ts';

export interface ParseOptions {
  /** The directory against which relative paths are resolved. */
  baseDir: string;
  /** The providers that accounts may use. Default: none. */
  providers?: ProviderRegistry;
  loadedPlugins?: LoadedPlugins;
}

interface CheckOptions extends ParseOptions {
  /** The keys whose reference has no value. They are null in the checked value. */
  unsetReferences?: ConfigIssue[];
}

/** Validates a configuration object. Throws a `UserError` that lists every issue. */
export function parseConfig(value: unknown, options: ParseOptions): Config {
  assertBoundedValue(value);
  const result = checkConfig(value, options);
  if (Array.isArray(result)) throw createConfigError('configuration', result);
  return result;
}

/** Parses the provider's own keys of one account. Undefined if `value` is invalid. */
export function parseAccount(definition: ProviderDescriptor, value: unknown): AccountConfig | undefined {
  const account = definition.accountSchema.safeParse(value).data as AnyAccount | undefined;
  return account && { ...account, definition };
}

/** Returns the validated configuration, or all of its issues. */
export function checkConfig(value: unknown, options: CheckOptions): Config | ConfigIssue[] {
  const { baseDir, providers = new ProviderRegistry([]), unsetReferences = [] } = options;
  const { loadedPlugins = NO_PLUGINS } = options;
  assertPluginsLoaded(value, loadedPlugins);
  const configSchema = getConfigSchema(providers);
  const issues: ConfigIssue[] = [];
  const input = coerceValue(configSchema, value ?? {}, [], issues);
  const incomplete = parseIncompleteAccounts(input, unsetReferences, providers);
  // This schema parses one input, so compiling it would cost more than it saves.
  const { data: parsed, error } = configSchema.safeParse(incomplete.remainingInput, {
    error: describeSchemaIssue,
    jitless: true,
  });
  issues.push(
    ...(error?.issues ?? []).map(({ path, message }) => ({ path, text: message })),
    ...incomplete.issues,
    ...checkCrossFieldRules(input),
    ...checkTransformNames(input, loadedPlugins.transforms),
  );
  // A key whose variable is unset is reported once, for that cause.
  const unsetPaths = new Set(unsetReferences.map(({ path }) => formatConfigPath(path)));
  const allIssues = [
    ...incomplete.remainingReferences,
    ...issues.filter(({ path }) => !unsetPaths.has(formatConfigPath(path))),
  ];
  if (!parsed || allIssues.length > 0) return allIssues;
  const names = Object.keys((input as ConfigInput).accounts ?? {});
  parsed.accounts = Object.fromEntries(
    names.map((name) => [name, incomplete.accounts.get(name) ?? parsed.accounts[name]]),
  ) as ParsedConfig['accounts'];
  const config = attachDefinitions(attachLinkedTopics(parsed, input as ConfigInput), providers, loadedPlugins);
  registerConfigSecrets(config);
  return resolvePaths(config, baseDir);
}

/** The schema reduces each route's `from` to its chat, so the link's topic is read from `input`. */
function attachLinkedTopics(parsed: ParsedConfig, input: ConfigInput): ParsedConfig {
  const routes = parsed.routes.map((route, index) => {
    const linkedTopicId = parseLinkedTopicId(input.routes?.[index]?.from ?? '');
    return linkedTopicId ? { ...route, linkedTopicId } : route;
  });
  return { ...parsed, routes };
}

function attachDefinitions(parsed: ParsedConfig, providers: ProviderRegistry, loadedPlugins: LoadedPlugins): Config {
  const accounts = Object.entries(parsed.accounts).map(([name, account]) => [
    name,
    { ...account, definition: providers.get(account.provider) },
  ]);
  return { ...parsed, accounts: Object.fromEntries(accounts), providers, loadedPlugins };
}

function registerConfigSecrets({ http, telegram, accounts, redis_url, events }: Config): void {
  const redisPassword = redis_url ? new URL(redis_url).password : '';
  const secrets = [http.token, http.read_token, http.metrics_token, telegram.token, telegram.webhook_secret];
  secrets.push(redisPassword, percentDecode(redisPassword), ...Object.values(accounts).flatMap(getAccountSecrets));
  secrets.push(...events.flatMap(({ url, secret }) => (new URL(url).pathname.length > 1 ? [url, secret] : secret)));
  secrets.forEach(registerSecret);
}

function resolvePaths(config: Config, baseDir: string): Config {
  const toAbsolutePath = (path: string): string => resolve(baseDir, path.replace(/^~(?=\/|$)/, homedir));
  const root = config.telegram.local_files_root;
  return {
    ...config,
    data_dir: toAbsolutePath(config.data_dir),
    hooks: config.hooks.map(toAbsolutePath),
    telegram: root === undefined ? config.telegram : { ...config.telegram, local_files_root: toAbsolutePath(root) },
  };
}
