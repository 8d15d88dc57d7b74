import { STATUSES } from '@tgmirror/publication';
import * as z from 'zod';
import { defineContract } from './contract.ts';
import { accountField, booleanField, emptyInput, isoTimeSchema } from './fields.ts';

export const accountRowSchema = z.object({
  account: z.string(),
  provider: z.string(),
  handle: z.string().nullable().describe('Null until the first login'),
  state: z.enum(['active', 'paused', 'rate_limited', 'outage', 'over_budget']),
  reason: z.string().nullable(),
  notice: z.string().nullable().describe('A configuration change that is required before a deadline'),
  paused_by: z.enum(['operator', 'network']).nullable(),
  retry_at: isoTimeSchema.nullable(),
  publications: z.record(z.enum(STATUSES), z.int()).describe('The number of publications in each status'),
  oldest_waiting_at: isoTimeSchema.nullable().describe('When the longest-waiting live post became due'),
  last_post_at: isoTimeSchema.nullable(),
  spent_today: z
    .number()
    .nullable()
    .describe("In US dollars, with yesterday's overdraft; null for a network that does not charge"),
  daily_budget: z.number().nullable(),
  rate_limit_waits: z.int().describe('The total since the database was created'),
  lost_leases: z.int().describe('The total since the database was created'),
});

export type AccountRow = z.output<typeof accountRowSchema>;

const loginResultSchema = z.discriminatedUnion('status', [
  z.object({
    account: z.string(),
    status: z.literal('pending'),
    authorization_url: z.string(),
    redirect_uri: z.string(),
  }),
  z.object({ account: z.string(), status: z.literal('logged_in'), handle: z.string() }),
]);

export type LoginResult = z.output<typeof loginResultSchema>;

export const accountContracts = {
  'accounts.list': defineContract({
    summary: "Show each account's state, backlog and last post",
    route: 'GET /accounts',
    input: emptyInput,
    output: z.array(accountRowSchema),
  }),
  'accounts.login': defineContract({
    summary: 'Log an account in by OAuth 2.0: start without redirected_url, then complete with it',
    route: 'POST /accounts/login',
    input: z.strictObject({
      account: accountField,
      redirected_url: z
        .string()
        .max(4096)
        .optional()
        .describe('The URL that the consent page redirected the browser to'),
      replace: booleanField
        .default(false)
        .describe('Accept a different user than the one that the account has posted as'),
    }),
    output: loginResultSchema,
  }),
  'accounts.token': defineContract({
    summary: "Print an account's current OAuth 2.0 access token, for a stateless run",
    route: 'POST /accounts/token',
    input: z.strictObject({ account: accountField }),
    output: z.object({ account: z.string(), access_token: z.string(), expires_at: isoTimeSchema }),
  }),
  'accounts.pause': defineContract({
    summary: 'Stop publishing to an account; its posts wait',
    route: 'POST /accounts/pause',
    input: z.strictObject({
      account: accountField,
      reason: z.string().max(500).default('The operator paused it.').describe("Shown with the account's state"),
    }),
    output: accountRowSchema,
  }),
  'accounts.resume': defineContract({
    summary: 'Resume publishing to an account, and publish or skip its waiting posts',
    route: 'POST /accounts/resume',
    input: z.strictObject({
      account: accountField,
      skip: booleanField
        .default(false)
        .describe('Permanently skip the waiting new posts. Edits and retractions are still applied'),
    }),
    output: accountRowSchema,
  }),
};
