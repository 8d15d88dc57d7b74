import { baseUrl, secret } from '@tgmirror/config';
import * as z from 'zod';

export const accountSchema = z.strictObject({
  provider: z.literal('bluesky'),
  url: baseUrl.default('https://bsky.social'),
  identifier: z
    .string()
    .overwrite((handle) => handle.trim().replace(/^@/, ''))
    .min(1)
    .describe('The handle, such as news.example.com'),
  password: secret.describe('An app password'),
  video_url: baseUrl
    .optional()
    .describe("The video service. Default: Bluesky's own for accounts that Bluesky hosts, otherwise none"),
  max_image_bytes: z.int().min(100_000).default(2_000_000).describe('1000000 for an older self-hosted server'),
});

export type BlueskyAccount = z.output<typeof accountSchema>;
