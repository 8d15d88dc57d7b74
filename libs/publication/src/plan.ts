import { DAY, MINUTE, SECOND, toIsoTime } from '@tgmirror/base';
import type { Post } from '@tgmirror/post';
import { hasStarted, isFinal, type PublicationFields, type StoredPublication } from './publication.ts';
import { completeRetraction } from './retraction.ts';
import {
  createRequeueFields,
  createRetractionFields,
  type RowTransition,
  UNCHANGED,
  updateFields,
} from './row-transition.ts';
import { createStatusUpdate, createWaitingUpdate, type StatusUpdate } from './status.ts';

/** A post from up to this long before a route's first start counts as new, to allow for the time that setup takes. */
const ROUTE_GRACE_MS = MINUTE;

/** Why a route's filters reject a post. */
export interface FilterRejection {
  cause: 'unrouted' | 'barred' | 'protected' | 'hashtag' | 'rule';
  reason: string;
}

/** It is not known yet whether a route accepts the post. */
export interface PendingRoute {
  cause: 'route-pending';
  reason: string;
}

/** Why the current routes do not allow a post to be sent. */
export type RouteCheck = FilterRejection | PendingRoute;

/** The range of post dates, in milliseconds, whose publications a restored backup may lack. `until` is the restore. */
export interface RestoreGap {
  since: number;
  until: number;
}

/** One source, and the result of routing it to one account. */
export interface PlanInput {
  post: Pick<Post, 'date'>;
  contentHash: string;
  /** Undefined if the route's filters accept the post. */
  rejection: FilterRejection | undefined;
  /** An excluded hashtag that this edit added. The author opted the post out, so its remote posts must be deleted. */
  optOutHashtag?: string;
  /** The route's `delay_seconds`. */
  delaySeconds: number;
  /** The reason for a retraction of the source, which covers this account too. */
  sourceRetraction?: string;
  /** Since when the chat has been routed to the account without interruption. */
  routedAt: number;
  /** Whether an earlier route ended before `routedAt`. */
  isRouteRestarted?: boolean;
  /** For an album, which is planned later: when its last part arrived, by the same clock as `routedAt`. */
  receivedAt?: number;
  /** Whether a producer submitted the post to the account without a route. */
  isDirect?: boolean;
  restoreGaps?: readonly RestoreGap[];
  /** `original` and `edit` are live updates. `handover` and `backfill` request this specific post, at any age. */
  trigger: 'original' | 'edit' | 'handover' | 'backfill';
  mediaRequired?: boolean;
  backdate?: number;
  now: number;
}

/** Returns the initial fields for a source that has no publication on the account. */
export function planNewPublication(input: PlanInput): PublicationFields {
  // Soon after a restart of the route, an edit with no planned original is of a post from the gap. Its date cannot
  // show that: it is in whole seconds, and a step of the clock moves `routedAt`.
  const isOriginalUnplanned = input.isRouteRestarted && input.trigger === 'edit';
  return createInitialFields(isOriginalUnplanned ? { ...input, routedAt: input.routedAt + DAY } : input);
}

function createInitialFields(input: PlanInput): PublicationFields {
  const { post, rejection, sourceRetraction, restoreGaps = [], now } = input;
  const isBackfill = input.trigger === 'backfill';
  const dueAt = isBackfill ? now : now + input.delaySeconds * SECOND;
  const waiting =
    dueAt > now
      ? createWaitingUpdate('delayed', dueAt, `The route delays the post until ${toIsoTime(dueAt)}.`)
      : createWaitingUpdate('queued', dueAt, null);
  const statusUpdate = checkEligibility(input) ?? waiting;
  const isInRestoreGap = restoreGaps.some((gap) => post.date * SECOND >= gap.since && isBefore(post, gap.until));
  const mayHaveUnrecordedCopy = statusUpdate.cause === 'restore-gap' || (isInRestoreGap && !rejection);
  const retraction = sourceRetraction ?? null;
  return {
    ...(retraction === null ? statusUpdate : completeRetraction({ retraction, mayHaveUnrecordedCopy })),
    intent: retraction === null ? 'publish' : 'retract',
    retraction,
    track: isBackfill ? 'backfill' : 'live',
    revision: 1,
    contentHash: input.contentHash,
    waitingSince: isBackfill ? null : dueAt,
    mediaRequired: input.mediaRequired ?? null,
    backdate: input.backdate ?? null,
    isDirect: input.isDirect ?? false,
    mayHaveUnrecordedCopy,
  };
}

/** Plans a source again. A repeat with the same `contentHash` sends only a post that was skipped or in a restore gap. */
export function planExistingPublication(publication: StoredPublication, input: PlanInput): RowTransition {
  if (isFinal(publication)) return UNCHANGED;
  const isEdited = publication.contentHash !== input.contentHash;
  const { status, cause, revision } = publication;
  const content = { contentHash: input.contentHash, revision: revision + (isEdited ? 1 : 0) };
  if (status !== 'skipped' && !(cause === 'restore-gap' && isRequested(input))) {
    const isDirect = input.isDirect ?? false;
    if (isEdited) return updateFields({ ...content, isDirect, ...planEdit(publication, input) });
    return isDirect && !publication.isDirect ? updateFields({ isDirect }) : UNCHANGED;
  }
  // A route that starts later does not reach back to a post that had none, but an original can follow its edit.
  const isLateOriginal = cause === 'old' && input.isRouteRestarted && input.trigger === 'original';
  if ((cause === 'old' || cause === 'unrouted') && !isRequested(input) && !isLateOriginal) {
    return isEdited ? updateFields(content) : UNCHANGED;
  }
  const replanned = createInitialFields(input);
  const isNowEligible = input.trigger !== 'edit' && cause !== 'empty' && replanned.status !== 'skipped';
  const mayHaveUnrecordedCopy = replanned.mayHaveUnrecordedCopy || publication.mayHaveUnrecordedCopy;
  return isEdited || isNowEligible ? updateFields({ ...replanned, ...content, mayHaveUnrecordedCopy }) : UNCHANGED;
}

function planEdit(publication: StoredPublication, input: PlanInput): Partial<PublicationFields> {
  const { rejection, optOutHashtag, now } = input;
  const { status, failureCount } = publication;
  const isStarted = hasStarted(publication);
  if (optOutHashtag) {
    return createRetractionFields(publication, now, `An edit added the excluded hashtag #${optOutHashtag}.`);
  }
  // The send-time check decides on an open attempt, and only the operator can on a copy that may be unrecorded.
  const isOutcomeUnknown = publication.attempt !== null || (status === 'held' && publication.mayHaveUnrecordedCopy);
  const rejectionUpdate = rejection && !isOutcomeUnknown && createRejectionUpdate(rejection, isStarted);
  if (rejectionUpdate) return rejectionUpdate;
  // An excluded version is not published, and a rule never deletes the earlier one.
  if (rejection?.cause === 'rule' && !isOutcomeUnknown) return createStatusUpdate('outdated', 'rule', rejection.reason);
  // A `held` publication keeps its status, and a `waiting` one that has not been attempted keeps its `dueAt`.
  if (status === 'held' || (status === 'waiting' && !isStarted && failureCount === 0)) return {};
  return createRequeueFields(publication, 'edited', now, 'An edit is queued.');
}

/** The status that `rejection` results in. Undefined if it does not stop the corrections of a published post. */
export function createRejectionUpdate(
  { cause, reason }: FilterRejection,
  isPublished: boolean,
): StatusUpdate | undefined {
  if (!isPublished) return createStatusUpdate('skipped', cause, reason);
  if (cause !== 'unrouted' && cause !== 'protected' && cause !== 'barred') return undefined;
  return createStatusUpdate('outdated', cause, reason);
}

const isRequested = ({ trigger }: PlanInput): boolean => trigger === 'handover' || trigger === 'backfill';

const isBefore = (post: PlanInput['post'], time: number): boolean => post.date < Math.floor(time / SECOND);

/** Returns the update for a post that is filtered out, too old or from before a restore, and otherwise undefined. */
function checkEligibility(input: PlanInput): StatusUpdate | undefined {
  const { post, rejection, trigger, routedAt, isRouteRestarted, receivedAt = Infinity, restoreGaps, now } = input;
  if (rejection) return createRejectionUpdate(rejection, false);
  if (isRequested(input)) return undefined;
  const isReceivedInGap = isRouteRestarted && receivedAt < routedAt;
  if (isReceivedInGap || isBefore(post, routedAt - (isRouteRestarted ? 0 : ROUTE_GRACE_MS))) {
    const reason = 'The post predates the route. If it is not published yet, `tgmirror backfill` publishes it.';
    return createStatusUpdate('skipped', 'old', reason);
  }
  if (trigger === 'edit' && post.date * SECOND < now - DAY) {
    const reason = 'The update edits a post that is over a day old. `tgmirror backfill` publishes it.';
    return createStatusUpdate('skipped', 'old', reason);
  }
  if (restoreGaps?.some(({ until }) => isBefore(post, until))) {
    const reason = 'The post predates a restore and is not in the backup, so it may or may not have been published.';
    return createStatusUpdate('held', 'restore-gap', reason);
  }
  return undefined;
}
