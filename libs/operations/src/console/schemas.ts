import { POST_KINDS } from '@tgmirror/config';
import { STATUSES } from '@tgmirror/publication';
import * as z from 'zod';
import { accountRowSchema } from '../contracts/accounts.ts';
import { isoTimeSchema } from '../contracts/fields.ts';
import { publicationRowSchema } from '../contracts/publications.ts';

export const TEXT_STYLES = [
  'bold',
  'italic',
  'underline',
  'strikethrough',
  'code',
  'pre',
  'spoiler',
  'quoted',
] as const;

const textRunSchema = z.object({
  text: z.string(),
  url: z.string().optional(),
  styles: z.array(z.enum(TEXT_STYLES)).optional(),
});

/** A command that the console offers as a button. */
const remedySchema = z.enum([
  'retry',
  'retry-media',
  'send',
  'release',
  'resolve',
  'replace',
  'drop',
  'abandon',
  'dismiss',
]);

const publicationViewSchema = publicationRowSchema
  .pick({ account: true, status: true, reason: true, urls: true, retry_at: true })
  .extend({
    label: z.string(),
    needs_attention: z.boolean(),
    retractable: z.boolean(),
    remedies: z.array(remedySchema),
  });

const postViewSchema = z.object({
  ref: z.string(),
  chat: z.string().describe("The chat's title"),
  chat_id: z.number(),
  posted_at: isoTimeSchema,
  url: z.string().nullable().describe('The original in Telegram'),
  excerpt: z.array(textRunSchema),
  is_erased: z.boolean(),
  media: z.array(z.string()).describe('The display name of each attachment, such as "voice note"'),
  thumbnail: z.string().nullable(),
  copies: z.array(publicationViewSchema),
  other_copy_count: z.int().describe('The number of publications that `copies` omits'),
  retractable: z.boolean(),
  possible_deletion: z.object({ reason: z.string(), chat_count: z.int() }).nullable(),
});

export const postListSchema = z.object({
  posts: z.array(postViewSchema),
  next_cursor: z.int().nullable().describe('The value of `before` for the next page'),
  note: z.string().optional().describe('Why the link in the query matches no post'),
});

const partViewSchema = z.object({
  runs: z.array(textRunSchema),
  content_warning: z.string().nullable(),
  media: z.array(z.object({ kind: z.string(), alt: z.string().nullable(), thumbnail: z.string().nullable() })),
  card_url: z.string().nullable(),
});

const timelineEntrySchema = z.object({
  at: isoTimeSchema,
  text: z.string(),
  is_failure: z.boolean(),
  count: z.int(),
  detail: z.string().nullable().describe("The network's own message"),
});

const copyDetailSchema = publicationViewSchema.extend({
  color: z.string(),
  handle: z.string().nullable(),
  parts: z.array(z.object({ url: z.string(), content: partViewSchema.nullable().describe('Null if it is unknown') })),
  timeline: z.array(timelineEntrySchema),
  cost_usd: z.number().nullable().describe('Null if the network does not charge, or the cost was not recorded'),
});

export const postDetailSchema = z.object({
  post: postViewSchema,
  text: z.array(textRunSchema),
  copies: z.array(copyDetailSchema),
});

const accountViewSchema = accountRowSchema.extend({
  label: z.string(),
  color: z.string(),
  health: z.enum([...accountRowSchema.shape.state.options, 'behind', 'stopped']),
  can_log_in: z.boolean().describe('Whether it uses `accounts.login`'),
});

export const accountListSchema = z.object({
  now: isoTimeSchema.describe("The server's time, for durations. The browser's clock may differ"),
  accounts: z.array(accountViewSchema).describe('Those with a problem come first'),
  account_count: z.int().describe('Including those that `accounts` omits'),
});

const noticeSchema = z.object({
  title: z.string(),
  text: z.string(),
  remedy: z.enum(['resume-intake', 'retry-updates', 'reload']).optional(),
});

export const overviewSchema = accountListSchema.extend({
  notices: z.array(noticeSchema).describe('The problems that affect more than one post or account'),
  attention: z.object({
    accounts: z.array(accountViewSchema),
    posts: z.array(postViewSchema),
    count: z.int().describe('Including the accounts and posts that are omitted'),
  }),
});

export const seriesSchema = z.object({
  provider: z.string(),
  label: z.string(),
  color: z.string(),
  counts: z.array(z.int()).describe('For each day, the number of copies that were first published on it'),
});

const styleFieldSchema = z.object({
  key: z.string(),
  property: z.string().nullable().describe('Set if the field is one property of the object at `key`'),
  description: z.string().nullable(),
  type: z.enum(['string', 'number', 'boolean', 'list']),
  options: z.array(z.string()).nullable(),
});

export const choicesSchema = z.object({
  chats: z.array(z.object({ id: z.number(), title: z.string(), username: z.string().nullable() })),
  accounts: z.array(z.object({ account: z.string(), label: z.string() })),
  statuses: z.array(z.enum(STATUSES)),
  post_kinds: z.array(z.enum(POST_KINDS)),
  style_fields: z.array(styleFieldSchema),
});

const renderingSchema = z.object({
  parts: z.array(partViewSchema),
  reason: z.string().nullable().describe('Why nothing would be published'),
  cost_usd: z.number(),
});

const networkComparisonSchema = z.object({
  account: z.string(),
  label: z.string(),
  color: z.string(),
  cost_usd: z.object({ before: z.number(), after: z.number() }).nullable().describe('Null if it does not charge'),
  has_transforms: z.boolean().describe('Whether the route has transforms, which the comparison does not run'),
  posts: z.array(
    z.object({
      ref: z.string(),
      posted_at: isoTimeSchema,
      is_changed: z.boolean(),
      before: renderingSchema,
      after: renderingSchema,
    }),
  ),
});

export const routeComparisonSchema = z.object({ networks: z.array(networkComparisonSchema) });

export type TextRunView = z.output<typeof textRunSchema>;
export type Remedy = z.output<typeof remedySchema>;
export type PublicationView = z.output<typeof publicationViewSchema>;
export type PostView = z.output<typeof postViewSchema>;
export type PostList = z.output<typeof postListSchema>;
export type PartView = z.output<typeof partViewSchema>;
export type TimelineEntry = z.output<typeof timelineEntrySchema>;
export type CopyDetail = z.output<typeof copyDetailSchema>;
export type PostDetail = z.output<typeof postDetailSchema>;
export type AccountView = z.output<typeof accountViewSchema>;
export type AccountList = z.output<typeof accountListSchema>;
export type Notice = z.output<typeof noticeSchema>;
export type Overview = z.output<typeof overviewSchema>;
export type Series = z.output<typeof seriesSchema>;
export type StyleField = z.output<typeof styleFieldSchema>;
export type Choices = z.output<typeof choicesSchema>;
export type Rendering = z.output<typeof renderingSchema>;
export type NetworkComparison = z.output<typeof networkComparisonSchema>;
export type RouteComparison = z.output<typeof routeComparisonSchema>;
