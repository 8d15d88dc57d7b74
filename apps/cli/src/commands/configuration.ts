import type { ReloadResult } from '@tgmirror/operations';
import type { Command } from 'commander';
import { addCommandGroup } from '../command-line.ts';
import { addOperation } from '../operation-command.ts';
import { parseJsonOption } from '../operation-fields.ts';
import {
  formatAccountEdit,
  formatProviderSetups,
  formatReload,
  formatRouteEdit,
  formatRouteTable,
} from '../views/configuration.ts';

const loadPrompts = () => import('../onboarding/edits.ts');

const isFailure = ({ reload }: { reload: ReloadResult }): boolean => !reload.ok;

/** Parses `key=value` words. A bare key has an empty value, which is prompted for. */
function parseAssignments(words: unknown = []): Record<string, string> {
  return Object.fromEntries(
    (words as string[]).map((word) => {
      const [key, ...value] = word.split('=');
      return [key, value.join('=')];
    }),
  );
}

export function addReloadCommand(program: Command): void {
  addOperation(program, 'reload', {
    examples: ['reload', 'reload --json'],
    format: formatReload,
    isFailure: ({ ok }) => !ok,
  });
}

export function addRouteCommands(program: Command): void {
  const routes = addCommandGroup(program, 'routes', 'List, add, change and remove the routes');
  addOperation(routes, 'routes.list', { examples: ['routes list', 'routes list --json'], format: formatRouteTable });
  addOperation(routes, 'routes.add', {
    fields: { from: '[from]', to: '--to <accounts...>', keys: ['--keys <json>', "The route's other keys, as JSON"] },
    examples: [
      'routes add',
      'routes add @my_channel --to sky bird',
      `routes add @my_channel --to sky --keys '{"language":"uk"}'`,
    ],
    prepare: async (input) => (await loadPrompts()).promptForRoute(parseJsonOption(input, 'keys')),
    format: (result) => formatRouteEdit('Added', result),
    isFailure,
  });
  addOperation(routes, 'routes.update', {
    fields: { route: '<route>', keys: '--keys <json>' },
    examples: [`routes update @my_channel --keys '{"to":["sky","toot"],"footer":null}'`],
    prepare: (input) => parseJsonOption(input, 'keys'),
    format: (result) => formatRouteEdit('Changed', result),
    isFailure,
  });
  addOperation(routes, 'routes.remove', {
    fields: { route: '<route>' },
    examples: ['routes remove @my_channel'],
    format: (result) => formatRouteEdit('Removed', result),
    isFailure,
  });
}

export function addAccountEditCommands(accounts: Command): void {
  addOperation(accounts, 'accounts.providers', { examples: ['accounts providers'], format: formatProviderSetups });
  addOperation(accounts, 'accounts.add', {
    fields: {
      account: ['[account]', "The new account's name. Default: its network's"],
      provider: ['--provider <name>', 'The network. Default: prompt for it'],
      settings: [
        '--settings <key=value...>',
        'Prompt only for the required keys that these lack. A key without a value is read from standard input',
      ],
    },
    examples: ['accounts add', 'accounts add toot --provider mastodon --settings url=https://mastodon.social'],
    prepare: ({ settings, ...input }) => ({
      account: '',
      provider: '',
      ...input,
      settings: parseAssignments(settings),
    }),
    run: async (_, input, { runtime, command }) =>
      (await loadPrompts()).addAccountInteractively(runtime, { ...input, url: command.opts().url }),
    format: (result) => formatAccountEdit('Added', result),
    isFailure,
  }).option('--url <url>', "The URL of the account's server");
  addOperation(accounts, 'accounts.update', {
    fields: {
      account: '<account>',
      secrets: ['--secrets <keys...>', 'The keys to read from standard input. Default: those that the account has'],
    },
    examples: ['accounts update toot'],
    prepare: ({ secrets, ...input }) => ({ ...input, secrets: parseAssignments(secrets) }),
    run: async (call, input, { runtime }) => call(await (await loadPrompts()).promptForSecrets(runtime, input)),
    format: (result) => formatAccountEdit('Replaced the credentials of', result),
    isFailure,
  });
  addOperation(accounts, 'accounts.remove', {
    fields: { account: '<account>' },
    examples: ['accounts remove toot'],
    format: ({ account, removed_routes: chats, reload }) =>
      `Removed ${account}${chats.length > 0 ? `, and the route from ${chats.join(', ')}` : ''}.\n${formatReload(reload)}`,
    isFailure,
  });
}
