import { toIsoTime } from '@tgmirror/base';
import * as z from 'zod';
import type { EventDeps } from './receiver.ts';
import { listWebhookReceivers } from './webhook-receiver.ts';

export const receiverStatusSchema = z.object({
  receiver: z.string().describe("The origin of an `events` URL, in the configuration's order"),
  pending: z.int(),
  oldest_at: z.iso.datetime().nullable().describe('The time of the oldest pending event'),
  error: z.string().nullable().describe('The last failure, while events are pending'),
  dropped: z.int().describe('Events that were never delivered'),
});

export type ReceiverStatus = z.output<typeof receiverStatusSchema>;

export function listReceiverStatuses(deps: EventDeps): ReceiverStatus[] {
  const { events } = deps.store;
  return listWebhookReceivers(deps).map(({ key, label }) => {
    const subscription = events.find(key);
    const oldestAt = subscription && events.findOldestTime(subscription.id);
    return {
      receiver: label,
      pending: subscription ? events.countPending(subscription.id) : 0,
      oldest_at: oldestAt ? toIsoTime(oldestAt) : null,
      error: (oldestAt && subscription.lastError) || null,
      dropped: subscription?.droppedCount ?? 0,
    };
  });
}
