import type { ProviderDefinition } from '@tgmirror/provider-sdk';
import { accountSchema, type DiscordAccount } from './account-schema.ts';
import { capabilities } from './capabilities.ts';

export const discordDefinition = {
  name: 'discord',
  label: 'Discord',
  color: { light: '#b8328f', dark: '#e06cbb' },
  accountSchema,
  secretKeys: ['webhook_url'],
  credentialsAdvice:
    'In Discord, open Edit Channel > Integrations > Webhooks, create a webhook, and select "Copy Webhook URL".',
  capabilities,
  setup: {
    fieldLabels: { webhook_url: 'Webhook URL' },
    promptAccount: async (prompter) => ({
      settings: {},
      secrets: { webhook_url: await prompter.promptSecret('Webhook URL') },
    }),
  },
  load: () => import('./provider.ts'),
  loadMarkupParser: async () => (await import('./markdown/parse.ts')).parseMarkdown,
} satisfies ProviderDefinition<DiscordAccount>;
