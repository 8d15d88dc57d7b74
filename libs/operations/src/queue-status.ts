import type { ProviderName } from '@tgmirror/config';
import { getMirrorQueueName, type QueueState } from '@tgmirror/queue';
import type { OperationContext } from './context.ts';
import type { FleetStatus } from './contracts/status.ts';
import { HEARTBEAT_TTL_MS } from './heartbeat.ts';

/** A process holds a lease with this prefix while it cannot use Redis, so the report ends if the process dies. */
const OUTAGE_LEASE_PREFIX = 'redis-outage:';

const OUTAGE_MESSAGE =
  'Redis is unreachable or rejects writes. Processes with the database keep polling, recording and publishing, but ' +
  "remote workers and producers' jobs wait. Start Redis, or correct redis_url.";

const describePausedQueue = (name: string): string =>
  `The queue ${name} is paused in BullMQ, so its jobs wait. Resume it at /admin/queues.`;

/** Stores what this process knows of the job queue. While Redis is down, the last known pauses are kept. */
export function recordQueueState({ store, owner }: OperationContext, state: QueueState): Promise<void> {
  return store.write(({ leases, pausedQueues }) => {
    leases.deleteWithExpired(OUTAGE_LEASE_PREFIX, OUTAGE_LEASE_PREFIX + owner);
    if (state.isAvailable) pausedQueues.replaceAll(state.pausedQueues);
    else leases.claim(OUTAGE_LEASE_PREFIX + owner, owner, HEARTBEAT_TTL_MS);
  });
}

export function getQueueStatus({ store }: OperationContext): FleetStatus['queue'] {
  const available = store.leases.listHolders(OUTAGE_LEASE_PREFIX).length === 0;
  const paused = store.pausedQueues.list();
  const problems = [...(available ? [] : [OUTAGE_MESSAGE]), ...paused.map(describePausedQueue)];
  return { available, paused, problem: problems.join(' ') || null };
}

/** Why no job of `provider` runs, or undefined if its queue is not paused. */
export function describeMirrorQueuePause({ store }: OperationContext, provider: ProviderName): string | undefined {
  const name = getMirrorQueueName(provider);
  return store.pausedQueues.list().includes(name) ? describePausedQueue(name) : undefined;
}
