import type { ProviderName } from '@tgmirror/config';

/** The BullMQ prefix of every queue. */
export const QUEUE_PREFIX = 'tgmirror';

export type QueueName = 'poll' | 'ingest' | 'albums' | `mirror-${ProviderName}`;

export const getMirrorQueueName = (provider: ProviderName): QueueName => `mirror-${provider}`;

/** The provider whose mirror queue is `queue`; undefined for any other queue. */
export const getQueueProvider = (queue: QueueName): ProviderName | undefined => /^mirror-(.+)/.exec(queue)?.[1];

export function listQueueNames(providers: readonly ProviderName[]): QueueName[] {
  return ['poll', 'ingest', 'albums', ...providers.map(getMirrorQueueName)];
}
