import { replaceRuleSchema, ruleConditionSchema } from '@tgmirror/config';
import * as z from 'zod';
import { defineContract } from './contract.ts';
import { accountField, chatField, integerField } from './fields.ts';

const savingField = z.number().nullable();

const ruleSuggestionSchema = z.object({
  key: z.enum(['replace', 'exclude']),
  rule: z.union([replaceRuleSchema, ruleConditionSchema]),
  matches: z.int().describe('The number of posts that the rule matches'),
  examples: z.array(z.object({ ref: z.string(), text: z.string() })).describe('The newest matches'),
  saving_usd: savingField.describe('What the posts would cost more with every suggested rule but this one'),
});

const ruleSuggestionsSchema = z.object({
  replace: z.array(replaceRuleSchema).describe("The route's replace rules, followed by the suggested ones"),
  exclude: z.array(ruleConditionSchema).describe("The route's exclude rules, followed by the suggested ones"),
  suggestions: z.array(ruleSuggestionSchema),
  posts: z.int().describe('The number of posts that were read'),
  account: z.string().nullable().describe('The account whose route and prices apply'),
  saving_usd: savingField.describe('With all suggested rules. Null if the account does not charge for posts'),
});

export type RuleSuggestion = z.output<typeof ruleSuggestionSchema>;
export type RuleSuggestions = z.output<typeof ruleSuggestionsSchema>;

export const suggestRulesContract = defineContract({
  summary: "Find signatures and advert markers in a chat's stored posts, and suggest rules for them",
  route: 'POST /rules/suggest',
  input: z.strictObject({
    chat: chatField,
    account: accountField.optional(),
    limit: integerField.min(1).max(100_000).default(5000).describe('How many of the newest messages to read'),
  }),
  output: ruleSuggestionsSchema,
});
