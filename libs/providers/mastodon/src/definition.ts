import type { ProviderDefinition, ValuePrompt } from '@tgmirror/provider-sdk';
import { accountSchema, type MastodonAccount } from './account-schema.ts';
import { capabilities } from './capabilities.ts';

const SERVER_PROMPT: ValuePrompt<string> = {
  question: 'Server, such as mastodon.social',
  parse: parseServerOrigin,
  errorMessage: 'Enter the host name or URL of the server at which you log in.',
};

export const mastodonDefinition = {
  name: 'mastodon',
  label: 'Mastodon',
  color: { light: '#6a52dc', dark: '#8d7af0' },
  accountSchema,
  secretKeys: ['access_token'],
  credentialsAdvice:
    'On your server, open Preferences > Development > New application, select the scopes profile, read:statuses, ' +
    'write:statuses and write:media, and copy "Your access token".',
  capabilities,
  setup: {
    urlOptionHelp: 'The Mastodon server. Default: prompt for it',
    variableSuffixes: { access_token: 'TOKEN' },
    fieldLabels: { url: 'Server URL', access_token: 'Access token' },
    promptAccount: async (prompter, url) => ({
      settings: { url: url ?? (await prompter.promptValue(SERVER_PROMPT)) },
      secrets: { access_token: await prompter.promptSecret('Access token') },
    }),
  },
  load: () => import('./provider.ts'),
} satisfies ProviderDefinition<MastodonAccount>;

/** Accepts a host, any URL on it, or a full handle such as @news@mastodon.social. */
function parseServerOrigin(answer: string): string | undefined {
  const url = URL.parse(/^https?:\/\//i.test(answer) ? answer : `https://${answer.split('/')[0]?.split('@').at(-1)}`);
  return url && /[.:]/.test(url.host) ? url.origin : undefined;
}
