import { setImmediate } from 'node:timers/promises';
import type { ReplaceRule, RuleCondition } from '@tgmirror/config';
import { type AccountRoute, checkRouteFilters } from '@tgmirror/planning';
import {
  applyReplaceRules,
  assemblePost,
  findAdvertMarkers,
  getPlainText,
  type Post,
  SignatureFinder,
  truncateText,
} from '@tgmirror/post';
import { getAccountConfig, getDailyBudget } from '@tgmirror/publisher';
import { type Chat, formatRef, getSourceKey, type Message } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import type { ParsedInput } from '../contracts/index.ts';
import type { RuleSuggestion, RuleSuggestions } from '../contracts/rules.ts';
import { estimateCost, overrideRules } from './preview.ts';
import { estimateSavings } from './rule-savings.ts';
import { loadRoutedChat } from './stored-chat.ts';

const EXAMPLE_COUNT = 3;
const EXAMPLE_LENGTH = 80;
/** The event loop runs after each page of messages or posts, so that a daemon keeps serving. */
const PAGE_SIZE = 100;

type FoundRule = { posts: Post[]; text?: string } & (
  | { key: 'replace'; rule: ReplaceRule }
  | { key: 'exclude'; rule: RuleCondition }
);

export async function suggestRules(
  context: OperationContext,
  { chat, account, limit }: ParsedInput<'rules.suggest'>,
): Promise<RuleSuggestions> {
  if (account !== undefined) getAccountConfig(context.config.accounts, account);
  const storedChat = await loadRoutedChat(context, chat);
  const routes = await listChatRoutes(context, storedChat, account);
  const names = account === undefined ? Object.keys(context.config.accounts) : [account];
  const directRoutes = names.map((name) => context.mirroring.routing.router.createDirectRoute(name));
  const candidates = routes.length > 0 ? routes : directRoutes;
  const route = candidates.find((candidate) => isCharged(context, candidate)) ?? candidates[0];
  return analyzeChat(context, storedChat, route, limit);
}

async function listChatRoutes(
  { store, mirroring }: OperationContext,
  chat: Chat,
  account?: string,
): Promise<AccountRoute[]> {
  const targets = await store.runAndRollBack((transaction) =>
    mirroring.routing.resolveTargets(transaction, chat, { account }),
  );
  return targets.flatMap(({ routes }) => routes);
}

export const isCharged = ({ config }: OperationContext, { account }: AccountRoute): boolean =>
  getDailyBudget(getAccountConfig(config.accounts, account)) !== Infinity;

/** Suggests rules for what the rules of `route` leave in the newest `limit` messages of `chat`. */
export async function analyzeChat(
  context: OperationContext,
  chat: Chat,
  route: AccountRoute | undefined,
  limit: number,
): Promise<RuleSuggestions> {
  const sources = [...Map.groupBy(await readNewestMessages(context, chat, limit), getSourceKey).values()];
  const accepted: Post[] = [];
  const signatureFinder = new SignatureFinder();
  for (const [index, messages] of sources.entries()) {
    if (index % PAGE_SIZE === 0) await setImmediate();
    const post = assemblePost(messages);
    if (route ? checkRouteFilters(post, route) : post.barred) continue;
    accepted.push(post);
    signatureFinder.add(applyReplaceRules(post, route?.style.replace).post);
  }
  const signatures = signatureFinder.listSignatures();
  await setImmediate();
  const adverts = findAdvertMarkers(accepted);
  const found: FoundRule[] = [
    ...signatures.map((signature) => ({ key: 'replace' as const, ...signature })),
    ...adverts.map((advert) => ({ key: 'exclude' as const, ...advert })),
  ];
  const savings =
    route && isCharged(context, route)
      ? await estimateSavings(accepted, found, (post, rules) =>
          estimateCost(context, post, overrideRules(route, mergeRules(route, rules))),
        )
      : undefined;
  return {
    ...mergeRules(route, found),
    suggestions: found.map((rule, index) => ({ ...describeRule(rule), saving_usd: savings?.byRule[index] ?? null })),
    posts: sources.length,
    account: route?.account ?? null,
    saving_usd: savings?.total ?? null,
  };
}

/** Newest first. */
export async function readNewestMessages({ store }: OperationContext, chat: Chat, limit: number): Promise<Message[]> {
  const messages: Message[] = [];
  let before: number | undefined;
  for (let remaining = limit; remaining > 0; remaining -= PAGE_SIZE) {
    const page = store.telegram.messages.list({ chatId: chat.id, before, limit: Math.min(remaining, PAGE_SIZE) });
    for (const { deletedAt, payload } of page) if (deletedAt === null) messages.push({ ...JSON.parse(payload), chat });
    if (page.length < PAGE_SIZE) break;
    before = page.at(-1)?.id;
    await setImmediate();
  }
  return messages;
}

function mergeRules(route: AccountRoute | undefined, found: FoundRule[]): Pick<RuleSuggestions, 'replace' | 'exclude'> {
  return {
    replace: [...(route?.style.replace ?? []), ...found.flatMap(({ key, rule }) => (key === 'replace' ? rule : []))],
    exclude: [...(route?.exclude ?? []), ...found.flatMap(({ key, rule }) => (key === 'exclude' ? rule : []))],
  };
}

function describeRule({ key, rule, posts, text }: FoundRule): Omit<RuleSuggestion, 'saving_usd'> {
  const examples = posts.slice(0, EXAMPLE_COUNT).map((post) => ({
    ref: formatRef(post.chatId, post.messageId),
    text: text ?? truncateText(getPlainText(post), EXAMPLE_LENGTH),
  }));
  return { key, rule, matches: posts.length, examples };
}
