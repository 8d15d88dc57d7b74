import { STATUSES } from '@tgmirror/publication';
import * as z from 'zod';
import { defineContract } from '../contracts/contract.ts';
import { accountField, chatField, createLimitField, emptyInput, integerField, refField } from '../contracts/fields.ts';
import {
  accountListSchema,
  choicesSchema,
  overviewSchema,
  postDetailSchema,
  postListSchema,
  routeComparisonSchema,
  seriesSchema,
} from './schemas.ts';

const MAX_DAY_COUNT = 31;
const queryField = z.string().trim().max(500).default('');

/** The read-only queries behind the console. Their routes are relative to `/page`, and are not a public interface. */
export const consoleContracts = {
  overview: defineContract({
    summary: 'Show the notices, what needs the operator, and the first accounts',
    route: 'GET /overview',
    input: emptyInput,
    output: overviewSchema,
  }),
  posts: defineContract({
    summary: 'List the posts that match the filters and the words or link in `query`, newest first',
    route: 'GET /posts',
    input: z.strictObject({
      query: queryField,
      chat: chatField.optional(),
      account: accountField.optional(),
      status: z.enum(STATUSES).optional(),
      before: integerField.optional(),
      limit: createLimitField(100, 20),
    }),
    output: postListSchema,
  }),
  post: defineContract({
    summary: "Show a post's text, and each copy with its requests and cost",
    route: 'GET /post',
    input: z.strictObject({ ref: refField, account: accountField.optional() }),
    output: postDetailSchema,
  }),
  accounts: defineContract({
    summary: 'List the accounts whose name, network or handle contains `query`',
    route: 'GET /accounts',
    input: z.strictObject({ query: queryField, limit: createLimitField(10_000, 12) }),
    output: accountListSchema,
  }),
  activity: defineContract({
    summary: 'Count the copies published on each day, for each network in use',
    route: 'GET /activity',
    input: z.strictObject({
      midnights: z
        .string()
        .transform((list) => list.split(','))
        .pipe(z.array(z.string().pipe(z.coerce.number<string>().int())).max(MAX_DAY_COUNT))
        .describe('The start of each day in Unix milliseconds, since only the browser knows its time zone'),
    }),
    output: z.array(seriesSchema),
  }),
  choices: defineContract({
    summary: 'List the values that the filters and forms offer',
    route: 'GET /choices',
    input: emptyInput,
    output: choicesSchema,
  }),
  comparison: defineContract({
    summary: "Preview a route's recent posts on each of its networks, without and with `changes`",
    route: 'POST /comparison',
    input: z.strictObject({
      from: chatField,
      index: integerField.min(0).describe("The route's index among those of its chat"),
      changes: z.record(z.string(), z.unknown()).describe('As the `keys` of `routes.update`'),
    }),
    output: routeComparisonSchema,
  }),
};

type ConsoleContracts = typeof consoleContracts;

export type ConsoleQueryName = keyof ConsoleContracts;
export type ConsoleInput<Name extends ConsoleQueryName> = z.input<ConsoleContracts[Name]['input']>;
export type ParsedConsoleInput<Name extends ConsoleQueryName> = z.output<ConsoleContracts[Name]['input']>;
export type ConsoleResult<Name extends ConsoleQueryName> = z.output<ConsoleContracts[Name]['output']>;
