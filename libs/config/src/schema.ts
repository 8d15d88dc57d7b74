import * as z from 'zod';
import type { AccountConfig } from './accounts.ts';
import type { ConfigSource } from './config-source.ts';
import { eventReceivers } from './events.ts';
import { baseUrl, bearerToken, botToken, chat, hashtag, proxy, redisUrl, webhookSecret } from './fields.ts';
import type { LoadedPlugins } from './loaded-plugins.ts';
import type { AnyAccount, BaseAccount, ProviderDescriptor } from './provider-descriptor.ts';
import type { ProviderRegistry } from './provider-registry.ts';
import { filterRuleFields } from './rules.ts';
import { createStyleFields, type StyleInput, type StyleOptions } from './style.ts';

const hashtags = z.array(hashtag).default([]);

const deletionPolicy = z.enum(['retract', 'ask', 'ignore']);

export type DeletionPolicy = z.output<typeof deletionPolicy>;

const routeSchema = z.strictObject({
  from: chat.describe('@username, chat id or t.me link'),
  to: z
    .array(z.string())
    .min(1)
    .overwrite((names) => [...new Set(names)])
    .describe('Names of accounts'),
  topics: z.array(z.int().positive()).min(1).optional().describe('Only these forum topics; General is 1'),
  deletions: deletionPolicy.optional().describe('Default: retract, or ignore with telegram.intake: external'),
  hashtags: z.strictObject({ include: hashtags, exclude: hashtags }).prefault({}),
  ...filterRuleFields,
});

/** The keys that do not depend on the registered providers. */
const settingsSchema = z.strictObject({
  data_dir: z.string().default('./data'),
  redis_url: redisUrl.optional(),
  proxy,
  log_level: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  http: z
    .strictObject({
      host: z.string().default('127.0.0.1'),
      port: z.int().min(0).max(65_535).default(8787),
      token: bearerToken.optional().describe('Default: generated and stored in data_dir'),
      read_token: bearerToken.optional().describe('A token for the GET operations of the API, and /metrics'),
      metrics_token: bearerToken.optional().describe('A token that can only read /metrics'),
    })
    .prefault({}),
  telegram: z
    .strictObject({
      token: botToken.optional(),
      api_url: baseUrl.default('https://api.telegram.org'),
      proxy,
      intake: z.enum(['poll', 'webhook', 'external']).default('poll'),
      webhook_secret: webhookSecret.optional(),
      webhook_url: baseUrl.optional().describe('The public URL of /telegram/webhook; when set, it is registered'),
      record: z.enum(['all', 'routed']).default('all').describe('The chats whose updates are stored'),
      max_inbox_updates: z
        .int()
        .positive()
        .default(10_000)
        .describe('Intake waits while this many updates are not ingested'),
      local_files_root: z.string().optional().describe('The file directory of a local Bot API server'),
    })
    .prefault({}),
  media: z
    .strictObject({
      storage_mode: z.enum(['skip', 'file', 'blob']).default('file'),
      unrouted_quota_mb: z.number().nonnegative().default(1024).describe('Shared by the chats that no route names'),
      min_free_mb: z.number().nonnegative().default(512).describe('With less free disk, no media is stored'),
      max_in_flight_mb: z.number().positive().default(256).describe('The media that a process transfers at once'),
    })
    .prefault({}),
  retention: z
    .strictObject({
      message_days: z.number().positive().optional().describe('Default: messages and audit rows are kept'),
      media_days: z.number().positive().optional().describe('Default: a file is kept as long as its message'),
    })
    .prefault({}),
  timing: z
    .strictObject({
      album_settle_ms: z.int().nonnegative().default(2000),
      lease_seconds: z.number().min(0.5).default(10),
      reconcile_seconds: z.number().nonnegative().default(120),
      max_age_seconds: z.number().positive().default(86_400).describe('A live post that has waited longer is held'),
      transform_seconds: z.number().positive().max(3600).default(30).describe('The timeout of one transform'),
    })
    .prefault({}),
  worker: z
    .strictObject({
      concurrency: z.int().min(1).default(64).describe('Accounts served concurrently, for each network'),
    })
    .prefault({}),
  alerts: z
    .strictObject({
      chat: chat.optional().describe('The Telegram chat that receives alerts'),
      batch_seconds: z.number().nonnegative().default(5).describe('How long alerts are batched into one message'),
      behind_seconds: z.number().positive().default(300).describe('Alert when a post has waited this long'),
    })
    .prefault({}),
  events: eventReceivers,
  plugins: z
    .array(z.string().min(1))
    .default([])
    .describe('Modules or packages that register transforms and providers'),
  hooks: z.array(z.string()).default([]).describe('Modules whose default export receives the hook registry'),
});

type Settings = z.output<typeof settingsSchema>;

export type RouteConfig = z.output<typeof routeSchema> &
  StyleOptions & {
    /** The topic that the link in `from` names, if its chat is a forum. Not a key of the file. */
    linkedTopicId?: number;
  };

/** The output of the configuration schema, before definitions are attached and paths are resolved. */
export type ParsedConfig = Settings & { accounts: Record<string, AnyAccount>; routes: RouteConfig[] };

/** A validated configuration, with every default applied and every path absolute. */
export type Config = Settings & {
  accounts: Record<string, AccountConfig>;
  routes: RouteConfig[];
  /** The providers that the configuration was parsed with. Not a key of the file. */
  providers: ProviderRegistry;
  /** Not a key of the file. */
  loadedPlugins: LoadedPlugins;
  /** Undefined if the configuration has no file. Not a key of the file. */
  source?: ConfigSource<Config>;
};

export type FileConfig = Config & Required<Pick<Config, 'source'>>;

/** A configuration as the user writes it. `Definition` is the union of the registered definitions' types. */
export type ConfigInput<
  Definition extends ProviderDescriptor = ProviderDescriptor,
  PluginAccount extends BaseAccount = never,
> = z.input<typeof settingsSchema> & {
  accounts?: Record<
    string,
    (z.input<Definition['accountSchema']> | PluginAccountInput<PluginAccount>) & { proxy?: string } & StyleInput<
        Definition['name'] | PluginAccount['provider']
      >
  >;
  routes?: (z.input<typeof routeSchema> & StyleInput<Definition['name'] | PluginAccount['provider']>)[];
};

/** Only the schema's output type is known, so any key may have a default. */
type PluginAccountInput<Account> = Account extends BaseAccount ? Partial<Account> & Pick<Account, 'provider'> : never;

/** A route's keys except `from`, all optional. */
export const createRouteOptionsSchema = ({ definitions }: ProviderRegistry): z.ZodObject =>
  routeSchema.omit({ from: true }).partial({ to: true }).extend(createStyleFields(definitions));

const configSchemas = new WeakMap<ProviderRegistry, z.ZodType<ParsedConfig>>();

export const getConfigSchema = (providers: ProviderRegistry): z.ZodType<ParsedConfig> =>
  configSchemas.getOrInsertComputed(providers, createConfigSchema);

function createConfigSchema({ definitions }: ProviderRegistry): z.ZodType<ParsedConfig> {
  const styleFields = createStyleFields(definitions);
  const accountSchemas: z.ZodObject[] = definitions.map((definition) => createAccountSchema(definition, styleFields));
  // zod types a union's options as a tuple, which a list built at run time is not.
  const accountSchema = z.discriminatedUnion(
    'provider',
    accountSchemas as [z.ZodObject],
  ) as z.ZodType as z.ZodType<AnyAccount>;
  return settingsSchema.extend({
    accounts: z.record(z.string(), accountSchema).default({}),
    routes: z.array(routeSchema.extend(styleFields)).default([]),
  });
}

/** The provider's own keys, and those that every account has. */
export function createAccountSchema(
  { accountSchema }: ProviderDescriptor,
  styleFields: ReturnType<typeof createStyleFields>,
): z.ZodObject {
  return accountSchema.safeExtend({ proxy, ...styleFields });
}
