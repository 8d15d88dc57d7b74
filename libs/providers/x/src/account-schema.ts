import { baseUrl, secret } from '@tgmirror/config';
import * as z from 'zod';

export const DEFAULT_API_URL = 'https://api.x.com';
export const DEFAULT_REDIRECT_URI = 'http://127.0.0.1:8788/callback';
/** The last day on which X accepts OAuth 1.0a. */
export const OAUTH1_END_DATE = '2027-03-31';
/** X's prices, in US dollars. */
export const DEFAULT_PRICES = { post: 0.015, post_with_url: 0.2, alt_text: 0.005 };
/** In US dollars. */
export const DEFAULT_DAILY_BUDGET = 5;

export const OAUTH1_KEYS = ['api_key', 'api_secret', 'access_token', 'access_secret'] as const;

export type OAuth1Keys = Record<(typeof OAUTH1_KEYS)[number], string>;

const dollars = z.number().nonnegative();

export const accountSchema = z
  .strictObject({
    provider: z.literal('x'),
    url: baseUrl.default(DEFAULT_API_URL),
    client_id: secret.optional().describe("The app's OAuth 2.0 Client ID"),
    client_secret: secret.optional().describe('Only for a confidential client'),
    redirect_uri: z.url().default(DEFAULT_REDIRECT_URI).describe("Exactly one of the app's callback URLs"),
    authorize_url: baseUrl.optional().describe("The consent page. Default: X's own, or /i/oauth2/authorize on url"),
    extra_scopes: z.array(z.string()).default([]).describe('More scopes to request at login, such as like.write'),
    oauth2_access_token: secret.optional().describe('For stateless runs: an access token that is never refreshed'),
    api_key: secret.optional().describe(`OAuth 1.0a, which ends on ${OAUTH1_END_DATE}`),
    api_secret: secret.optional(),
    access_token: secret.optional(),
    access_secret: secret.optional(),
    max_length: z.int().min(280).max(25_000).default(280).describe('Up to 25000 with X Premium'),
    daily_budget: dollars.default(DEFAULT_DAILY_BUDGET).describe('US dollars per UTC day; above it, posts wait'),
    prices: z
      .strictObject({
        post: dollars.default(DEFAULT_PRICES.post),
        post_with_url: dollars.default(DEFAULT_PRICES.post_with_url),
        alt_text: dollars.default(DEFAULT_PRICES.alt_text),
      })
      .prefault({}),
  })
  .superRefine((account, context) => {
    const missingKeys = OAUTH1_KEYS.filter((key) => !account[key]);
    if (missingKeys.length < OAUTH1_KEYS.length) {
      const message = 'is missing; OAuth 1.0a takes all four of its keys, and OAuth 2.0 only client_id';
      for (const key of missingKeys) context.addIssue({ code: 'custom', path: [key], message });
    } else if (!account.client_id && !account.oauth2_access_token) {
      context.addIssue({
        code: 'custom',
        path: ['client_id'],
        message: 'is missing; copy it from console.x.com',
      });
    }
  });

export type XAccount = z.output<typeof accountSchema>;

export function getOAuth1Keys(account: Partial<OAuth1Keys>): OAuth1Keys | undefined {
  const { api_key, api_secret, access_token, access_secret } = account;
  if (!api_key || !api_secret || !access_token || !access_secret) return undefined;
  return { api_key, api_secret, access_token, access_secret };
}
