import { getErrorMessage } from '@tgmirror/base';
import * as z from 'zod';
import { compileTextPattern, isPatternSyntax } from './text-pattern.ts';

/** The values of a `kind` condition. They are the Bot API's field names; `text` is a message with none of the others. */
export const POST_KINDS = [
  'text',
  'photo',
  'video',
  'animation',
  'video_note',
  'voice',
  'audio',
  'document',
  'sticker',
  'poll',
  'checklist',
  'location',
  'contact',
  'dice',
  'story',
] as const;

export type PostKind = (typeof POST_KINDS)[number];

const literalOrPattern = z
  .string()
  .min(1)
  .superRefine((value, context) => {
    try {
      if (isPatternSyntax(value)) compileTextPattern(value);
    } catch (error) {
      context.addIssue(getErrorMessage(error));
    }
  });

export const ruleConditionSchema = z
  .strictObject({
    text: literalOrPattern.describe('A substring of the text in any letter case, or /pattern/flags'),
    url: literalOrPattern.describe('The same, for the URL of any link, including a hidden one'),
    forwarded: z.boolean(),
    sender: z.string().trim().min(1).describe('@username, a numeric id, or the name or signature of the author'),
    kind: z.array(z.enum(POST_KINDS)).min(1).describe('The post has content of any of these kinds'),
  })
  .partial()
  .refine(
    (condition) => Object.values(condition).some((value) => value !== undefined),
    'give a value to one of text, url, forwarded, sender and kind',
  );

export const replaceRuleSchema = z.strictObject({
  find: literalOrPattern.describe('Literal text, or /pattern/flags'),
  with: z.string().default('').describe('After a pattern, $1, $<name> and $& insert what it matched'),
});

/** Matches a post if all of its keys do. */
export type RuleCondition = z.output<typeof ruleConditionSchema>;
export type ReplaceRule = z.output<typeof replaceRuleSchema>;

/** The keys that only a route has. */
export const filterRuleFields = {
  include: z.array(ruleConditionSchema).optional().describe('Only a post that matches one of these is published'),
  exclude: z.array(ruleConditionSchema).optional().describe('A post that matches one of these is skipped'),
};

export const replaceRules = z.array(replaceRuleSchema).describe('Applied to the text in order, before it is split');
