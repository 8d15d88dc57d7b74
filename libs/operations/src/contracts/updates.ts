import * as z from 'zod';
import { defineContract } from './contract.ts';
import { booleanField, chatField, integerField, isoTimeSchema, paginationFields, unixTimeSchema } from './fields.ts';

const updateRowSchema = z.object({
  id: z.int().describe('The row id in the audit log or, for a parked update, in the inbox'),
  update_id: z.number().nullable(),
  kind: z.string(),
  chat_id: z.number().nullable(),
  message_id: z.number().nullable(),
  date: unixTimeSchema.nullable(),
  edit_date: unixTimeSchema.nullable(),
  text: z.string().nullable(),
  source: z.string(),
  received_at: isoTimeSchema,
  error: z.string().nullable().describe('Why the update is parked'),
  update: z.unknown(),
  cursor: z.int(),
});

const importResultSchema = z.object({
  chats: z.int(),
  messages: z.int(),
  stored: z.int(),
  repeated: z.int().describe('Messages that were already stored, by the bot or from an export at least as new'),
  unsupported: z.int().describe('Messages that Telegram Desktop could not export'),
  files: z.int(),
  missing_files: z.int(),
  inferred_albums: z.int(),
});

export type UpdateRow = z.output<typeof updateRowSchema>;
export type ImportResult = z.output<typeof importResultSchema>;

export const updateContracts = {
  'updates.list': defineContract({
    summary: 'List the audit log of updates, newest first',
    route: 'GET /updates',
    input: z
      .strictObject({
        chat: chatField.optional(),
        kind: z.string().toLowerCase().optional().describe('Such as channel_post or message_reaction'),
        parked: booleanField.default(false).describe('List the updates that could not be projected instead'),
        ...paginationFields,
      })
      .refine(({ kind, parked }) => !(kind && parked), 'Parked updates cannot be listed by kind'),
    output: z.array(updateRowSchema),
  }),
  'updates.retry': defineContract({
    summary: 'Retry parked updates',
    route: 'POST /updates/retry',
    input: z.strictObject({ id: integerField.optional().describe('The id of one parked update. Default: all') }),
    output: z.array(z.object({ id: z.int(), status: z.enum(['projected', 'parked']), error: z.string().nullable() })),
  }),
  ingest: defineContract({
    summary: 'Project updates from any source; they are committed before the response',
    route: 'POST /updates',
    input: z.strictObject({
      updates: z.unknown().describe('One update or bare message, a list of them, or a getUpdates response'),
      mirror: booleanField.default(false).describe('Also publish the messages that a route matches'),
    }),
    output: z.object({
      stored: z.int(),
      repeated: z.int(),
      parked: z.int(),
      dropped: z.int().describe('Updates of unrouted chats that `telegram.record` or their quota excluded'),
    }),
  }),
  import: defineContract({
    summary: 'Import a Telegram Desktop JSON export; nothing is published',
    route: 'POST /import',
    input: z.strictObject({
      path: z.string().min(1).describe("result.json or its directory, on the database's host"),
      timezone: z
        .string()
        .trim()
        .optional()
        .describe('The time zone of the computer that made an older export, such as Europe/Berlin'),
    }),
    output: importResultSchema,
  }),
};
