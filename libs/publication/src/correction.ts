import { DAY, MINUTE, SECOND } from '@tgmirror/base';
import { completeTask, LATE_EDIT_UPDATE } from './completion.ts';
import type { DesiredState } from './desired-state.ts';
import type { PendingEdit, RemoteState, SentPart } from './publication.ts';
import { createEditRejectedUpdate } from './rejection.ts';
import { createStatusUpdate, createWaitingUpdate, type StatusUpdate } from './status.ts';
import { advanceSupersession, endSupersession, updateRemoteState } from './supersession.ts';
import { continueTask, finishTask, type TaskContext, type TaskState, type TaskTransition } from './task-transition.ts';
import { computeWording, isSameWording } from './wording.ts';

/* `edits: auto` for a post that the network does not edit: a young post is replaced, an older one gets a correction. */

/** A replacement loses the post's likes, reposts and replies, of which it has few at this age. */
export const REPLACE_WINDOW_MS = 15 * MINUTE;
/** Within this time of a post, an edit can replace its remote posts or answer them with new ones. */
export const CORRECTION_WINDOW_MS = DAY;
/** An edit is applied when no other has followed it for this long. */
export const EDIT_DEBOUNCE_MS = 30 * SECOND;
/** The longest that a series of edits postpones its first. */
export const MAX_EDIT_DEBOUNCE_MS = 5 * MINUTE;

const MINOR_EDIT_UPDATE = createStatusUpdate(
  'outdated',
  'edit-minor',
  'Readers see the earlier version. The edit changed no word, number, link or file, so it gets no correction.',
);
const DEBOUNCE_REASON = 'The network does not edit the post. It is corrected when the edits have stopped.';

type CorrectableState = DesiredState & Required<Pick<DesiredState, 'renderCorrection'>>;

const isCorrectable = (desiredState: DesiredState | StatusUpdate): desiredState is CorrectableState =>
  !('status' in desiredState) && desiredState.renderCorrection !== undefined;

const joinFingerprints = (parts: SentPart[]): string => parts.map(({ stored }) => stored).join();

/** Returns undefined unless the network has rejected an edit of the post, or a supersession is unfinished. */
export function continueCorrection(
  state: TaskState,
  desiredState: DesiredState | StatusUpdate,
  context: TaskContext,
): TaskTransition | undefined {
  const { remoteState } = state;
  const { pendingEdit, correction, supersession } = remoteState;
  if (context.task.intent === 'retract' || !(pendingEdit || correction || supersession)) return undefined;
  const isEnding = supersession?.isCommitted || pendingEdit?.createRejection?.kind === supersession?.kind;
  if (supersession && isEnding) return endSupersession(state, supersession, context);
  if (!isCorrectable(desiredState)) return supersession && endSupersession(state, supersession, context);

  const { post } = context.task;
  const current = getCurrentVersion(remoteState);
  const edit = debounceEdit(pendingEdit, context);
  const isUnchanged = current?.fingerprint === desiredState.fingerprint;
  const isMinor = isSameWording(post, computeWording(post, desiredState), current?.wording);
  const statusUpdate = isMinor ? MINOR_EDIT_UPDATE : checkCorrectionLimits(remoteState, edit);
  if (isUnchanged || statusUpdate) {
    if (supersession) return endSupersession(state, supersession, context);
    if (isUnchanged || !statusUpdate) return completeTask(state, desiredState, false, context);
    return finishTask(updateRemoteState(state, { pendingEdit: undefined }), statusUpdate, context);
  }
  if (edit !== pendingEdit) return continueTask(updateRemoteState(state, { pendingEdit: edit }));
  if (edit.dueAt <= context.now) return applyEdit(state, desiredState, edit, context);
  return finishTask(state, { ...createWaitingUpdate('edited', edit.dueAt, DEBOUNCE_REASON), track: 'upkeep' }, context);
}

/** The version that readers see as current. Undefined if only some parts of a thread were edited. */
function getCurrentVersion({ complete, correction, supersession, parts }: RemoteState): RemoteState['complete'] {
  return correction || joinFingerprints(parts.slice(0, supersession?.end)) === complete?.fingerprint
    ? complete
    : undefined;
}

/** Returns `previous` if it is for the task's revision, and otherwise restarts the debounce period. */
function debounceEdit(previous: PendingEdit | undefined, { task: { revision }, now }: TaskContext): PendingEdit {
  if (previous?.revision === revision) return previous;
  const since = previous && now < previous.dueAt + EDIT_DEBOUNCE_MS ? previous.since : now;
  const dueAt = Math.min(now + EDIT_DEBOUNCE_MS, since + MAX_EDIT_DEBOUNCE_MS);
  return { reason: previous?.reason, revision, since, dueAt };
}

function checkCorrectionLimits(
  { postedAt = 0 }: RemoteState,
  { reason, since, createRejection }: PendingEdit,
): StatusUpdate | undefined {
  if (createRejection?.kind === 'correction') {
    return createEditRejectedUpdate(`The correction was rejected: ${createRejection.reason}`);
  }
  if (since - postedAt < CORRECTION_WINDOW_MS) return undefined;
  return reason === undefined ? LATE_EDIT_UPDATE : createEditRejectedUpdate(reason);
}

function applyEdit(
  state: TaskState,
  desiredState: CorrectableState,
  edit: PendingEdit,
  context: TaskContext,
): TaskTransition {
  const { remoteState } = state;
  const { parts, supersession } = remoteState;
  const { fingerprint } = desiredState;
  const wording = computeWording(context.task.post, desiredState);
  if (isReplaceable(remoteState, desiredState, edit, context)) {
    const target = { kind: 'replacement', offset: 0, parts: desiredState.parts } as const;
    const complete = { fingerprint, parts: target.parts.length, wording };
    return advanceSupersession(state, target, { complete, pendingEdit: undefined }, context);
  }

  const correction = remoteState.correction ?? {
    offset: supersession?.end ?? parts.length,
    original: getCurrentVersion(remoteState)?.wording,
  };
  const { offset, original } = correction;
  if (isSameWording(context.task.post, wording, original)) {
    const complete = { fingerprint: joinFingerprints(parts.slice(0, offset)), parts: offset, wording };
    const changes = { complete, correction: undefined };
    return advanceSupersession(state, { kind: 'correction', offset, parts: [] }, changes, context);
  }
  const includesMedia = original !== undefined && original.media !== wording.media;
  const target = { kind: 'correction', offset, parts: desiredState.renderCorrection(includesMedia) } as const;
  const complete = { fingerprint, parts: offset + target.parts.length, wording };
  return advanceSupersession(state, target, { complete, correction, pendingEdit: undefined }, context);
}

/** A replacement must lose neither a file that has become unavailable, nor the parent of a mirrored reply. */
function isReplaceable(
  { postedAt = 0, correction, unavailable, omissions = [] }: RemoteState,
  desiredState: DesiredState,
  { since, createRejection }: PendingEdit,
  { task }: TaskContext,
): boolean {
  const losesFile = unavailable !== undefined && desiredState.omissions.length > omissions.length;
  return since - postedAt < REPLACE_WINDOW_MS && !(correction || createRejection || losesFile || task.hasReplies);
}
