import { MINUTE } from '@tgmirror/base';
import { formatChatName } from '@tgmirror/diagnostics';
import type { ProbedChat, ProberState } from '@tgmirror/store';
import type { DeletionDeps } from './deps.ts';
import { hasWatchedRoutes, resolvePolicy } from './watched-post.ts';

type ChatProblemCode = NonNullable<ProbedChat['problem']>;

/** A reason why deletions are not detected. */
export interface ProbeProblem {
  /** Null if it applies to every chat. */
  chatId: number | null;
  code: ChatProblemCode | NonNullable<ProberState['failure']> | 'no-token';
  message: string;
  fix: string;
}

/** A shorter rate limit or outage is not reported. */
const MIN_FAILURE_DURATION_MS = MINUTE;

export const MANUAL_FIX =
  'Retract deleted posts with `tgmirror publications retract`, or set `deletions: ignore` on the route.';

const CHAT_FIXES: Record<ChatProblemCode, string> = {
  'no-access': 'Add the bot to the chat as an administrator.',
  rejected: `If reactions are off in the chat, turn them on. ${MANUAL_FIX}`,
  'finds-nothing': MANUAL_FIX,
};

/** The problems that the latest probes met, where a route has `deletions: retract` or `ask`. Makes no request. */
export function listProbeProblems(deps: DeletionDeps): ProbeProblem[] {
  const { config, store } = deps;
  if (!hasWatchedRoutes(config)) return [];
  if (!config.telegram.token) {
    const message = 'Deletions are not detected, because no bot token is set.';
    return [{ chatId: null, code: 'no-token', message, fix: `Set telegram.token. ${MANUAL_FIX}` }];
  }
  const chatProblems = store.deletions.listChatsWithProblems().flatMap(({ chatId, problem, detail }) => {
    const chat = store.telegram.chats.find(chatId);
    if (!problem || !chat || !isWatchedChat(deps, chatId)) return [];
    const cause = detail ?? 'Telegram reports each of its posts as missing';
    const message = `Deletions in ${formatChatName(chat)} are not detected. ${cause}.`;
    return { chatId, code: problem, message, fix: CHAT_FIXES[problem] };
  });
  return [...describeFailure(deps), ...chatProblems];
}

function describeFailure({ store, clock }: DeletionDeps): ProbeProblem[] {
  const { failure, failingSince, backoffUntil } = store.deletions.getProberState();
  const now = clock.now();
  // A failure that has not recurred is outdated: no probe may have been due since.
  const isCurrent = now - backoffUntil < MIN_FAILURE_DURATION_MS;
  if (!failure || !isCurrent || backoffUntil - (failingSince ?? now) < MIN_FAILURE_DURATION_MS) return [];
  const cause = failure === 'rate-limited' ? 'is rate-limiting the bot' : 'is unreachable';
  const message = `Deletions are not detected while Telegram ${cause}.`;
  return [{ chatId: null, code: failure, message, fix: 'The probe resumes automatically.' }];
}

function isWatchedChat({ config, store, planner }: DeletionDeps, chatId: number): boolean {
  if (store.telegram.chats.getCurrentId(chatId) !== chatId) return false;
  return store.social.routes
    .listByChat(chatId)
    .flatMap(({ selector }) => planner.routing.router.listRoutes(selector))
    .some(({ deletions }) => resolvePolicy(config, deletions) !== 'ignore');
}
