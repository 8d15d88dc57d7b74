import { HOUR } from '@tgmirror/base';
import { describeOmissions, formatReason, isIntendedOutdated } from '@tgmirror/publication';
import type { Publication, Transaction } from '@tgmirror/store';
import type { AlertDeps } from './deps.ts';
import { formatPostExcerpt, formatPostLink } from './format.ts';
import { createRecovery, NO_ALERT, type Observation, recordObservation } from './pending-alerts.ts';

const ALERT_KIND = 'post';
const CURSOR_KEY = 'posts';
const WRITE_BATCH_SIZE = 200;

/** The range to scan if there is no cursor, or if the clock was set back so that the cursor is in the future. */
const LOOK_BACK_MS = HOUR;

/** Evaluates the publications that left `waiting` since the last check. The cost is proportional to their number. */
export async function checkPublications(deps: AlertDeps): Promise<void> {
  const { store, clock } = deps;
  const cursor = store.alerts.getMarker(CURSOR_KEY) ?? Infinity;
  const now = clock.now();
  const from = cursor <= now ? cursor : now - LOOK_BACK_MS;
  if (from === cursor && !store.alerts.hasStatusChanges(from, now)) return;

  // Timestamps are assigned under the write lock, so every change before a time read under it is committed.
  const to = await store.write(() => clock.now());
  const ids = store.alerts.listAlertCandidateIds(ALERT_KIND, from, to);
  for (let start = 0; start < ids.length; start += WRITE_BATCH_SIZE) {
    await store.write((transaction) => {
      for (const id of ids.slice(start, start + WRITE_BATCH_SIZE)) checkPublication(transaction, deps, id);
    });
  }
  await store.write(({ alerts }) => alerts.setMarker(CURSOR_KEY, to));
}

function checkPublication(transaction: Transaction, deps: AlertDeps, id: number): void {
  const publication = deps.store.social.publications.get(id);
  if (publication && publication.status !== 'waiting') {
    recordObservation(
      transaction,
      deps,
      { kind: ALERT_KIND, subject: String(id) },
      evaluatePublication(deps, publication),
    );
  }
}

function evaluatePublication(
  { config, store }: AlertDeps,
  { status, cause, reason, remoteState, accountId, sourceId }: Publication,
): Observation {
  const account = store.social.accounts.get(accountId);
  const post = store.social.sources.get(sourceId)?.post;
  // A possible deletion has its own alert.
  if (!account || !post || isIntendedOutdated(cause) || cause === 'possibly-deleted') return NO_ALERT;
  const network = config.providers.getAppearance(account.provider).label;
  const postLabel = `${account.name}: ${formatPostExcerpt(post)} ${formatPostLink(post)}`;
  const createProblem = (
    state: string,
    headline: string,
    explanation = formatReason({ cause, reason }),
  ): Observation => ({
    state,
    code: `post-${state}:${account.provider}`,
    headline: `${headline} on ${network}`,
    detail: `${postLabel}\n${explanation}`,
  });

  switch (status) {
    case 'held':
      return createProblem(status, 'Held for you');
    case 'failed':
      return createProblem(status, 'Failed');
    case 'outdated':
      return createProblem(status, 'Outdated');
    case 'published': {
      const missing = remoteState?.omissions?.filter(({ chosen }) => !chosen) ?? [];
      if (missing.length > 0) return createProblem('incomplete', 'Missing its media', describeOmissions(missing));
      return createRecovery(`post-published:${account.provider}`, `Now published on ${network}`, postLabel);
    }
    default:
      return NO_ALERT;
  }
}
