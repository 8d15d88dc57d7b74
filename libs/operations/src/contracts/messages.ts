import type { Message } from '@tgmirror/telegram';
import * as z from 'zod';
import { defineContract } from './contract.ts';
import {
  chatField,
  createLimitField,
  isoTimeSchema,
  paginationFields,
  refField,
  sinceField,
  stringOrNumberField,
  unixTimeSchema,
  untilField,
} from './fields.ts';
import { publicationRowSchema } from './publications.ts';

// biome-ignore format: one list
const MEDIA_FILTERS = ['any', 'photo', 'video', 'animation', 'video_note', 'sticker', 'voice', 'audio', 'document'] as const;

const chatRowSchema = z.object({
  chat_id: z.number(),
  type: z.string(),
  title: z.string().nullable(),
  username: z.string().nullable(),
  message_count: z.int(),
  last_message_date: unixTimeSchema.nullable(),
  migrated_to_chat_id: z.number().nullable(),
  cursor: z.int(),
});

const messageRowSchema = z.object({
  ref: z.string(),
  chat_id: z.number(),
  message_id: z.number(),
  date: unixTimeSchema,
  edit_date: unixTimeSchema.nullable(),
  text: z.string().nullable().describe('The text or caption, or the plain text of a poll, checklist or rich message'),
  chat_title: z.string().nullable(),
  sender_id: z.number().nullable(),
  sender_name: z.string().nullable(),
  media_kind: z.string().nullable(),
  media_group_id: z.string().nullable(),
  album_inferred: z.boolean().describe('Whether the album was inferred from an export'),
  hashtags: z.array(z.string()),
  imported: z.boolean(),
  scope: z.string().nullable().describe('Set for a business, guest or ephemeral message'),
  deleted_at: isoTimeSchema.nullable(),
  cursor: z.int(),
});

const versionRowSchema = z.object({
  update_id: z.number().nullable(),
  kind: z.string(),
  date: unixTimeSchema,
  edit_date: unixTimeSchema.nullable(),
  text: z.string().nullable(),
  source: z.string(),
  received_at: isoTimeSchema,
});

const reactionRowSchema = z.object({
  type: z.string(),
  emoji: z.string().nullable(),
  custom_emoji_id: z.string().nullable(),
  count: z.int(),
  actor_id: z.number().nullable().describe('Null for the anonymous totals of a channel or an export'),
});

const mediaRowSchema = z.object({
  kind: z.string(),
  file_unique_id: z.string(),
  mime_type: z.string().nullable(),
  file_name: z.string().nullable(),
  size: z.number().nullable(),
  width: z.number().nullable(),
  height: z.number().nullable(),
  duration_seconds: z.number().nullable(),
  stored: z.boolean(),
  local_path: z.string().nullable().describe('Null if the file is in the database, or is not stored'),
  omission: z.string().nullable().describe('Why the file is not stored'),
});

const messageDetailSchema = messageRowSchema.extend({
  link: z.string().nullable(),
  version: z.string(),
  versions: z.array(versionRowSchema).describe('Every version that the bot received, oldest first'),
  reactions: z.array(reactionRowSchema),
  media: z.array(mediaRowSchema),
  message: z.custom<Message>().meta({ type: 'object', description: 'The newest version, as a Bot API Message' }),
});

export type ChatRow = z.output<typeof chatRowSchema>;
export type MessageRow = z.output<typeof messageRowSchema>;
export type VersionRow = z.output<typeof versionRowSchema>;
export type ReactionRow = z.output<typeof reactionRowSchema>;
export type MediaRow = z.output<typeof mediaRowSchema>;
export type MessageDetail = z.output<typeof messageDetailSchema>;

const messageFilterSchema = z.strictObject({
  chat: chatField.optional(),
  sender: stringOrNumberField
    .optional()
    .describe('The id or @username of a user, or of a chat that posts in its own name'),
  since: sinceField.optional(),
  until: untilField.optional(),
  hashtag: z.string().trim().min(1).max(300).optional().describe('Case-insensitive, with or without #'),
  media: z
    .string()
    .toLowerCase()
    .pipe(z.enum(MEDIA_FILTERS))
    .optional()
    .describe(`One of ${MEDIA_FILTERS.join(', ')}`),
  ...paginationFields,
});

export const messageContracts = {
  'chats.list': defineContract({
    summary: 'List the known chats, most recently active first',
    route: 'GET /chats',
    input: z.strictObject({ ...paginationFields, limit: createLimitField(100_000, 1000) }),
    output: z.array(chatRowSchema),
  }),
  'messages.list': defineContract({
    summary: 'List messages, newest first',
    route: 'GET /messages',
    input: messageFilterSchema,
    output: z.array(messageRowSchema),
  }),
  'messages.search': defineContract({
    summary: 'Find the messages that contain every word of the query, newest first',
    route: 'GET /messages/search',
    input: messageFilterSchema.extend({
      query: z.string().max(500).describe('Plain text: no character has a special meaning'),
    }),
    output: z.array(messageRowSchema),
  }),
  'messages.show': defineContract({
    summary: 'Show one message with its versions, reactions, media and publications',
    route: 'GET /messages/show',
    input: z.strictObject({ ref: refField }),
    output: messageDetailSchema.extend({ publications: z.array(publicationRowSchema) }),
  }),
};
