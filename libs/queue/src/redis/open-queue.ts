import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { QUEUE_PREFIX, type QueueName } from '../queues.ts';

/** Opens a queue without a Redis command, because BullMQ never recovers a queue whose initialization failed. */
export function openQueue(name: QueueName, connection: Redis): Queue {
  const options = { connection, prefix: QUEUE_PREFIX, skipVersionCheck: true, skipWaitingForReady: true };
  // The queue only re-emits the errors of `connection`, which has its own listener.
  return new Queue(name, options).on('error', () => undefined);
}
