import { baseUrl, secret } from '@tgmirror/config';
import * as z from 'zod';

export const accountSchema = z.strictObject({
  provider: z.literal('mastodon'),
  url: baseUrl.describe("The server's URL, such as https://mastodon.social"),
  access_token: secret,
});

export type MastodonAccount = z.output<typeof accountSchema>;
