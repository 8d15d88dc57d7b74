import { UserError } from '@tgmirror/base';
import type { ProviderDescriptor, ProviderName, ProviderRegistry } from '@tgmirror/config';
import { type ActionResult, jobSchemas } from '@tgmirror/queue';
import * as z from 'zod';
import { defineContract, type OperationContract } from './contract.ts';
import { accountField, booleanField } from './fields.ts';
import { mediaOmissionSchema, publicationResultSchema } from './publications.ts';

const actionResultSchema: z.ZodType<ActionResult> = z.object({
  action: z.string(),
  status: z.string().describe('The most severe status among the publications, or dry_run'),
  reason: z.string().nullable(),
  source_key: z.string().nullable(),
  source_version: z.string().nullable(),
  publications: z.array(publicationResultSchema),
  media_omissions: z.array(mediaOmissionSchema.extend({ account: z.string() })),
});

const flushInput = z.strictObject({
  dry_run: booleanField.default(false).describe('Report the albums that are due without flushing them'),
  force: booleanField.default(false).describe('Skip the debounce period, for albums that are known to be complete'),
});

const optionalAccountField = accountField.optional().describe('Required when the network has several accounts');
const existingPostInput = z.strictObject({
  account: optionalAccountField,
  url: z.string().describe("The post's URL or id"),
});
const newPostInput = z.strictObject({
  account: optionalAccountField,
  text: z.string().max(100_000).default(''),
  images: z.array(z.strictObject({ base64: z.base64(), alt: z.string().optional() })).default([]),
  reply_to: z.string().optional().describe("A post's URL or id"),
  language: z.string().optional(),
  visibility: z.enum(['public', 'unlisted', 'private']).optional(),
});

/** The actions that every provider has, by verb. */
function describeActions({ name: provider, capabilities }: ProviderDescriptor) {
  const createPostInput = newPostInput.refine(
    ({ visibility = 'public' }) => capabilities.styleOptions.includes('visibility') || visibility === 'public',
    { path: ['visibility'], error: 'every post on this network is public' },
  );
  return {
    mirror_telegram_message: {
      summary: `Mirror one update or message to ${provider}`,
      input: jobSchemas.mirror_telegram_message,
    },
    flush_due_media_groups: { summary: `Publish the albums that are due to ${provider}`, input: flushInput },
    create_post: { summary: `Post a text verbatim on ${provider}`, input: createPostInput },
    delete_post: { summary: `Delete a post on ${provider}`, input: existingPostInput },
    like: { summary: `Like a post on ${provider}`, input: existingPostInput },
    repost: { summary: `Repost a post on ${provider}`, input: existingPostInput },
  };
}

type ActionDescriptions = ReturnType<typeof describeActions>;

export type ActionVerb = keyof ActionDescriptions;
export type ActionInput<Verb extends ActionVerb> = z.output<ActionDescriptions[Verb]['input']>;
export type Actions = {
  [Verb in ActionVerb as `${ProviderName}.${Verb}`]: OperationContract<
    ActionDescriptions[Verb]['input'],
    z.ZodType<ActionResult>
  >;
};
export type ActionName = keyof Actions;

const contractCache = new WeakMap<ProviderRegistry, Actions>();

/** The contract of every action of `providers`, by `provider.verb`. */
export function getActionContracts(providers: ProviderRegistry): Actions {
  return contractCache.getOrInsertComputed(
    providers,
    () =>
      Object.fromEntries(
        providers.definitions.flatMap((definition) =>
          Object.entries(describeActions(definition)).map(([verb, description]) => [
            `${definition.name}.${verb}`,
            { ...description, route: `POST /actions/${definition.name}.${verb}`, output: actionResultSchema },
          ]),
        ),
      ) as unknown as Actions,
  );
}

export const isActionName = (providers: ProviderRegistry, name: string): name is ActionName =>
  Object.hasOwn(getActionContracts(providers), name);

/** Throws `not_found` unless `name` is the name of an action of `providers`. */
export function parseActionName(providers: ProviderRegistry, name: string): ActionName {
  if (isActionName(providers, name)) return name;
  const verbs = [...new Set(Object.keys(getActionContracts(providers)).map((action) => action.split('.')[1]))].join(
    ', ',
  );
  throw new UserError(
    'not_found',
    `There is no action "${name}". Write one of ${providers.names.join(', ')}, a dot, and one of: ${verbs}.`,
  );
}

const actionCallSchema = z.strictObject({ action: z.string(), params: z.record(z.string(), z.unknown()).default({}) });
const actionStepSchema = actionCallSchema.extend({
  on_error: z.array(actionCallSchema).max(20).default([]).describe('The actions to run if this one fails'),
  stop_on_error: z.boolean().optional(),
});

export const actionListContract = defineContract({
  summary: 'Run a list of actions in order',
  route: 'POST /actions',
  input: z.strictObject({
    actions: z.array(actionStepSchema).min(1).max(100),
    stop_on_error: z.boolean().default(true),
  }),
  output: z.array(actionResultSchema),
});
