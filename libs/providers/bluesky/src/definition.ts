import type { ProviderDefinition } from '@tgmirror/provider-sdk';
import { accountSchema, type BlueskyAccount } from './account-schema.ts';
import { capabilities } from './capabilities.ts';

export const blueskyDefinition = {
  name: 'bluesky',
  label: 'Bluesky',
  color: { light: '#3b9bf5', dark: '#5aaeff' },
  accountSchema,
  secretKeys: ['password'],
  credentialsAdvice: 'In Bluesky, create an app password under Settings > Privacy and security > App passwords.',
  capabilities,
  getUserSelector: ({ identifier }) => identifier,
  setup: {
    urlOptionHelp: 'The server of a Bluesky account that bsky.social does not host',
    variableSuffixes: { password: 'APP_PASSWORD' },
    fieldLabels: { identifier: 'Handle', password: 'App password' },
    async promptAccount(prompter, url) {
      const handle = await prompter.promptText('Handle, such as news.bsky.social');
      const password = await prompter.promptSecret('App password');
      return { settings: { url, identifier: handle.replace(/^@/, '') }, secrets: { password } };
    },
  },
  load: () => import('./provider.ts'),
} satisfies ProviderDefinition<BlueskyAccount>;
