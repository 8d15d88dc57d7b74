import * as z from 'zod';
import { defineContract } from './contract.ts';
import { booleanField, chatField, emptyInput, stringOrNumberField } from './fields.ts';

const removalCountsSchema = z.object({
  messages: z.int(),
  updates: z.int().describe('Rows of the audit log'),
  files: z.int(),
});

const forgetResultSchema = removalCountsSchema.extend({
  erased: z.boolean().describe('False for an estimate, which changes nothing and does not count files'),
  id: z.number().describe('The id of the chat or the sender'),
  public_copies: z.int().describe("Publications that stay on the networks. A chat's can no longer be retracted"),
});

export const storageStatusSchema = z.object({
  database_mb: z.number(),
  media_mb: z.number().describe('The downloaded files in the media directory'),
  unrouted_mb: z.number().describe('What the chats that no route names count against their quota'),
  unrouted_quota_mb: z.number(),
  dropped_updates: z.int().describe('Their updates that were not stored, because the quota was spent'),
  dropping: z.boolean().describe('Whether one was dropped in the last day'),
});

export type RemovalCounts = z.output<typeof removalCountsSchema>;
export type ForgetResult = z.output<typeof forgetResultSchema>;
export type StorageStatus = z.output<typeof storageStatusSchema>;

export const retentionContracts = {
  prune: defineContract({
    summary: 'Remove the messages, audit rows and files that are older than `retention` allows',
    route: 'POST /prune',
    input: emptyInput,
    output: removalCountsSchema,
  }),
  forget: defineContract({
    summary: 'Erase a chat or a sender from the database and the media directory. Without `yes`, only count it',
    route: 'POST /forget',
    input: z.strictObject({
      chat: chatField.optional(),
      sender: stringOrNumberField.optional().describe('A user id or @username'),
      yes: booleanField.default(false).describe('Erase the data'),
    }),
    output: forgetResultSchema,
  }),
};
