import { isDeepStrictEqual } from 'node:util';
import { parseOrThrow, SECOND, toIsoTime, UserError } from '@tgmirror/base';
import { createRouteOptionsSchema, type RouteConfig } from '@tgmirror/config';
import { type AccountRoute, Router } from '@tgmirror/planning';
import { assemblePost, type Post } from '@tgmirror/post';
import { formatRef, getSourceKey, parseChat } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import { previewWithoutTransforms, roundDollars } from '../mirroring/preview.ts';
import { isCharged, readNewestMessages } from '../mirroring/suggest-rules.ts';
import { createAccountLabeler, getProviderColor } from './accounts.ts';
import type { ParsedConsoleInput } from './contracts.ts';
import { loadMarkupParser, toPreviewPartView } from './part-view.ts';
import { simplifyReason } from './reasons.ts';
import type { NetworkComparison, Rendering, RouteComparison } from './schemas.ts';

const MESSAGE_COUNT = 20;

/** Compares the first account of each network that the changed route leads to. */
export async function compareRoute(
  context: OperationContext,
  { from, index, changes }: ParsedConsoleInput<'comparison'>,
): Promise<RouteComparison> {
  const { config } = context;
  const selector = parseChat(from);
  const route = config.routes.filter((candidate) => candidate.from === selector)[index];
  if (!route) throw new UserError('conflict', `The route from ${from} is not running. Reload the configuration.`);
  const changed = applyChanges(context, route, changes);
  const known = changed.to.filter((name) => Object.hasOwn(config.accounts, name));
  const to = [...Map.groupBy(known, (name) => config.accounts[name]?.provider).values()].flatMap(
    ([name]) => name ?? [],
  );
  const listAccountRoutes = (version: RouteConfig): readonly AccountRoute[] =>
    new Router({ accounts: config.accounts, routes: [{ ...version, to }] }).routes;
  const posts = await listRecentPosts(context, route);
  const routesBefore = listAccountRoutes(route);
  const networks = listAccountRoutes(changed).map((after, position) =>
    compareNetwork(context, posts, routesBefore[position] ?? after, after),
  );
  return { networks: await Promise.all(networks) };
}

function applyChanges({ config }: OperationContext, route: RouteConfig, changes: Record<string, unknown>): RouteConfig {
  const values = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== null));
  const parsed: Record<string, unknown> = parseOrThrow(createRouteOptionsSchema(config.providers), values);
  return { ...route, ...Object.fromEntries(Object.keys(changes).map((key) => [key, parsed[key]])) };
}

async function listRecentPosts(context: OperationContext, { from }: RouteConfig): Promise<Post[]> {
  const { social, telegram } = context.store;
  const id =
    typeof from === 'number' ? from : (social.routes.findChatId(from) ?? telegram.chats.findIdByUsername(from));
  const chat = id === undefined ? undefined : telegram.chats.find(telegram.chats.getCurrentId(id));
  const messages = chat ? await readNewestMessages(context, chat, MESSAGE_COUNT) : [];
  return [...Map.groupBy(messages, getSourceKey).values()].map((parts) => assemblePost(parts));
}

async function compareNetwork(
  context: OperationContext,
  posts: Post[],
  routeBefore: AccountRoute,
  routeAfter: AccountRoute,
): Promise<NetworkComparison> {
  const { account } = routeAfter;
  const provider = context.config.accounts[account]?.provider ?? '';
  const compared = await Promise.all(
    posts.map(async (post) => {
      const before = await renderAsNewPost(context, post, routeBefore);
      const after = await renderAsNewPost(context, post, routeAfter);
      const ref = formatRef(post.chatId, post.messageId);
      const is_changed = !isDeepStrictEqual(before.parts, after.parts);
      return { ref, posted_at: toIsoTime(post.date * SECOND), is_changed, before, after };
    }),
  );
  const sumCosts = (side: 'before' | 'after'): number =>
    roundDollars(compared.reduce((sum, post) => sum + post[side].cost_usd, 0));
  return {
    account,
    label: createAccountLabeler(context)({ account, provider }),
    color: getProviderColor(context, provider),
    cost_usd: isCharged(context, routeAfter) ? { before: sumCosts('before'), after: sumCosts('after') } : null,
    has_transforms: Boolean(routeAfter.style.transforms?.length),
    posts: compared,
  };
}

/** With its own date, an old post would get the line that marks a late publication. */
async function renderAsNewPost(context: OperationContext, post: Post, route: AccountRoute): Promise<Rendering> {
  const date = Math.floor(context.clock.now() / SECOND);
  const { parts, reason, cost_usd } = await previewWithoutTransforms(context, { ...post, date }, route);
  const parseMarkup = await loadMarkupParser(context.config, context.config.accounts[route.account]?.provider ?? '');
  return {
    parts: parts.map((part) => toPreviewPartView(post, part, parseMarkup)),
    reason: reason && simplifyReason(context, reason),
    cost_usd,
  };
}
