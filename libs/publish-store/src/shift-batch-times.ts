import { shiftJsonTextTimes, shiftJsonTimes } from '@tgmirror/publication';
import type { WriteBatch } from '@tgmirror/publisher';

/** `shiftJsonTimes` for a batch, including its serialized values. */
export function shiftBatchTimes(batch: WriteBatch, stepMs: number): WriteBatch {
  if (stepMs === 0) return batch;
  const shifted = shiftJsonTimes(batch, stepMs);
  const { changes, attemptStart } = shifted;
  for (const change of changes) {
    change.remoteState &&= shiftJsonTextTimes(change.remoteState, stepMs);
    change.attempt &&= shiftJsonTextTimes(change.attempt, stepMs);
  }
  if (attemptStart) attemptStart.attempt = shiftJsonTextTimes(attemptStart.attempt, stepMs);
  return shifted;
}
