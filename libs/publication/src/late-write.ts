import { MINUTE, SECOND } from '@tgmirror/base';
import type { Outcome } from '@tgmirror/provider-sdk';
import type { RemoteState } from './publication.ts';
import type { StoredLateWrite } from './publish-task.ts';
import { applyWrite, invalidatePart, replacePart } from './remote-state.ts';
import { probeAccount, stopTask, type TaskContext, type TaskState, type TaskTransition } from './task-transition.ts';

type LateWriteClassification =
  /** The remote state already accounts for the write. */
  | { kind: 'obsolete' }
  /** Another attempt is open, and must be resolved first. */
  | { kind: 'blocked' }
  /** The write created a post that the remote state does not contain. */
  | { kind: 'duplicate' }
  /** The network now has `remoteState`, which also resolves the open attempt, if any. */
  | { kind: 'changed'; remoteState: RemoteState };

/** Updates the remote state to include `lateWrite`, or requests the deletion of the duplicate that it created. */
export function reconcileLateWrite(state: TaskState, lateWrite: StoredLateWrite, context: TaskContext): TaskTransition {
  const { id, attempt, copy } = lateWrite;
  const classification = classifyLateWrite(state, lateWrite, context);
  switch (classification.kind) {
    case 'obsolete':
      return stopTask(state, { lateWriteUpdate: { id } });
    case 'blocked': {
      const dueAt = context.now + (context.task.status === 'waiting' ? SECOND : MINUTE);
      return stopTask(state, { lateWriteUpdate: { id, dueAt } });
    }
    case 'duplicate':
      return { state, action: { kind: 'delete-duplicate', remotePost: copy } };
    case 'changed':
      return stopTask(
        { ...state, remoteState: classification.remoteState, attempt: null },
        { lateWriteUpdate: { id, isApplied: true }, confirmedWrite: { attempt, copy } },
      );
  }
}

/** A rejected deletion is permanent, so it also ends the late write. A transient failure is retried. */
export function applyDuplicateDeletion(
  state: TaskState,
  outcome: Outcome<void>,
  { task }: TaskContext,
): TaskTransition {
  if (outcome.kind !== 'done' && outcome.kind !== 'refused') return probeAccount(state, outcome);
  return stopTask(state, { lateWriteUpdate: task.lateWrite && { id: task.lateWrite.id } });
}

function classifyLateWrite(
  { remoteState, attempt: openAttempt }: TaskState,
  { attempt, copy, isRecorded }: StoredLateWrite,
  { capabilities, now, task }: TaskContext,
): LateWriteClassification {
  const { write } = attempt;
  const acceptWrite = (): LateWriteClassification => ({
    kind: 'changed',
    remoteState: applyWrite(remoteState, write, copy, capabilities, now),
  });
  // A late create can restore a deleted post with a deterministic key. Any other recorded id is accounted for.
  if (write.op === 'create' && isRecorded && capabilities.recovery !== 'replay') return { kind: 'obsolete' };
  if (openAttempt) {
    // A later send may yet appear, unless it was read back without result and the publication is held for that.
    const isOnlyEffect =
      openAttempt.sends === attempt.sends || (task.status === 'held' && capabilities.recovery === 'hold');
    return openAttempt.id === attempt.id && isOnlyEffect ? acceptWrite() : { kind: 'blocked' };
  }

  const part = remoteState.parts[write.index];
  const isCurrentPost = part?.copy.id === copy.id;
  switch (write.op) {
    case 'create':
      return { kind: isCurrentPost ? 'obsolete' : 'duplicate' };
    case 'edit':
      if (capabilities.editing === 'new-id') {
        return part?.copy.id === write.previous.id ? acceptWrite() : { kind: 'obsolete' };
      }
      if (!isCurrentPost || part.stored === write.fingerprint) return { kind: 'obsolete' };
      // The order in which the two edits took effect is unknown.
      return { kind: 'changed', remoteState: invalidatePart(remoteState, write.index) };
    case 'delete':
      // A deletion identifies the version that it removes, so it cannot have deleted other content.
      if (!isCurrentPost || part.stored !== write.fingerprint) return { kind: 'obsolete' };
      return { kind: 'changed', remoteState: replacePart(remoteState, write.index, { ...part, gone: true }) };
  }
}
