import { hasStarted, type StoredPublication } from './publication.ts';
import {
  createRequeueFields,
  createRetractionFields,
  type RowTransition,
  UNCHANGED,
  updateFields,
} from './row-transition.ts';
import { createStatusUpdate, createWaitingUpdate, UNFINISHED_STATUSES } from './status.ts';

/** An event, other than planning or a command, that can change a stored publication. */
export type PublicationEvent =
  /** The database was restored from a backup, which lacks everything that was published after it. */
  | 'database-restored'
  /** The publication may have changed after the backup that was restored. */
  | 'changed-after-backup'
  /** It was retracted after the backup that was restored. */
  | 'retracted-after-backup'
  /** A route's username was resolved. */
  | 'routes-changed'
  /** The bot deleted the last message of the source, or the probe or the operator confirmed its deletion. */
  | 'source-deleted'
  /** The probe did not find the source when the publication was due. */
  | 'source-missing'
  /** The source was found again, the probe does not work, or the operator dismissed the possible deletion. */
  | 'source-kept'
  /** The account's `daily_budget` changed. */
  | 'budget-changed'
  /** The account's `min_interval_seconds` or `backfill_interval_seconds` was lowered. */
  | 'interval-changed'
  /** A late write changed the remote state, which may now differ from the desired state. */
  | 'late-write-applied';

const RESTORED_REASON = 'The post was unfinished in the backup, and may have been published since.';
const MISSING_REASON = 'The post is not published, because it may have been deleted in Telegram.';

export function applyEvent(publication: StoredPublication, event: PublicationEvent, now: number): RowTransition {
  const { status, cause } = publication;
  switch (event) {
    case 'database-restored':
      if (!UNFINISHED_STATUSES.includes(status)) return UNCHANGED;
      return updateFields({ ...createStatusUpdate('held', 'restored', RESTORED_REASON), mayHaveUnrecordedCopy: true });
    case 'changed-after-backup':
      return updateFields({ mayHaveUnrecordedCopy: true });
    case 'retracted-after-backup':
      if (status === 'retracted') return UNCHANGED;
      return updateFields(createRetractionFields(publication, now, 'The post was retracted before a restore.'));
    case 'routes-changed':
      if (status !== 'waiting' || cause !== 'route-pending') return UNCHANGED;
      return updateFields(createWaitingUpdate('queued', now, null));
    case 'source-deleted':
      if (status === 'retracted') return UNCHANGED;
      return updateFields(createRetractionFields(publication, now, 'The post was deleted in Telegram.'));
    case 'source-missing':
      if (status !== 'waiting' || hasStarted(publication)) return UNCHANGED;
      return updateFields(createStatusUpdate('held', 'possibly-deleted', MISSING_REASON));
    case 'source-kept': {
      if (cause !== 'possibly-deleted') return UNCHANGED;
      const waitingSince = publication.track === 'live' ? now : null;
      return updateFields({ ...createWaitingUpdate('requeued', now, null), waitingSince });
    }
    case 'budget-changed':
      if (status !== 'waiting' || cause !== 'budget') return UNCHANGED;
      return updateFields(createRequeueFields(publication, 'requeued', now, 'The daily budget has changed.'));
    case 'interval-changed':
      if (status !== 'waiting' || cause !== 'paced') return UNCHANGED;
      return updateFields(createRequeueFields(publication, 'requeued', now, 'The interval between posts has changed.'));
    case 'late-write-applied':
      return updateFields(createRequeueFields(publication, 'requeued', now, 'A late request is being reconciled.'));
  }
}

/** Makes a publication wait until `dueAt`, when Telegram's rate limit allows a probe of its source. */
export function deferUntilProbed({ status, failureCount }: StoredPublication, dueAt: number): RowTransition {
  if (status !== 'waiting') return UNCHANGED;
  const reason = "The post waits for Telegram's rate limit, to check that it has not been deleted.";
  return updateFields(createWaitingUpdate('probe-pending', dueAt, reason, failureCount));
}
