import { STATUSES } from '@tgmirror/publication';
import * as z from 'zod';
import { defineContract } from './contract.ts';
import {
  accountField,
  booleanField,
  chatField,
  createLimitField,
  integerField,
  isoTimeSchema,
  refField,
} from './fields.ts';

export const mediaOmissionSchema = z.object({ what: z.string(), reason: z.string() });

export const publicationResultSchema = z.object({
  ref: z.string(),
  account: z.string(),
  provider: z.string(),
  status: z.enum(STATUSES),
  reason: z.string().nullable(),
  urls: z.array(z.string()),
});

export const publicationRowSchema = publicationResultSchema.extend({
  id: z.int().nullable().describe('The value for `before`. Null in a row that explains a missing publication'),
  cause: z.string().nullable().describe('The code of the reason: unknown, max-age, hashtag, budget, …'),
  revision: z.int(),
  changed_at: isoTimeSchema.nullable(),
  retry_at: isoTimeSchema.nullable().describe('The earliest time of the next attempt for a waiting post'),
  media_omissions: z.array(mediaOmissionSchema),
});

/** One post on one account. */
export type PublicationRow = z.output<typeof publicationRowSchema>;

const publicationRowsSchema = z.array(publicationRowSchema);
const accountFilterField = accountField.optional().describe('Only this account');
const publicationSelector = z.strictObject({ ref: refField, account: accountFilterField });

export const publicationContracts = {
  'publications.list': defineContract({
    summary: 'List publications, newest first: one row for each post and account',
    route: 'GET /publications',
    input: z.strictObject({
      status: z.string().toLowerCase().pipe(z.enum(STATUSES)).optional().describe(STATUSES.join(', ')),
      account: accountField.optional(),
      chat: chatField.optional(),
      limit: createLimitField(10_000, 100),
      before: integerField.optional().describe('The `id` of the last row of the previous page'),
    }),
    output: z.array(publicationRowSchema.extend({ text: z.string() })),
  }),
  'publications.show': defineContract({
    summary: "Show a post's URLs on each account, or the reason why it is not published there",
    route: 'GET /publications/show',
    input: z.strictObject({ ref: refField }),
    output: publicationRowsSchema,
  }),
  'publications.retry': defineContract({
    summary: 'Retry a failed post, or the media that was omitted from a published one',
    route: 'POST /publications/retry',
    input: publicationSelector,
    output: publicationRowsSchema,
  }),
  'publications.resolve': defineContract({
    summary: 'Resolve a held post: link it to its URL, resend it, or drop it',
    route: 'POST /publications/resolve',
    input: publicationSelector
      .extend({
        url: z
          .union([z.string(), z.array(z.string()).min(1)])
          .optional()
          .describe(
            'The URL at which the post exists; for a thread, the URL of each part in order, from the first or from the one in doubt',
          ),
        yes: booleanField.default(false).describe('Link the URL even if its text is not that of the post'),
        resend: booleanField.default(false).describe('The post does not exist on the network: send it again'),
        drop: booleanField.default(false).describe('Do not publish the post'),
      })
      .refine(
        ({ url, resend, drop }) => [url, resend, drop].filter(Boolean).length === 1,
        'give one of url, resend and drop',
      ),
    output: publicationRowsSchema,
  }),
  'publications.replace': defineContract({
    summary: 'Delete an outdated copy and publish the current version',
    route: 'POST /publications/replace',
    input: publicationSelector,
    output: publicationRowsSchema,
  }),
  'publications.dismiss': defineContract({
    summary: "Accept a copy that is outdated or lacks media, so that it leaves the console's Needs you list",
    route: 'POST /publications/dismiss',
    input: publicationSelector,
    output: publicationRowsSchema,
  }),
  'publications.retract': defineContract({
    summary: 'Permanently delete every copy of a post',
    route: 'POST /publications/retract',
    input: publicationSelector,
    output: publicationRowsSchema,
  }),
  'publications.release': defineContract({
    summary: 'Publish, in order, every post that was held for waiting too long; or drop them all',
    route: 'POST /publications/release',
    input: z.strictObject({
      account: accountFilterField,
      drop: booleanField.default(false).describe('Skip them permanently instead'),
    }),
    output: z.object({ released: z.int(), dropped: z.int() }),
  }),
};
