import { filterRuleFields, replaceRuleSchema, replaceRules, ruleConditionSchema } from '@tgmirror/config';
import * as z from 'zod';
import { defineContract } from './contract.ts';
import { accountField, refField } from './fields.ts';
import { mediaOmissionSchema } from './publications.ts';

const previewPartSchema = z.object({
  text: z.string(),
  content_warning: z.string().nullable(),
  links: z.array(z.object({ text: z.string(), url: z.string() })),
  media: z.array(z.object({ kind: z.string(), file: z.string(), alt: z.string().nullable() })),
  card_url: z.string().nullable(),
});

const firedRuleSchema = z.object({
  key: z.enum(['include', 'exclude', 'replace']),
  rule: z.union([replaceRuleSchema, ruleConditionSchema]),
  matches: z.array(z.string()).describe('The texts that a replace rule replaced'),
});

const previewSchema = z.object({
  ref: z.string(),
  account: z.string(),
  provider: z.string(),
  routed: z.boolean().describe('False if no route leads to the account; the preview then assumes a default route'),
  reason: z.string().nullable().describe('Why nothing would be published'),
  rules: z.array(firedRuleSchema).describe('The rules that matched the post'),
  parts: z.array(previewPartSchema),
  media_omissions: z.array(mediaOmissionSchema),
  cost_usd: z.number(),
});

export type PreviewPart = z.output<typeof previewPartSchema>;
/** One post as it would be published to one account. */
export type Preview = z.output<typeof previewSchema>;

export const previewContract = defineContract({
  summary: 'Show what would be published to each account, and its cost, without changing anything',
  route: 'POST /preview',
  input: z
    .strictObject({
      ref: refField.optional(),
      updates: z.array(z.unknown()).max(1000).optional().describe('Updates or messages, instead of a stored message'),
      account: accountField.optional(),
      rules: z
        .strictObject({ ...filterRuleFields, replace: replaceRules.optional() })
        .optional()
        .describe("Candidate rules that override the route's keys. The post is then previewed as a new one"),
    })
    .refine(({ ref, updates }) => !ref !== !updates, 'give either ref or updates'),
  output: z.array(previewSchema),
});
