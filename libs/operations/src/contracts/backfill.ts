import * as z from 'zod';
import { defineContract } from './contract.ts';
import { accountField, booleanField, chatField, integerField, sinceField, untilField } from './fields.ts';

const durationField = z.int().describe('Until the last post, given the pacing and half of the daily budget');

const backfillResultSchema = z.object({
  queued: z.boolean().describe('False for an estimate, which changes nothing'),
  approximate: z
    .boolean()
    .describe(
      'Whether figures are extrapolated from a sample, as for over 1,000 posts. Counts of queued posts are exact',
    ),
  posts: z.int(),
  cost_usd: z.number(),
  duration_seconds: durationField,
  accounts: z.array(
    z.object({
      account: z.string(),
      posts: z.int(),
      cost_usd: z.number(),
      daily_budget: z.number().nullable(),
      duration_seconds: durationField,
    }),
  ),
});

export type BackfillResult = z.output<typeof backfillResultSchema>;

export const backfillContract = defineContract({
  summary: 'Publish stored history, paced, oldest first and behind live posts. Without `yes`, only count it',
  route: 'POST /backfill',
  input: z.strictObject({
    chat: chatField,
    account: accountField.optional(),
    since: sinceField.optional(),
    until: untilField.optional(),
    from_id: integerField.optional().describe('The first message id'),
    to_id: integerField.optional().describe('The last message id'),
    limit: integerField.min(1).optional().describe('The maximum number of posts, from the oldest unpublished one'),
    yes: booleanField.default(false).describe('Queue the posts'),
  }),
  output: backfillResultSchema,
});
