import * as z from 'zod';
import { footer, languageTag } from './fields.ts';
import { labels } from './labels.ts';
import { replaceRules } from './rules.ts';

const selfLabel = z.enum(['sexual', 'nudity', 'porn', 'graphic-media']);
const visibility = z.enum(['public', 'unlisted', 'private']);
const interval = z.number().nonnegative().max(604_800);
const MENTIONS_DESCRIPTION = 'Maps Telegram @names to their handle on each network';

/** Options that are ignored on a provider that does not list them in `capabilities.styleOptions`. */
const providerSpecificFields = {
  visibility: visibility.describe('who can see the posts'),
  backfill_visibility: visibility.describe('who can see backfilled posts. Default: unlisted in place of public'),
  unlisted_continuations: z.boolean().describe('the parts of a public thread after the first are unlisted'),
  self_labels: z.array(selfLabel).describe('content labels for every post with media or a link card'),
  spoiler_label: selfLabel
    .exclude(['nudity'])
    .describe('publish spoiler media blurred by this label, instead of omitting it'),
};

const styleSchema = z
  .strictObject({
    language: languageTag.describe('A language tag, such as en or pt-BR. It also selects the language of the labels'),
    labels: labels.describe('Overrides the phrases that tgmirror adds to a post'),
    hidden_links: z
      .enum(['auto', 'inline', 'footnote', 'text'])
      .describe('Where the URL of linked words is placed. Default: auto'),
    ...providerSpecificFields,
    footer: footer.describe('Appended to every post. {link}, {channel} and {author} are substituted'),
    delay_seconds: z.number().nonnegative().describe('The delay before publishing, which leaves time for edits'),
    min_interval_seconds: interval.describe('The minimum time from a live post to the next on its account'),
    backfill_interval_seconds: interval.describe('The same, for backfilled posts'),
    replace: replaceRules,
    transforms: z.array(z.string()).describe("The plugins' transforms to apply to each post, in order"),
    protected_content: z.boolean().describe('Mirror posts of a chat that restricts saving content'),
    edits: z.enum(['auto', 'replace', 'reply', 'ignore']),
    long_posts: z.enum(['thread', 'truncate']),
    max_parts: z.int().min(1).describe('Truncate a thread that would have more parts'),
    video: z.boolean().describe('false publishes images only'),
    link_to_original: z
      .boolean()
      .describe('Link to Telegram when content is omitted. Default: true, unless the network charges for links'),
    media_required: z.boolean().describe('Fail a post whose media cannot be published, instead of omitting the media'),
    mentions: z.record(z.string(), z.record(z.string(), z.string().optional())),
  })
  .partial();

const DEFAULT_STYLE = {
  delay_seconds: 0,
  min_interval_seconds: 0,
  backfill_interval_seconds: 60,
  protected_content: false,
  edits: 'auto',
  long_posts: 'thread',
  video: true,
  media_required: false,
} as const;

export type ProviderSpecificStyleOption = keyof typeof providerSpecificFields;

/** Options that both a route and an account may set. */
export type StyleOptions = z.output<typeof styleSchema>;

export type StyleInput<Name extends string> = Omit<z.input<typeof styleSchema>, 'mentions'> & {
  mentions?: Record<string, Partial<Record<Name, string>>>;
};

/** The effective options for one chat's posts on one account. */
export type Style = StyleOptions & Required<Pick<StyleOptions, keyof typeof DEFAULT_STYLE>>;

interface StyledProvider {
  name: string;
  label: string;
  capabilities: { styleOptions: readonly string[] };
}

/** The style fields, with one `mentions` key for each of `providers`, and descriptions that name their labels. */
export function createStyleFields(providers: readonly StyledProvider[]): typeof styleSchema.shape {
  const describedFields = Object.entries(providerSpecificFields).map(([option, field]) => {
    const supporters = providers.filter(({ capabilities }) => capabilities.styleOptions.includes(option));
    const labels = supporters.map(({ label }) => label).join(', ');
    return [option, field.describe(`${labels} only: ${field.description}`).optional()];
  });
  const handles = z.strictObject(Object.fromEntries(providers.map(({ name }) => [name, z.string().optional()])));
  const mentions = ['mentions', z.record(z.string(), handles).describe(MENTIONS_DESCRIPTION).optional()];
  return { ...styleSchema.shape, ...Object.fromEntries([...describedFields, mentions]) };
}

/** Later layers take precedence: pass the account, then the route. */
export function mergeStyles(...layers: StyleOptions[]): Style {
  const entries = layers.flatMap((layer) =>
    Object.entries(layer).filter(([key, value]) => key in styleSchema.shape && value !== undefined),
  );
  return { ...DEFAULT_STYLE, ...Object.fromEntries(entries) };
}
