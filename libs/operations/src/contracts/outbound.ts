import * as z from 'zod';
import { defineContract } from './contract.ts';
import { booleanField, chatField, integerField, refField } from './fields.ts';

/** A bound on the text before parsing. Markup does not count towards Telegram's limits, so it cannot be checked exactly. */
const MAX_SOURCE_LENGTH = 65_536;
const PARSE_MODES = { html: 'HTML', markdown: 'Markdown', markdownv2: 'MarkdownV2' } as const;
const HTTP_URL_PATTERN = /^https?:\/\/\S+$/i;

export const FILE_ID_PATTERN = /^[\w-]+$/;

/** Removes the BOM, the carriage returns and the surrounding whitespace that a file or an editor may add. */
const textField = z
  .string()
  .max(MAX_SOURCE_LENGTH)
  .overwrite((text) => text.replaceAll('\r\n', '\n').trim());

const parseModeField = z
  .string()
  .toLowerCase()
  .pipe(z.enum(['html', 'markdown', 'markdownv2']))
  .transform((mode) => PARSE_MODES[mode])
  .optional()
  .describe('html, markdown or markdownv2. Default: plain text');

/** Rejects paths and `file:` URLs: a local Bot API server would send any file on its disk to the caller. */
const fileField = z
  .union([
    z
      .string()
      .refine(
        (text) => FILE_ID_PATTERN.test(text) || HTTP_URL_PATTERN.test(text),
        'give a Telegram file id, an http(s) URL or {name, base64}; paths are not read',
      ),
    z.strictObject({ name: z.string().min(1).max(255), base64: z.string().min(1) }),
  ])
  .describe('A Telegram file id, an http(s) URL that Telegram fetches, or {name, base64}');

const buttonSchema = z.union([
  z.strictObject({ text: z.string().min(1), url: z.url() }),
  z.strictObject({
    text: z.string().min(1),
    callback_data: z
      .string()
      .min(1)
      .refine((data) => Buffer.byteLength(data) <= 64, 'Telegram allows up to 64 bytes'),
  }),
]);

const silentField = booleanField.default(false).describe('Deliver without a notification sound');

const contentSchema = z.strictObject({
  text: textField.optional().describe('The text, or the caption of a file or album'),
  parse_mode: parseModeField,
  photo: fileField.optional(),
  document: fileField.optional(),
  album: z.array(fileField).min(2).max(10).optional().describe('2 to 10 files'),
  as_documents: booleanField.default(false).describe("Send an album's photos and videos as files, uncompressed"),
  buttons: z.array(z.array(buttonSchema)).optional().describe('Rows of {text, url} or {text, callback_data}'),
  silent: silentField,
});

const transferInput = z.strictObject({ ref: refField, to: chatField, silent: silentField });

const warningSchema = z.string().nullable().describe('Set if Telegram accepted the message but it could not be stored');

const sendResultSchema = z.object({
  ref: z.string().describe('The sent message; for an album, its first part'),
  message_ids: z.array(z.int()),
  link: z.string().nullable(),
  warning: warningSchema,
});

export type FileInput = z.output<typeof fileField>;
export type OutboundContent = z.output<typeof contentSchema>;
export type SendResult = z.output<typeof sendResultSchema>;

export const outboundContracts = {
  send: defineContract({
    summary: 'Send text, a photo, a document or an album to a Telegram chat',
    route: 'POST /send',
    input: contentSchema.extend({
      chat: chatField,
      topic_id: integerField.min(1).optional().describe('A forum topic'),
    }),
    output: sendResultSchema,
  }),
  reply: defineContract({
    summary: 'Reply to a Telegram message',
    route: 'POST /reply',
    input: contentSchema.extend({
      ref: refField,
      quote: textField.optional().describe('An exact substring of the message'),
    }),
    output: sendResultSchema,
  }),
  edit: defineContract({
    summary: "Replace a Telegram message's text or caption, keeping its buttons",
    route: 'POST /edit',
    input: z.strictObject({ ref: refField, text: textField, parse_mode: parseModeField }),
    output: z.object({ ref: z.string(), changed: z.boolean(), warning: warningSchema }),
  }),
  delete: defineContract({
    summary: 'Delete a Telegram message, and retract its mirrored copies',
    route: 'POST /delete',
    input: z.strictObject({
      ref: refField,
      album: booleanField.default(false).describe('Delete every part of its album'),
    }),
    output: z.object({ ref: z.string(), deleted: z.array(z.int()).describe('The ids of the deleted messages') }),
  }),
  react: defineContract({
    summary: "Set or clear the bot's reaction to a Telegram message",
    route: 'POST /react',
    input: z.strictObject({ ref: refField, emoji: z.string().optional().describe('Omit it to clear the reaction') }),
    output: z.object({ ref: z.string(), emoji: z.string().nullable() }),
  }),
  forward: defineContract({
    summary: 'Forward a Telegram message to another chat',
    route: 'POST /forward',
    input: transferInput,
    output: sendResultSchema,
  }),
  copy: defineContract({
    summary: 'Copy a Telegram message to another chat, without naming its origin',
    route: 'POST /copy',
    input: transferInput,
    output: sendResultSchema,
  }),
  pin: defineContract({
    summary: 'Pin or unpin a Telegram message',
    route: 'POST /pin',
    input: z.strictObject({
      ref: refField,
      unpin: booleanField.default(false).describe('Unpin the message instead'),
      silent: booleanField.default(false).describe('Send no notification'),
    }),
    output: z.object({ ref: z.string(), pinned: z.boolean() }),
  }),
  answer: defineContract({
    summary: 'Answer the callback query of a pressed button',
    route: 'POST /answer',
    input: z.strictObject({
      callback_id: z.string().trim().min(1).describe("The callback query's id"),
      text: textField.optional(),
      alert: booleanField.default(false).describe('Show the text in a dialog that must be dismissed'),
    }),
    output: z.object({ callback_id: z.string(), answered: z.boolean() }),
  }),
};
