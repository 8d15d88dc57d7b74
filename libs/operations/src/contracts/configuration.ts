import * as z from 'zod';
import { defineContract } from './contract.ts';
import { accountField, booleanField, chatField, emptyInput } from './fields.ts';

const restartKeysSchema = z.array(z.string()).describe('The changed keys that only a restart applies');

export const configurationStatusSchema = z.object({
  differs: z.boolean().describe('Whether a running process uses another configuration than its file has'),
  changed_keys: z.array(z.string()),
  restart_keys: restartKeysSchema,
  message: z.string().nullable().describe('What is not applied, and the fix'),
});

const reloadResultSchema = z.object({
  ok: z.boolean().describe('False if a running process did not apply its file'),
  processes: z.array(z.object({ name: z.string(), error: z.string().nullable() })),
  restart_keys: restartKeysSchema,
});

const routeKeysSchema = z.record(z.string(), z.unknown());

const routeEntrySchema = z.object({
  id: z.string().describe('Changes only with `from` and `to`'),
  version: z.string().describe('Changes with any key'),
  from: z.string().describe('A chat id or @username'),
  to: z.array(z.string()),
  keys: routeKeysSchema.describe('Every key as written, with no variable substituted and no default added'),
});

const routeResultSchema = z.object({ route: routeEntrySchema, reload: reloadResultSchema });

const accountResultSchema = z.object({
  account: z.string(),
  provider: z.string(),
  handle: z.string().nullable().describe('Null until `accounts.login` completes'),
  needs_login: z.boolean(),
  reload: reloadResultSchema,
});

const setupFieldSchema = z.object({
  key: z.string(),
  label: z.string(),
  description: z.string().nullable(),
  type: z.enum(['string', 'number', 'boolean']),
  default: z.union([z.string(), z.number(), z.boolean()]).nullable(),
  required: z.boolean(),
  secret: z.boolean().describe('Stored in .env, and never returned. `accounts.update` takes these keys'),
  advanced: z.boolean().describe('Most accounts omit it'),
});

const providerSetupSchema = z.object({
  provider: z.string(),
  label: z.string(),
  advice: z.string().describe('Where to obtain the credentials'),
  fields: z.array(setupFieldSchema),
});

export type ConfigurationStatus = z.output<typeof configurationStatusSchema>;
export type ReloadResult = z.output<typeof reloadResultSchema>;
export type RouteEntry = z.output<typeof routeEntrySchema>;
export type AccountEditResult = z.output<typeof accountResultSchema>;
export type ProviderSetup = z.output<typeof providerSetupSchema>;

const routeField = z.string().describe("A route's id, or its chat if that has one route");

export const configurationContracts = {
  reload: defineContract({
    summary: 'Apply the configuration file to every running process, as SIGHUP does',
    route: 'POST /reload',
    input: emptyInput,
    output: reloadResultSchema,
  }),
  'routes.list': defineContract({
    summary: "List the configuration file's routes",
    route: 'GET /routes',
    input: emptyInput,
    output: z.object({
      writable: z.boolean(),
      read_only_reason: z.string().nullable(),
      routes: z.array(routeEntrySchema),
    }),
  }),
  'routes.add': defineContract({
    summary: 'Check that the bot can read a chat, add a route from it to the file, and reload',
    route: 'POST /routes/add',
    input: z.strictObject({
      from: chatField,
      to: z.array(accountField).min(1).describe('The names of accounts'),
      keys: routeKeysSchema.default({}).describe("The route's other keys: filters, replacements and style"),
    }),
    output: routeResultSchema,
  }),
  'routes.update': defineContract({
    summary: "Change a route's accounts, filters, replacements or style in the file, and reload",
    route: 'POST /routes/update',
    input: z.strictObject({
      route: routeField,
      keys: routeKeysSchema.describe('The keys to set. Null removes a key, and the others stay'),
      if_version: z.string().optional().describe('Fail with `conflict` unless the route still has this version'),
    }),
    output: routeResultSchema,
  }),
  'routes.remove': defineContract({
    summary: 'Remove a route from the file, and reload. Published posts stay',
    route: 'POST /routes/remove',
    input: z.strictObject({ route: routeField }),
    output: routeResultSchema,
  }),
  'accounts.providers': defineContract({
    summary: 'List the networks, and the settings that an account of each takes',
    route: 'GET /accounts/providers',
    input: emptyInput,
    output: z.array(providerSetupSchema),
  }),
  'accounts.add': defineContract({
    summary: "Check an account's credentials, add it to the file with its secrets in .env, and reload",
    route: 'POST /accounts/add',
    input: z.strictObject({
      account: accountField,
      provider: z.string().describe('The network'),
      settings: z
        .record(z.string(), z.union([z.string(), z.number(), z.boolean()]))
        .describe('By the keys that `accounts providers` lists, secrets included. An empty value is omitted'),
    }),
    output: accountResultSchema,
  }),
  'accounts.update': defineContract({
    summary: "Check an account's new credentials, store them in .env, and reload",
    route: 'POST /accounts/update',
    input: z.strictObject({
      account: accountField,
      secrets: z.record(z.string(), z.string()).describe('The new values, by secret key. An empty value is omitted'),
      replace: booleanField
        .default(false)
        .describe('Accept a different user than the one that the account has posted as'),
    }),
    output: accountResultSchema,
  }),
  'accounts.remove': defineContract({
    summary: 'Remove an account from the file, its routes and .env, and reload. Published posts stay',
    route: 'POST /accounts/remove',
    input: z.strictObject({ account: accountField }),
    output: z.object({
      account: z.string(),
      removed_routes: z.array(z.string()).describe('The chats of the routes that had no other account'),
      reload: reloadResultSchema,
    }),
  }),
};
