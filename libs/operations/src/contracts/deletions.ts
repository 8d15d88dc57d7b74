import { DELETION_DOUBTS, PROBE_FAILURES, PROBE_PROBLEMS } from '@tgmirror/store';
import * as z from 'zod';
import { defineContract } from './contract.ts';
import { chatField, emptyInput, isoTimeSchema, refField } from './fields.ts';
import { publicationRowSchema } from './publications.ts';

const possibleDeletionSchema = z.object({
  ref: z.string(),
  chat_id: z.number(),
  text: z.string(),
  cause: z.enum(DELETION_DOUBTS).describe('Why the post was not retracted automatically'),
  reason: z.string(),
  detected_at: isoTimeSchema,
  publications: z.array(publicationRowSchema).describe('What a confirmation retracts'),
});

export type PossibleDeletionRow = z.output<typeof possibleDeletionSchema>;

export const deletionStatusSchema = z.object({
  possible: z.int().describe('The number of possible deletions that await a decision'),
  problems: z
    .array(
      z.object({
        chat_id: z.number().nullable().describe('Null if it applies to every chat'),
        code: z.enum([...PROBE_PROBLEMS, ...PROBE_FAILURES, 'no-token']),
        message: z.string(),
      }),
    )
    .describe('Where deletions are not detected'),
});

const deletionSelector = z
  .strictObject({
    ref: refField.optional(),
    chat: chatField.optional().describe('Every possible deletion in this chat'),
  })
  .refine(({ ref, chat }) => (ref === undefined) !== (chat === undefined), 'give one of ref and chat');

const decisionSchema = z.object({
  posts: z.int().describe('The number of possible deletions that were decided'),
  publications: z.array(publicationRowSchema),
});

export const deletionContracts = {
  'deletions.list': defineContract({
    summary: 'List the posts that may have been deleted in Telegram and await a decision, oldest first',
    route: 'GET /deletions',
    input: emptyInput,
    output: z.array(possibleDeletionSchema),
  }),
  'deletions.confirm': defineContract({
    summary: 'Confirm a possible deletion, which permanently deletes its copies',
    route: 'POST /deletions/confirm',
    input: deletionSelector,
    output: decisionSchema,
  }),
  'deletions.dismiss': defineContract({
    summary: 'Dismiss a possible deletion: keep its copies, and publish those that were held',
    route: 'POST /deletions/dismiss',
    input: deletionSelector,
    output: decisionSchema,
  }),
  'deletions.check': defineContract({
    summary: 'Probe the posts that are due for a deletion check, as a running tgmirror does continuously',
    route: 'POST /deletions/check',
    input: emptyInput,
    output: z.object({ probed: z.int() }),
  }),
};
