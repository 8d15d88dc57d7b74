import { SECOND } from '@tgmirror/base';
import { applyEvent } from '@tgmirror/publication';
import type { Source, Transaction } from '@tgmirror/store';
import type { DeletionDeps } from './deps.ts';
import type { ProbeFailure, ProbeResult } from './probe-client.ts';
import { computeNextProbeAt, RECHECK_DELAY_MS } from './schedule.ts';
import { getPostedAt, isFromIntake } from './watched-post.ts';

const OUTAGE_BACKOFF_MS = 10 * SECOND;

/** Stores the result of one probe of `source`. A miss decides nothing: it schedules the investigation. */
export function recordResult(transaction: Transaction, deps: DeletionDeps, source: Source, result: ProbeResult): void {
  const { deletions, clock } = transaction;
  const now = clock.now();
  const probe = deletions.probes.get(source.id);
  if (!probe || probe.state === 'deleted' || probe.state === 'kept') return;
  if (result.kind === 'rate-limited' || result.kind === 'unreachable') {
    recordFailure(transaction, source.chatId, result);
    return;
  }
  const schedule = { probedAt: now, dueAt: computeNextProbeAt(getPostedAt(source), now) };
  deletions.probes.update(source.id, schedule);
  deletions.updateProberState({ failure: null, failingSince: null });

  if (result.kind === 'found') {
    recordChatWorking(transaction, source.chatId);
    deletions.probes.update(source.id, { foundAt: now });
    if (probe.state !== 'watched') withdrawSuspicion(transaction, deps, source);
  } else if (result.kind !== 'missing') {
    recordFailure(transaction, source.chatId, result);
    if (probe.state === 'missing') withdrawSuspicion(transaction, deps, source);
  } else if (probe.state === 'missing') {
    deletions.probes.update(source.id, { dueAt: probe.dueAt });
  } else if (probe.state === 'watched' && (probe.foundAt !== null || isFromIntake(deps, source))) {
    deletions.probes.update(source.id, { state: 'missing', missingSince: now, dueAt: now + RECHECK_DELAY_MS });
  }
}

export function recordChatWorking({ deletions, clock }: Transaction, chatId: number): void {
  deletions.updateChat(chatId, { foundAt: clock.now(), problem: null, detail: null });
}

/** A rate limit or an outage suspends the probe in every chat. Any other failure is a problem of `chatId`. */
export function recordFailure({ deletions, clock }: Transaction, chatId: number, failure: ProbeFailure): void {
  if ('detail' in failure) {
    deletions.updateChat(chatId, { problem: failure.kind, detail: failure.detail });
    return;
  }
  const now = clock.now();
  deletions.updateProberState({
    backoffUntil: failure.kind === 'rate-limited' ? failure.retryAt : now + OUTAGE_BACKOFF_MS,
    failure: failure.kind,
    failingSince: Math.min(deletions.getProberState().failingSince ?? now, now),
  });
}

/** Returns `source` to its regular schedule, and releases its publications. */
export function withdrawSuspicion(transaction: Transaction, deps: DeletionDeps, source: Source): void {
  const dueAt = computeNextProbeAt(getPostedAt(source), transaction.clock.now());
  const evidence = { missingSince: null, doubt: null, decidedAt: null, alertAt: null };
  transaction.deletions.probes.update(source.id, { state: 'watched', dueAt, ...evidence });
  releasePublications(transaction, deps, source);
}

/** Requeues the publications of `source` that are held as possibly deleted. */
export function releasePublications(transaction: Transaction, { planner }: DeletionDeps, source: Source): void {
  for (const publication of transaction.social.publications.listBySource(source.id)) {
    const transition = applyEvent(publication, 'source-kept', transaction.clock.now());
    planner.updatePublication(transaction, publication, transition);
  }
}
