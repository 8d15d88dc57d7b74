export const STATUSES = ['waiting', 'published', 'outdated', 'held', 'failed', 'skipped', 'retracted'] as const;

export type Status = (typeof STATUSES)[number];

/** The statuses of a publication whose current revision may still be sent. */
export const UNFINISHED_STATUSES: readonly Status[] = ['waiting', 'held', 'failed'];

/**
 * The cause codes of every status except `published` and `retracted`. Code branches on the cause, never on the reason's
 * text. The codes are stored, and docs/publication-states.md defines each.
 */
export const CAUSES = {
  waiting: [
    'queued',
    'delayed',
    'paced',
    'edited',
    'requeued',
    'replacing',
    'retracting',
    'backoff',
    'reconciling',
    'media-pending',
    'probe-pending',
    'upload-limit',
    'route-pending',
    'budget',
  ],
  outdated: [
    'edits-ignored',
    'edit-minor',
    'edit-rejected',
    'edit-rolled-back',
    'edit-too-late',
    'media-required',
    'empty',
    'protected',
    'barred',
    'rule',
    'rule-limit',
    'transform',
    'abandoned',
    'unrouted',
  ],
  held: ['unknown', 'restored', 'restore-gap', 'max-age', 'tries', 'possibly-deleted'],
  failed: [
    'rejected',
    'delete-rejected',
    'deleted',
    'deleted-unconfirmed',
    'dropped',
    'media-required',
    'media-unavailable',
    'rule-limit',
    'budget',
  ],
  skipped: ['old', 'unrouted', 'hashtag', 'rule', 'transform', 'protected', 'barred', 'empty', 'operator'],
} as const;

export type Cause<S extends keyof typeof CAUSES = keyof typeof CAUSES> = (typeof CAUSES)[S][number];

/** The status columns of a publication, which always change together. */
export interface StatusUpdate {
  status: Status;
  /** Null for `published` and `retracted`, and for some rows that version 0.1.0 wrote. */
  cause: Cause | null;
  /** What readers see now, and why. `formatReason` appends the command that resolves it. */
  reason: string | null;
  /** For `waiting`: the earliest time of the next step. Otherwise when its new posts are verified, or 0. */
  dueAt: number;
  /** Consecutive failures while the account was otherwise reachable. */
  failureCount: number;
}

export function createStatusUpdate<S extends Exclude<keyof typeof CAUSES, 'waiting'>>(
  status: S,
  cause: Cause<S>,
  reason: string,
): StatusUpdate {
  return { status, cause, reason, dueAt: 0, failureCount: 0 };
}

export function createWaitingUpdate(
  cause: Cause<'waiting'>,
  dueAt: number,
  reason: string | null,
  failureCount = 0,
): StatusUpdate {
  return { status: 'waiting', cause, reason, dueAt, failureCount };
}

export function createConfirmedUpdate(status: 'published' | 'retracted', reason: string | null): StatusUpdate {
  return { status, cause: null, reason, dueAt: 0, failureCount: 0 };
}

const RESOLVE_ADVICE = 'Check the account, then run `tgmirror publications resolve`.';
const RETRY_ADVICE = '`tgmirror publications retry` publishes it again.';
const REPLACE_ADVICE = '`tgmirror publications replace` publishes it again.';

const ADVICE: Partial<Record<Cause, string>> = {
  unknown: RESOLVE_ADVICE,
  restored: RESOLVE_ADVICE,
  'restore-gap': `${RESOLVE_ADVICE} \`tgmirror backfill\` publishes all such posts in its range.`,
  'max-age': '`tgmirror publications release` publishes all such posts.',
  'possibly-deleted': '`tgmirror deletions list` shows whether it awaits your decision.',
  'edit-rejected': REPLACE_ADVICE,
  'edit-rolled-back': REPLACE_ADVICE,
  'edit-too-late': REPLACE_ADVICE,
  deleted: REPLACE_ADVICE,
  'deleted-unconfirmed': RETRY_ADVICE,
  dropped: RETRY_ADVICE,
};

/** Returns `reason` followed by the command that resolves `cause`. An interface with buttons shows `reason` alone. */
export function formatReason({ cause, reason }: Pick<StatusUpdate, 'cause' | 'reason'>): string | null {
  const advice = cause && ADVICE[cause];
  return advice ? `${reason} ${advice}` : reason;
}

/** Whether the reason for `cause` states `dueAt`, so that a display need not repeat it. */
export function isDueTimeInReason(cause: Cause | null): boolean {
  return cause === 'delayed' || cause === 'paced' || cause === 'budget' || cause === 'upload-limit';
}

/** The causes of `outdated` that are intended, and so need no operator and raise no alert. */
export const INTENDED_OUTDATED_CAUSES: Cause[] = ['edits-ignored', 'edit-minor'];

export const isIntendedOutdated = (cause: Cause | null): boolean =>
  cause !== null && INTENDED_OUTDATED_CAUSES.includes(cause);

/** Whether the publication stays in an undesired state until the operator runs a command. */
export function needsOperator({ status, cause }: Pick<StatusUpdate, 'status' | 'cause'>): boolean {
  return status === 'held' || status === 'failed' || (status === 'outdated' && !isIntendedOutdated(cause));
}
