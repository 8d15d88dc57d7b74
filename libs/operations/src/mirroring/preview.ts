import { setImmediate } from 'node:timers/promises';
import { UserError } from '@tgmirror/base';
import { type ReplaceRule, RuleLimitError } from '@tgmirror/config';
import { getMirrorableMessage, parseUpdate } from '@tgmirror/ingest';
import { type AccountRoute, checkRouteFilters, type PublishTarget, selectRoute } from '@tgmirror/planning';
import {
  applyReplaceRules,
  assemblePost,
  keepStoredRendering,
  matchesCondition,
  type Part,
  type Post,
} from '@tgmirror/post';
import { isFinal } from '@tgmirror/publication';
import { getAccountConfig } from '@tgmirror/publisher';
import { compareMessageVersions, type Publication } from '@tgmirror/store';
import { formatRef, getSourceKey, type Message } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import type { ParsedInput } from '../contracts/index.ts';
import type { Preview, PreviewPart } from '../contracts/preview.ts';
import { getStoredMessage, listMessagePublications } from './lookup.ts';
import { predictDesiredState } from './predict-desired-state.ts';

export async function previewPosts(
  context: OperationContext,
  { ref, updates = [], account, rules }: ParsedInput<'preview'>,
): Promise<Preview[]> {
  const { config, mirroring } = context;
  if (account !== undefined) getAccountConfig(config.accounts, account);
  if (Object.keys(config.accounts).length === 0) {
    throw new UserError('config', 'The configuration has no account to preview for. `tgmirror init` adds one.');
  }
  const previews: Preview[] = [];
  const targetsByChat = new Map<string, Promise<PublishTarget[]>>();
  for (const parts of ref
    ? [mirroring.planner.loadSourceMessages(getStoredMessage(context, ref))]
    : groupUpdatesByPost(updates)) {
    const [first] = parts;
    if (!first) continue;
    // A daemon keeps serving during a long preview.
    if (previews.length > 0) await setImmediate();
    const post = keepStoredRendering(
      assemblePost(parts),
      parts,
      context.store.social.sources.find(getSourceKey(first)),
    );
    const targets = await targetsByChat.getOrInsertComputed(JSON.stringify(first.chat), () =>
      context.store.runAndRollBack((transaction) => mirroring.routing.resolveTargets(transaction, first.chat, {})),
    );
    const routed = targets.map(({ routes: [route, ...others] }) =>
      selectRoute(post, [overrideRules(route, rules), ...others.map((other) => overrideRules(other, rules))]),
    );
    const names = account
      ? [account]
      : routed.length > 0
        ? routed.map((route) => route.account)
        : Object.keys(config.accounts);
    for (const name of names) {
      const route = routed.find((candidate) => candidate.account === name);
      const [publication] = rules ? [] : listMessagePublications(context, first, name);
      const preview = await buildPreview(
        context,
        post,
        route ?? overrideRules(mirroring.routing.router.createDirectRoute(name), rules),
        publication,
      );
      previews.push({ ...preview, routed: route !== undefined });
    }
  }
  return previews;
}

/** Computes the same desired state as the publisher. Files are not fetched, so one may prove unavailable later. */
async function buildPreview(
  context: OperationContext,
  post: Post,
  route: AccountRoute,
  publication?: Publication,
): Promise<Omit<Preview, 'routed'>> {
  const { config, mirroring } = context;
  const { account, style } = route;
  const { provider } = await mirroring.publishers.get(account);
  const format = await provider.getFormat();
  const desired =
    (publication && isFinal(publication)
      ? { reason: publication.retraction ?? publication.reason }
      : checkRouteFilters(post, route)) ??
    (format.kind === 'done'
      ? await predictDesiredState(context, account, { post, style }, format.value, publication)
      : { reason: `The account's limits are unknown. ${format.reason}` });
  const { parts, omissions } = 'parts' in desired ? desired : { parts: [], omissions: [] };
  return {
    ref: formatRef(post.chatId, post.messageId),
    account,
    provider: getAccountConfig(config.accounts, account).provider,
    reason: 'reason' in desired ? desired.reason : null,
    rules: listFiredRules(post, route, 'parts' in desired ? desired.renderInputs?.style : style),
    parts: parts.map(({ part }) => toPreviewPart(part)),
    media_omissions: omissions.map(({ what, reason }) => ({ what, reason })),
    cost_usd: roundDollars(parts.reduce((sum, { part }) => sum + provider.getCost(part), 0)),
  };
}

/** For many posts at once, for each of which a transform would call its service. */
export function previewWithoutTransforms(
  context: OperationContext,
  post: Post,
  route: AccountRoute,
): Promise<Omit<Preview, 'routed'>> {
  return buildPreview(context, post, { ...route, style: { ...route.style, transforms: undefined } });
}

export async function estimateCost(context: OperationContext, post: Post, route: AccountRoute): Promise<number> {
  return (await previewWithoutTransforms(context, post, route)).cost_usd;
}

export const roundDollars = (amount: number): number => Number(amount.toFixed(3));

/** Returns `route` with each key that `rules` has in place of its own. */
export function overrideRules(route: AccountRoute, rules: ParsedInput<'preview'>['rules'] = {}): AccountRoute {
  const { include = route.include, exclude = route.exclude, replace = route.style.replace } = rules;
  return { ...route, include, exclude, style: { ...route.style, replace } };
}

/** `renderedStyle` is the style of the parts, which a published post keeps after the route changes. */
function listFiredRules(
  post: Post,
  route: AccountRoute,
  renderedStyle: Pick<AccountRoute['style'], 'replace'> | undefined,
): Preview['rules'] {
  const conditions = (['include', 'exclude'] as const).flatMap((key) =>
    (route[key] ?? []).filter((rule) => matchesCondition(post, rule)).map((rule) => ({ key, rule, matches: [] })),
  );
  return checkRouteFilters(post, route)
    ? conditions
    : [...conditions, ...listReplacements(post, renderedStyle?.replace)];
}

function listReplacements(post: Post, rules: ReplaceRule[] | undefined): Preview['rules'] {
  try {
    return applyReplaceRules(post, rules).applied.map((replacement) => ({ key: 'replace', ...replacement }));
  } catch (error) {
    // The preview's `reason` names the rule.
    if (error instanceof RuleLimitError) return [];
    throw error;
  }
}

function toPreviewPart({ text, facets, media, contentWarning, cardUrl }: Part): PreviewPart {
  const bytes = Buffer.from(text);
  return {
    text,
    content_warning: contentWarning ?? null,
    links: facets.flatMap((facet) =>
      facet.kind === 'link' ? [{ text: bytes.toString('utf8', facet.byteStart, facet.byteEnd), url: facet.url }] : [],
    ),
    media: media.map(({ kind, file, alt }) => ({ kind, file: file.key, alt: alt ?? null })),
    card_url: cardUrl ?? null,
  };
}

/** The newest version of each message, grouped into posts. */
function groupUpdatesByPost(updates: unknown[]): Message[][] {
  const posts = new Map<string, Map<number, Message>>();
  const messages = updates.flatMap((update) => getMirrorableMessage(parseUpdate(update))?.message ?? []);
  for (const message of messages) {
    const parts = posts.getOrInsert(getSourceKey(message), new Map());
    const isOlder = compareMessageVersions(message, parts.get(message.message_id) ?? message) < 0;
    if (!isOlder) parts.set(message.message_id, message);
  }
  return [...posts.values()].map((parts) => [...parts.values()]);
}
