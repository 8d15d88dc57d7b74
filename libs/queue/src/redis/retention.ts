import { DAY, HOUR, SECOND } from '@tgmirror/base';
import type { Queue } from 'bullmq';

/** The finished jobs that each queue retains for Bull Board. `age` is in seconds, as BullMQ expects. */
export const JOB_RETENTION = {
  completed: { count: 1000, age: HOUR / SECOND },
  failed: { count: 1000, age: (7 * DAY) / SECOND },
};

const MAX_EVENT_COUNT = 10_000;

/** Redis blocks all other clients during one removal batch. */
const REMOVAL_BATCH_SIZE = 1000;

/**
 * Enforces `JOB_RETENTION`. Workers also do, but a job's options override theirs, and they never trim an idle queue.
 */
export async function trimQueue(queue: Queue): Promise<void> {
  const counts = await queue.getJobCounts('completed', 'failed');
  for (const state of ['completed', 'failed'] as const) {
    const count = counts[state] ?? 0;
    for (let excess = count - JOB_RETENTION[state].count; excess > 0; excess -= REMOVAL_BATCH_SIZE) {
      await queue.clean(0, Math.min(excess, REMOVAL_BATCH_SIZE), state);
    }
    if (count > 0) await queue.clean(JOB_RETENTION[state].age * SECOND, REMOVAL_BATCH_SIZE, state);
  }
  await queue.trimEvents(MAX_EVENT_COUNT);
}
