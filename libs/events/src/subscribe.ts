import { randomUUID } from 'node:crypto';
import { DAY, getErrorMessage, MINUTE, parseOrThrow } from '@tgmirror/base';
import { type EventType, eventTypes } from '@tgmirror/config';
import { repeatUntilAborted, serveReceiver } from './delivery-loop.ts';
import type { MirrorEvent } from './event.ts';
import { deliverDueEvents } from './outbox-delivery.ts';
import type { EventDeps, Receiver } from './receiver.ts';

const RENEW_INTERVAL_MS = MINUTE;
/** How long events are recorded for a listener whose process has ended. */
const LIFETIME_MS = { named: 3 * DAY, anonymous: 10 * MINUTE };

/** May return a promise. If it throws, the event is delivered again later, with the same `id`. */
export type EventListener = (event: MirrorEvent, delivery: { id: string }) => unknown;

export interface SubscribeOptions {
  /** Default: all. */
  types?: EventType[];
  /** A named subscription keeps its events while the program is stopped, for up to three days. */
  name?: string;
}

/** Starts calling `listener` with the events of every process. Resolves, once they are recorded, to a stop function. */
export async function subscribeToEvents(
  deps: EventDeps,
  listener: EventListener,
  { types, name }: SubscribeOptions = {},
): Promise<() => Promise<void>> {
  const { store, clock } = deps;
  const key = `listener:${name ?? randomUUID()}`;
  const checkedTypes = parseOrThrow(eventTypes, types, { basePath: ['types'] });
  const lifetimeMs = name === undefined ? LIFETIME_MS.anonymous : LIFETIME_MS.named;
  const renew = (): Promise<void> =>
    store.write(({ events }) => events.subscribe(key, checkedTypes, clock.now() + lifetimeMs));
  const receiver: Receiver = {
    key,
    label: key,
    deliver: ({ id, event }) =>
      Promise.try(listener, event, { id }).then(
        () => undefined,
        (error) => ({ reason: getErrorMessage(error) }),
      ),
  };
  await renew();
  const controller = new AbortController();
  const running = Promise.all([
    serveReceiver(deps, receiver, controller.signal),
    repeatUntilAborted(deps, RENEW_INTERVAL_MS, controller.signal, renew),
  ]);
  return async () => {
    controller.abort();
    await running;
    // Without this, a program that closes after `catchUp` would miss that call's last events.
    await deliverDueEvents(deps, receiver);
    if (name === undefined) await store.write(({ events }) => events.unsubscribe(key));
  };
}
