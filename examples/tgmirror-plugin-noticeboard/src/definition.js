import * as z from 'zod';
import { capabilities } from './capabilities.js';

const accountSchema = z.strictObject({
  provider: z.literal('noticeboard'),
  url: z.url({ protocol: /^https?$/ }).describe("The server's URL"),
  token: z.string().min(1),
});

/** @typedef {z.output<typeof accountSchema>} Account */

/** @type {import('tgmirror/provider').ProviderDefinition<Account>} */
export const definition = {
  name: 'noticeboard',
  label: 'Noticeboard',
  color: { light: '#9a5b13', dark: '#e0a458' },
  accountSchema,
  secretKeys: ['token'],
  credentialsAdvice: 'Create a token under Settings > API.',
  capabilities,
  setup: {
    urlOptionHelp: 'The Noticeboard server',
    promptAccount: async (prompter, url) => ({
      settings: { url: url ?? (await prompter.promptText('Server URL')) },
      secrets: { token: await prompter.promptSecret('Token') },
    }),
  },
  // Every command loads the definition, so the implementation is imported on first use.
  load: () => import('./provider.js'),
};
