import { RuleLimitError } from '@tgmirror/config';
import { createWarningFinding, type Finding } from '@tgmirror/diagnostics';
import type { AccountRoute } from '@tgmirror/planning';
import type { Chat } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import { analyzeChat, isCharged } from './suggest-rules.ts';

const CHECKED_MESSAGE_COUNT = 100;

/** Warns of each routed chat whose newest posts have a signature that an account is charged for. */
export async function checkSignatureCosts(context: OperationContext): Promise<Finding[]> {
  const { social, telegram } = context.store;
  const findings: Finding[] = [];
  const chargedRoutes = context.mirroring.routing.router.routes.filter((route) => isCharged(context, route));
  for (const selector of new Set(chargedRoutes.map((route) => route.selector))) {
    const chatId =
      Number(selector) || (social.routes.findChatId(selector) ?? telegram.chats.findIdByUsername(selector));
    const chat = chatId === undefined ? undefined : telegram.chats.find(chatId);
    if (!chat) continue;
    const chatName = Number(selector) ? selector : `@${selector}`;
    for (const route of chargedRoutes.filter((candidate) => candidate.selector === selector)) {
      findings.push(...(await checkRoute(context, chat, chatName, route)));
    }
  }
  return findings;
}

async function checkRoute(
  context: OperationContext,
  chat: Chat,
  chatName: string,
  route: AccountRoute,
): Promise<Finding[]> {
  try {
    const { suggestions, posts } = await analyzeChat(context, chat, route, CHECKED_MESSAGE_COUNT);
    const costly = suggestions.find(({ key, saving_usd }) => key === 'replace' && (saving_usd ?? 0) > 0);
    if (!costly?.saving_usd) return [];
    const message =
      `The signature ${JSON.stringify(costly.examples[0]?.text)} is in ${costly.matches} of the last ${posts} posts, ` +
      `and adds $${costly.saving_usd.toFixed(2)} to their cost on ${route.account}.`;
    const fix = `\`tgmirror rules suggest ${chatName}\` shows the rule that removes it.`;
    return [createWarningFinding(`signature ${chatName}`, message, fix)];
  } catch (error) {
    if (!(error instanceof RuleLimitError)) throw error;
    return [createWarningFinding(`rules ${chatName}`, error.message, 'Change the rule in the configuration.')];
  }
}
