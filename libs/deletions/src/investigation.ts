import { DAY, SECOND } from '@tgmirror/base';
import type { Probe, Source, Transaction } from '@tgmirror/store';
import { getSourceKey, type Message } from '@tgmirror/telegram';
import type { DeletionDeps } from './deps.ts';
import { confirmDeletion, dismissDeletion, retractPublications } from './possible-deletions.ts';
import type { ProbeSession } from './probe-session.ts';
import { recordChatWorking, recordFailure, withdrawSuspicion } from './record-result.ts';
import { computeNextProbeAt } from './schedule.ts';
import { type Doubt, decideVerdict, MASS_DELETION_WINDOW_MS, type Verdict } from './verdict.ts';
import { getPolicy, getPostedAt, listAffectedPublications, toWatchedPost, type WatchedPost } from './watched-post.ts';

/** On each side of a missing post. With it, they are enough to reveal a mass deletion at either end of a chat. */
const NEIGHBOUR_COUNT = 4;

/** If no neighbour is found, up to `MAX_FALLBACK_PROBES` of the chat's latest messages are probed. */
const FALLBACK_MESSAGE_COUNT = 50;
const MAX_FALLBACK_PROBES = 3;

const TIMER_HISTORY_MS = 30 * DAY;

/**
 * Decides on `probes`: posts of one chat that were missed once. It probes them again, then verifies the bot's access,
 * probes other posts as a control, and probes them a last time. If the session is interrupted, they stay `missing`.
 */
export async function investigateChat(session: ProbeSession, chatId: number, probes: Probe[]): Promise<void> {
  const { deps } = session;
  const missing: WatchedPost[] = [];
  for (const probe of probes) {
    const post = await session.loadOrSkip(probe);
    if (post && (await session.probe(post)) === 'missing') missing.push(post);
  }
  if (missing.length === 0 || !session.isActive()) return;

  const access = await session.client.checkAccess(chatId);
  if (access.kind !== 'member') {
    await session.write((transaction) => {
      recordFailure(transaction, chatId, access);
      if ('detail' in access) for (const post of missing) withdrawSuspicion(transaction, deps, post.source);
    });
    return;
  }
  const hasControl = (await probeNeighbours(session, probes)) || (await probeLatestMessages(session, chatId));
  // Both misses can precede the end of a fault, and the control follow it.
  if (hasControl) for (const post of missing) await session.probe(post);
  if (!session.isActive()) return;

  const now = deps.clock.now();
  const timerChanges = deps.store.deletions.listTimerChanges(chatId, Math.floor((now - TIMER_HISTORY_MS) / SECOND));
  await session.write((transaction) => {
    const chatEvidence = { ...countMissingPosts(transaction, chatId), ...access, hasControl, timerChanges };
    for (const post of missing) {
      const { state, missingSince, foundAt } = transaction.deletions.probes.get(post.source.id) ?? {};
      if (state !== 'missing' || !missingSince) continue;
      const verdict = decideVerdict({ ...chatEvidence, postedAt: post.postedAt, missingSince, wasFound: !!foundAt });
      applyVerdict(transaction, deps, post.source, verdict);
    }
  });
}

/** Probes the posts around the first of `probes`, and returns whether any was found. */
async function probeNeighbours(session: ProbeSession, [first]: Probe[]): Promise<boolean> {
  const { store } = session.deps;
  let isAnyFound = false;
  for (const { sourceId } of first ? store.deletions.probes.listNeighbours(first, NEIGHBOUR_COUNT) : []) {
    const source = store.social.sources.get(sourceId);
    const post = source && toWatchedPost(store, source);
    if (post && (await session.probe(post)) === 'found') isAnyFound = true;
  }
  return isAnyFound;
}

/** Looks for a control among messages that are not on the schedule, such as those over a week old. */
async function probeLatestMessages(session: ProbeSession, chatId: number): Promise<boolean> {
  const { telegram, social, deletions } = session.deps.store;
  const messageIds = telegram.messages
    .list({ chatId, limit: FALLBACK_MESSAGE_COUNT })
    .filter(({ scope, deletedAt, messageId, payload }) => {
      const message: Message = JSON.parse(payload);
      const source = social.sources.find(getSourceKey(message));
      if (scope || deletedAt !== null || (source && deletions.probes.get(source.id)?.missingSince)) return false;
      return source ? toWatchedPost(session.deps.store, source) : !deletions.hasBotReaction(chatId, messageId);
    })
    .map(({ messageId }) => messageId)
    .slice(0, MAX_FALLBACK_PROBES);
  if (!session.isActive()) return false;
  const result = await session.client.probePost(chatId, messageIds);
  await session.write((transaction) => {
    if (result.kind === 'found') recordChatWorking(transaction, chatId);
    else if (result.kind !== 'missing') recordFailure(transaction, chatId, result);
  });
  return result.kind === 'found';
}

function countMissingPosts(
  { deletions, clock }: Transaction,
  chatId: number,
): { missingCount: number; neverFoundCount: number } {
  const { foundAt, problem } = deletions.getChat(chatId);
  const recent = deletions.probes.listMissingSince(chatId, clock.now() - MASS_DELETION_WINDOW_MS);
  const neverFound = deletions.probes.listMissingSince(chatId, foundAt ?? 0).filter((probe) => probe.foundAt === null);
  return {
    // A post that expired or was dismissed is not part of a mass deletion.
    missingCount: recent.filter(({ state }) => state !== 'kept').length,
    neverFoundCount: problem === 'finds-nothing' ? Infinity : neverFound.length,
  };
}

function applyVerdict(transaction: Transaction, deps: DeletionDeps, source: Source, verdict: Verdict): void {
  const { deletions, clock } = transaction;
  switch (verdict.kind) {
    case 'expired':
      dismissDeletion(transaction, deps, source);
      return;
    case 'inconclusive':
      recordNothingFound(transaction, deps, source);
      return;
    case 'suspected':
      recordSuspicion(transaction, source, verdict.doubt);
      // The chat's other posts are probed now, so that the operator can decide on all of them at once.
      if (verdict.doubt === 'mass-deletion')
        deletions.probes.advanceChat(source.chatId, clock.now(), clock.now() - MASS_DELETION_WINDOW_MS);
      return;
    case 'deleted': {
      const affected = listAffectedPublications(deps, source);
      const automatic = affected.filter(({ accountId }) => getPolicy(deps, source, accountId) === 'retract');
      if (automatic.length < affected.length) {
        retractPublications(transaction, deps, automatic);
        recordSuspicion(transaction, source, 'route-asks');
        return;
      }
      confirmDeletion(transaction, deps, source);
      if (affected.length > 0) deletions.probes.update(source.id, { alertAt: clock.now() });
    }
  }
}

function recordSuspicion({ deletions, clock }: Transaction, source: Source, doubt: Doubt): void {
  const now = clock.now();
  const dueAt = computeNextProbeAt(getPostedAt(source), now);
  deletions.probes.update(source.id, { state: 'suspected', doubt, decidedAt: now, alertAt: now, dueAt });
}

/** The probe does not work in the chat of `source`, so the earlier questions that rest on it alone are withdrawn. */
function recordNothingFound(transaction: Transaction, deps: DeletionDeps, source: Source): void {
  const { deletions, social } = transaction;
  const { chatId } = source;
  deletions.updateChat(chatId, { problem: 'finds-nothing', detail: null });
  for (const probe of deletions.probes.listMissingSince(chatId, deletions.getChat(chatId).foundAt ?? 0)) {
    const other = probe.state === 'suspected' && probe.foundAt === null && social.sources.get(probe.sourceId);
    if (other) withdrawSuspicion(transaction, deps, other);
  }
  withdrawSuspicion(transaction, deps, source);
}
