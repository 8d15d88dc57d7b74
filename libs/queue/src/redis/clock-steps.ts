import { MINUTE, SECOND } from '@tgmirror/base';
import type { Queue } from 'bullmq';
import type { Redis } from 'ioredis';

/*
 * BullMQ stores its clients' wall-clock times, and Redis expires keys by its own. After a step back, each of these waits
 * is longer by the size of the step.
 */

/** A time that is further in the future than this, for its kind, was stored before a step back. */
export const STEP_TOLERANCE_MS = 5 * SECOND;

/** Postponed jobs are due within a second, so each repair finds the next ones. */
const MAX_INSPECTED_JOBS = 200;

/** KEYS: the queue's key prefix. ARGV: the lock duration, and the TTL above which a key predates a step. */
const CAP_EXPIRIES_SCRIPT = `
  local keys = { KEYS[1] .. 'stalled-check' }
  for _, id in ipairs(redis.call('LRANGE', KEYS[1] .. 'active', 0, -1)) do table.insert(keys, KEYS[1] .. id .. ':lock') end
  for _, key in ipairs(keys) do
    if redis.call('PTTL', key) > tonumber(ARGV[2]) then redis.call('PEXPIRE', key, ARGV[1]) end
  end`;

/** Promotes the jobs that were postponed "in the future", and shortens the locks of crashed workers to `leaseMs`. */
export async function repairClockStep(queue: Queue, connection: Redis, leaseMs: number): Promise<void> {
  await connection.eval(CAP_EXPIRIES_SCRIPT, 1, queue.toKey(''), Math.ceil(leaseMs), leaseMs + MINUTE);
  for (const job of await queue.getJobs('delayed', 0, MAX_INSPECTED_JOBS - 1)) {
    if ((job?.processedOn ?? 0) > Date.now() + STEP_TOLERANCE_MS) await job.promote();
  }
}
