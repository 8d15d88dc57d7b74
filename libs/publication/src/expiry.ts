import { DAY, HOUR } from '@tgmirror/base';
import { createStatusUpdate, type StatusUpdate } from './status.ts';
import type { TaskContext, TaskState } from './task-transition.ts';

/** Returns the `held` update for an unpublished post that has waited for longer than `timing.maxAgeMs`. */
export function checkExpiry({ remoteState }: TaskState, { task, timing, now }: TaskContext): StatusUpdate | undefined {
  const { waitingSince, intent } = task;
  const { maxAgeMs } = timing;
  if (intent === 'retract' || remoteState.parts.length > 0) return undefined;
  if (waitingSince === null || now - waitingSince <= maxAgeMs) return undefined;
  const maxAge = maxAgeMs === DAY ? 'a day' : `${Number((maxAgeMs / HOUR).toPrecision(2))} hours`;
  return createStatusUpdate('held', 'max-age', `The post waited for over ${maxAge} and may be stale.`);
}
