import type { OutgoingMessage } from './alerts-chat.ts';
import type { ButtonAction } from './buttons.ts';
import type { AlertDeps, DeletionSelector } from './deps.ts';
import { findSource } from './post-lookup.ts';
import { buildPostReply, buildRecentPostsReply, buildRetractionReply } from './replies.ts';

type ButtonHandler = (deps: AlertDeps, argument: string) => Promise<OutgoingMessage>;

/** Each performs a button's action, and returns the reply. */
export const BUTTON_HANDLERS: Record<ButtonAction, ButtonHandler> = {
  retract: async (deps, ref) => buildRetractionReply(deps, ref, await deps.retractPost(ref)),
  retry: (deps, ref) => deps.retryPost(ref).then(() => showPost(deps, ref)),
  replace: (deps, ref) => deps.replacePost(ref).then(() => showPost(deps, ref)),
  confirm: async (deps, ref) => buildRetractionReply(deps, ref, (await deps.confirmDeletions({ ref })).publications),
  keep: (deps, ref) => keepPosts(deps, { ref }),
  'confirm-all': (deps, range) => confirmRange(deps, parseRange(range)),
  'keep-all': (deps, range) => keepPosts(deps, parseRange(range)),
  recent: async (deps, before) => buildRecentPostsReply(deps, Number(before) || undefined),
};

function showPost(deps: AlertDeps, ref: string): OutgoingMessage {
  const source = findSource(deps, deps.getStoredMessage(ref));
  return source ? buildPostReply(deps, source) : { text: `${ref} was not mirrored.` };
}

/** Parses `CHAT:TIME`: the possible deletions of a chat that were detected by that time. */
function parseRange(range: string): DeletionSelector {
  const [chat = '', detectedBy] = range.split(':');
  return { chat, detectedBy: Number(detectedBy) };
}

async function confirmRange(deps: AlertDeps, selector: DeletionSelector): Promise<OutgoingMessage> {
  const { posts, publications } = await deps.confirmDeletions(selector);
  const remainingCount = publications.filter(({ status }) => status !== 'retracted').length;
  if (remainingCount === 0) return { text: `✅ Posts retracted: ${posts}.` };
  return {
    text: `⚠️ Posts being retracted: ${posts}. Copies that are not deleted yet: ${remainingCount}. See /status.`,
  };
}

async function keepPosts(deps: AlertDeps, selector: DeletionSelector): Promise<OutgoingMessage> {
  const { posts } = await deps.dismissDeletions(selector);
  return { text: `✅ Posts kept: ${posts}. Their copies stay, and any that were held are published.` };
}
