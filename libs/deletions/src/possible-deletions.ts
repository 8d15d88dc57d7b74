import { applyEvent, isRetractable } from '@tgmirror/publication';
import type { Probe, Publication, Source, Transaction } from '@tgmirror/store';
import type { DeletionDeps } from './deps.ts';
import { releasePublications } from './record-result.ts';
import { type Doubt, describeDoubt } from './verdict.ts';
import { getPolicy, getRoutePolicy, listAffectedPublications, listMessageIds } from './watched-post.ts';

/** A post that Telegram no longer finds, and whose copies stay until the operator decides. */
export interface Suspicion {
  sourceId: number;
  chatId: number;
  doubt: Doubt;
  reason: string;
  detectedAt: number;
}

export interface PossibleDeletion extends Suspicion {
  source: Source;
  /** What a confirmation retracts. */
  publications: Publication[];
}

/**
 * Oldest first. Excludes the posts that have nothing left to retract. A mass deletion can leave thousands, so a post is
 * loaded only if its chat's routes to an account differ in whether they ignore deletions.
 */
export function listSuspicions(deps: DeletionDeps): Suspicion[] {
  const { config, planner, store } = deps;
  const ignoredByTarget = new Map<string, boolean[]>();
  const isAffected = ({ sourceId, chatId }: Probe, accountId: number): boolean => {
    const areRoutesIgnored = ignoredByTarget.getOrInsertComputed(`${chatId} ${accountId}`, () =>
      planner.routing.getTarget(chatId, accountId).routes.map((route) => getRoutePolicy(config, route) === 'ignore'),
    );
    if (!areRoutesIgnored.includes(true)) return true;
    const source = areRoutesIgnored.includes(false) && store.social.sources.get(sourceId);
    return source ? getPolicy(deps, source, accountId) !== 'ignore' : false;
  };
  return store.deletions.probes
    .listByState('suspected')
    .flatMap((probe) => {
      const { sourceId, chatId, doubt, decidedAt: detectedAt } = probe;
      const summaries = store.social.console.listSummaries(sourceId);
      const hasCopy = summaries.some((summary) => isRetractable(summary) && isAffected(probe, summary.accountId));
      return doubt && detectedAt !== null && hasCopy
        ? { sourceId, chatId, doubt, reason: describeDoubt(doubt), detectedAt }
        : [];
    })
    .sort((a, b) => a.detectedAt - b.detectedAt || a.sourceId - b.sourceId);
}

/** Loads the post and the publications of each of `suspicions`. */
export function listPossibleDeletions(deps: DeletionDeps, suspicions = listSuspicions(deps)): PossibleDeletion[] {
  return suspicions.flatMap((suspicion) => {
    const source = deps.store.social.sources.get(suspicion.sourceId);
    return source ? { ...suspicion, source, publications: listAffectedPublications(deps, source) } : [];
  });
}

/** Records that `source` is deleted, and retracts it wherever its route does not have `deletions: ignore`. */
export function confirmDeletion(transaction: Transaction, deps: DeletionDeps, source: Source): void {
  retractPublications(transaction, deps, listAffectedPublications(deps, source));
  for (const messageId of listMessageIds(deps.store, source))
    transaction.telegram.messages.markDeleted(source.chatId, messageId);
  closeProbe(transaction, deps, source, 'deleted');
}

/** Keeps the copies of `source`, publishes those that were held, and stops probing it. */
export function dismissDeletion(transaction: Transaction, deps: DeletionDeps, source: Source): void {
  closeProbe(transaction, deps, source, 'kept');
}

export function retractPublications(
  transaction: Transaction,
  { planner }: DeletionDeps,
  publications: Publication[],
): void {
  for (const publication of publications) {
    const transition = applyEvent(publication, 'source-deleted', transaction.clock.now());
    planner.updatePublication(transaction, publication, transition);
  }
}

function closeProbe(transaction: Transaction, deps: DeletionDeps, source: Source, state: 'deleted' | 'kept'): void {
  const decidedAt = transaction.clock.now();
  transaction.deletions.probes.update(source.id, { state, dueAt: null, doubt: null, decidedAt, alertAt: null });
  releasePublications(transaction, deps, source);
}
