import { secret } from '@tgmirror/config';
import * as z from 'zod';
import { parseWebhookUrl } from './webhook-url.ts';

export const accountSchema = z.strictObject({
  provider: z.literal('discord'),
  webhook_url: secret
    .refine(
      (url) => url === '' || parseWebhookUrl(url) !== undefined,
      'use the whole URL from "Copy Webhook URL": https://discord.com/api/webhooks/ID/TOKEN',
    )
    .describe("The webhook's URL. Append ?thread_id=ID to publish in a thread or a forum post"),
});

export type DiscordAccount = z.output<typeof accountSchema>;
