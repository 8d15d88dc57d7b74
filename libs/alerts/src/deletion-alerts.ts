import { MINUTE } from '@tgmirror/base';
import type { Probe, Source } from '@tgmirror/store';
import type { AlertsChat, OutgoingMessage } from './alerts-chat.ts';
import { type Button, createButton, createMessage, createPostButton } from './buttons.ts';
import type { AlertDeps, DeletionSummary } from './deps.ts';
import { formatPostExcerpt, formatPostLink } from './format.ts';
import { getBatchWindowMs } from './pending-alerts.ts';

const MAX_LISTED_POSTS = 5;

/** How long an alert waits for the decisions on the chat's other missing posts. */
const MAX_GATHERING_MS = MINUTE / 2;

/** Reports the retractions that the probe started, and asks about its possible deletions: one message for each chat. */
export async function sendDeletionAlerts(deps: AlertDeps, chat: AlertsChat): Promise<void> {
  if (listDueBatches(deps).length === 0) return;
  await chat.runWithLease('deletions', async (sendGuard) => {
    for (const batch of listDueBatches(deps)) {
      const message = buildAlert(deps, batch);
      if (message) await chat.sendMessage(message, sendGuard);
      await deps.store.write(({ deletions: { probes } }) => {
        for (const { sourceId, alertAt } of batch)
          if (probes.get(sourceId)?.alertAt === alertAt) probes.update(sourceId, { alertAt: null });
      });
    }
  });
}

function listDueBatches(deps: AlertDeps): Probe[][] {
  const { probes } = deps.store.deletions;
  const batches = Map.groupBy(probes.listUnreported(), ({ chatId, state }) => `${chatId}:${state}`);
  return [...batches.values()].filter(([oldest]) => {
    const isGathering = probes.listByState('missing').some(({ chatId }) => chatId === oldest?.chatId);
    const waitedMs = Math.abs(deps.clock.now() - (oldest?.alertAt ?? 0));
    return waitedMs >= Math.max(getBatchWindowMs(deps), isGathering ? MAX_GATHERING_MS : 0);
  });
}

function buildAlert(deps: AlertDeps, batch: Probe[]): OutgoingMessage | undefined {
  if (batch[0]?.state === 'deleted') {
    const sources = batch.flatMap(({ sourceId }) => deps.store.social.sources.get(sourceId) ?? []);
    return createMessage(formatPosts(deps, '🗑 Deleted in Telegram, so its copies are retracted', sources), []);
  }
  const open = deps.listPossibleDeletions().filter(({ source }) => source.chatId === batch[0]?.chatId);
  const hasNew = open.some(({ source }) => batch.some(({ sourceId }) => sourceId === source.id));
  return hasNew ? buildQuestion(deps, open) : undefined;
}

/** The reply to /deletions: the open questions of the chat that has the oldest one. */
export function buildPossibleDeletionsReply(deps: AlertDeps): OutgoingMessage {
  const [open] = Map.groupBy(deps.listPossibleDeletions(), ({ source }) => source.chatId).values();
  return open ? buildQuestion(deps, open) : { text: 'No possible deletion awaits a decision.' };
}

/** `deletions` belong to one chat, oldest first. The buttons for all of them exclude any that is detected later. */
function buildQuestion(deps: AlertDeps, deletions: DeletionSummary[]): OutgoingMessage {
  const sources = deletions.map(({ source }) => source).reverse();
  const keyboard: Button[][] = sources
    .slice(0, MAX_LISTED_POSTS)
    .map((source) => [
      createPostButton(`Retract ${formatPostExcerpt(source.post)}`, 'confirm', source),
      createPostButton('Keep', 'keep', source),
    ]);
  const range = `${sources[0]?.chatId}:${deletions.at(-1)?.detectedAt}`;
  if (sources.length > 1) {
    keyboard.push([
      createButton(`Retract all ${sources.length}`, 'confirm-all', range),
      createButton(`Keep all ${sources.length}`, 'keep-all', range),
    ]);
  }
  const reasons = [...new Set(deletions.map(({ reason }) => reason))].join(' ');
  const advice = 'Retract deletes the copies permanently. Keep leaves them, and publishes any that are held.';
  return createMessage([...formatPosts(deps, '⚠️ Possibly deleted in Telegram', sources), reasons, advice], keyboard);
}

function formatPosts({ store }: AlertDeps, headline: string, sources: Source[]): string[] {
  const { publications, accounts } = store.social;
  const posts = sources.slice(0, MAX_LISTED_POSTS).map(({ id, post }) => {
    const statuses = publications.listBySource(id).map((row) => `${accounts.get(row.accountId)?.name}: ${row.status}`);
    return `${formatPostExcerpt(post)} ${formatPostLink(post)}\n${statuses.join(', ')}`;
  });
  const omittedCount = sources.length - posts.length;
  const heading = sources.length > 1 ? `${headline} (${sources.length})` : headline;
  return [heading, ...posts, ...(omittedCount > 0 ? [`and ${omittedCount} more`] : [])];
}
