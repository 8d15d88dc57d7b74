import { getErrorMessage, MINUTE } from '@tgmirror/base';
import { getReceiverKey } from '@tgmirror/config';
import { deliverDueEvents, trimOutbox } from './outbox-delivery.ts';
import type { EventDeps, Receiver } from './receiver.ts';
import { listWebhookReceivers } from './webhook-receiver.ts';

/** Any process can add an event, so the outbox is polled. */
const POLL_INTERVAL_MS = 100;
const TRIM_INTERVAL_MS = MINUTE;

/** Calls `task` now and after each `intervalMs`, until `signal` aborts. Logs its errors, and never rejects. */
export async function repeatUntilAborted(
  { clock, log }: EventDeps,
  intervalMs: number,
  signal: AbortSignal,
  task: () => Promise<unknown>,
): Promise<void> {
  while (!signal.aborted) {
    await task().catch((error) => log.warn({ reason: getErrorMessage(error) }, 'The event outbox cannot be updated'));
    await clock.sleep(intervalMs, signal);
  }
}

/** Delivers a receiver's events and bounds its outbox, until `signal` aborts. */
export async function serveReceiver(deps: EventDeps, receiver: Receiver, signal: AbortSignal): Promise<void> {
  await Promise.all([
    repeatUntilAborted(deps, POLL_INTERVAL_MS, signal, () => deliverDueEvents(deps, receiver, signal)),
    repeatUntilAborted(deps, TRIM_INTERVAL_MS, signal, () => trimOutbox(deps, receiver)),
  ]);
}

/** For a service: serves each configured URL, and removes the outboxes that no receiver will read. */
export async function serveWebhooks(deps: EventDeps, signal: AbortSignal): Promise<void> {
  const { store, config, clock } = deps;
  let unconfiguredKeys: string[] | undefined;
  const removeAbandoned = async (): Promise<void> => {
    // Listed once: a URL that is stored later is from a newer configuration, which this process has yet to load.
    unconfiguredKeys ??= store.events.listUnconfiguredKeys(config.events.map(getReceiverKey));
    for (const key of [...unconfiguredKeys, ...store.events.listExpiredKeys(clock.now())]) {
      await store.write(({ events }) => events.unsubscribe(key));
    }
    unconfiguredKeys = [];
  };
  await Promise.all([
    repeatUntilAborted(deps, TRIM_INTERVAL_MS, signal, removeAbandoned),
    ...listWebhookReceivers(deps).map((receiver) => serveReceiver(deps, receiver, signal)),
  ]);
}

/** For a process that runs no service: delivers what each configured URL accepts now. */
export async function flushWebhooks(deps: EventDeps, signal?: AbortSignal): Promise<void> {
  const flush = (receiver: Receiver): Promise<void> =>
    deliverDueEvents(deps, receiver, signal).then(() => trimOutbox(deps, receiver));
  await Promise.all(listWebhookReceivers(deps).map(flush));
}
