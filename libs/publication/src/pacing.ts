import { SECOND, toIsoTime } from '@tgmirror/base';
import type { Style } from '@tgmirror/config';
import type { Draft } from '@tgmirror/provider-sdk';
import { addCost, checkBudget, type Spending } from './budget.ts';
import type { PublicationFields, RemoteState, StoredPublication } from './publication.ts';
import { createWaitingUpdate, type StatusUpdate } from './status.ts';

/** The earliest times of an account's next paced posts. Live posts and backfill never delay each other. */
export interface PacingState {
  nextLiveAt: number;
  nextBackfillAt: number;
}

/** How one unpublished post is paced. */
export interface Pacing {
  field: keyof PacingState;
  /** The value of `field` when the task was loaded. */
  notBefore: number;
  /** Once the post is published, `field` is set to this much later. */
  intervalMs: number;
}

/** The style option that sets the interval for each field. */
export const PACING_OPTIONS = {
  nextLiveAt: 'min_interval_seconds',
  nextBackfillAt: 'backfill_interval_seconds',
} as const satisfies Record<keyof PacingState, keyof Style>;

/** Unlike `track`, `backdate` survives a retry. */
const isBackfilled = ({ backdate }: Pick<PublicationFields, 'backdate'>): boolean => backdate !== null;

/** Returns undefined if the publication is not paced. Edits and retractions never are. */
export function getPacing(
  publication: Pick<StoredPublication, 'backdate' | 'intent' | 'remoteState'>,
  style: Style,
  getState: () => PacingState | undefined,
): Pacing | undefined {
  const field = isBackfilled(publication) ? 'nextBackfillAt' : 'nextLiveAt';
  const intervalMs = Math.ceil(style[PACING_OPTIONS[field]] * SECOND);
  if (intervalMs === 0 || publication.intent === 'retract' || publication.remoteState?.postedAt !== undefined) {
    return undefined;
  }
  return { field, notBefore: getState()?.[field] ?? 0, intervalMs };
}

/** Returns the `waiting` update for a post whose first part may not be sent yet. */
export function checkPacing(
  pacing: Pacing | undefined,
  { postedAt }: RemoteState,
  now: number,
): StatusUpdate | undefined {
  if (!pacing || postedAt !== undefined || now >= pacing.notBefore) return undefined;
  const reason = `${PACING_OPTIONS[pacing.field]} delays the post until ${toIsoTime(pacing.notBefore)}.`;
  return createWaitingUpdate('paced', pacing.notBefore, reason);
}

/** A backfilled post stays out of public timelines, unless `backfill_visibility` is set. */
export function applyBackfillVisibility(
  draft: Draft,
  task: Pick<PublicationFields, 'backdate'> & { style: Style },
): Draft {
  if (!isBackfilled(task)) return draft;
  const visibility = task.style.backfill_visibility;
  return visibility ? { ...draft, part: { ...draft.part, visibility } } : { ...draft, neverPublic: true };
}

/** The projected progress of one account's backfill. */
export interface BackfillProjection {
  /** When the last post so far is published. */
  endsAt: number;
  nextAt: number;
  spending: Spending;
}

/** Adds a post to `projection`, with the pacing and the budget rule that the publisher applies. */
export function projectBackfillPost(
  projection: BackfillProjection,
  { dollars, intervalMs, dailyBudget }: { dollars: number; intervalMs: number; dailyBudget: number },
): BackfillProjection {
  const dueAt = intervalMs > 0 ? Math.max(projection.endsAt, projection.nextAt) : projection.endsAt;
  const cost = { dollars, kind: 'backfill' } as const;
  const shortfall = checkBudget(projection.spending, cost, dailyBudget, dueAt);
  if (shortfall?.exceedsDailyBudget) return projection;
  const endsAt = shortfall?.until ?? dueAt;
  return { endsAt, nextAt: endsAt + intervalMs, spending: addCost(projection.spending, cost, dailyBudget, endsAt) };
}
