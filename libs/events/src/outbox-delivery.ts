import { computeBackoffMs, DAY, getMonotonicTime, HOUR, type Lease, SECOND, withLease } from '@tgmirror/base';
import type { OutboxRow, Subscription, Transaction } from '@tgmirror/store';
import { toEventMessage } from './event.ts';
import type { DeliveryFailure, EventDeps, Receiver } from './receiver.ts';

/** The events of one round are of different subjects, and their results share one commit. */
const ROUND_SIZE = 256;
/** A slow receiver's round ends after this long, which bounds what a crash repeats. */
const MAX_ROUND_DURATION_MS = SECOND;
const MAX_CONCURRENT_DELIVERIES = 16;
const MAX_RETRY_AFTER_MS = HOUR;
const MAX_EVENT_AGE_MS = 3 * DAY;
/** Applies only while the receiver fails, so that a large backfill loses no event. */
const MAX_PENDING_WHILE_FAILING = 100_000;

interface Delivery {
  row: OutboxRow;
  failure: DeliveryFailure | undefined;
}

/** Delivers a receiver's due events, until none is left or it fails. Returns at once if another process is doing so. */
export async function deliverDueEvents(deps: EventDeps, receiver: Receiver, signal?: AbortSignal): Promise<void> {
  const { store, clock, owner, config } = deps;
  const leaseName = `events:${receiver.key}`;
  if (!findRound(deps, receiver) || store.leases.getState(leaseName) === 'held') return;
  const ttlMs = config.timing.lease_seconds * SECOND;
  const protocol = {
    clock,
    acquire: () => store.write(({ leases }) => leases.claim(leaseName, owner, ttlMs)),
    getTtlMs: () => ttlMs,
    renew: (lease: Lease) => store.write(({ leases }) => leases.renew(lease, ttlMs)),
    release: (lease: Lease) => store.write(({ leases }) => leases.release(lease)),
  };
  await withLease(protocol, async (_, guard) => {
    const stopSignal = AbortSignal.any(signal ? [signal, guard.signal] : [guard.signal]);
    for (
      let round = findRound(deps, receiver);
      round && guard.isHeld() && !stopSignal.aborted;
      round = findRound(deps, receiver)
    ) {
      const { subscription, rows } = round;
      const deliveries = await deliverRound(deps, receiver, rows, stopSignal);
      const finished = deliveries.filter(({ failure }) => !failure || !stopSignal.aborted);
      await store.write((transaction) => recordRound(transaction, subscription, finished));
      logHealthChange(deps, receiver, subscription);
    }
  });
}

/** Delivers `rows` in order, some at a time. Starts no further delivery after a failure, so that its backoff applies. */
async function deliverRound(
  { store, clock }: EventDeps,
  receiver: Receiver,
  rows: OutboxRow[],
  signal: AbortSignal,
): Promise<Delivery[]> {
  const deliveries: Delivery[] = [];
  const pendingRows = rows.values();
  const deadline = getMonotonicTime(clock) + MAX_ROUND_DURATION_MS;
  let hasFailure = false;
  const deliverPendingRows = async (): Promise<void> => {
    for (const row of pendingRows) {
      const failure = await receiver.deliver(toEventMessage(store, row), signal);
      deliveries.push({ row, failure });
      hasFailure ||= failure !== undefined;
      if (hasFailure || signal.aborted || getMonotonicTime(clock) >= deadline) return;
    }
  };
  await Promise.all(Array.from({ length: MAX_CONCURRENT_DELIVERIES }, deliverPendingRows));
  return deliveries;
}

/** Bounds the outbox of the subscription `key`. */
export async function trimOutbox({ store, clock, log }: EventDeps, { key, label }: Receiver): Promise<void> {
  const subscription = store.events.find(key);
  if (!subscription) return;
  const cutoff = clock.now() - MAX_EVENT_AGE_MS;
  const isFailing = subscription.failureCount > 0;
  if (!isFailing && (store.events.findOldestTime(subscription.id) ?? Infinity) >= cutoff) return;
  const maxCount = isFailing ? MAX_PENDING_WHILE_FAILING : Number.MAX_SAFE_INTEGER;
  const count = await store.write(({ events }) => events.trim(subscription.id, cutoff, maxCount));
  if (count > 0) log.warn({ receiver: label, count }, 'Undelivered events were dropped');
}

/** A failing receiver is probed with its least failed event, so that events that it always rejects starve no others. */
function findRound(
  { store, clock }: EventDeps,
  { key }: Receiver,
): { subscription: Subscription; rows: OutboxRow[] } | undefined {
  const subscription = store.events.find(key);
  if (!subscription || subscription.retryAt > clock.now()) return undefined;
  const rows =
    subscription.failureCount > 1
      ? store.events.listLeastFailed(subscription.id, clock.now(), 1)
      : store.events.listDue(subscription.id, clock.now(), ROUND_SIZE);
  return rows.length > 0 ? { subscription, rows } : undefined;
}

/** A rejected event delays only its own subject. The whole receiver backs off if it accepts nothing. */
function recordRound({ events, clock }: Transaction, subscription: Subscription, deliveries: Delivery[]): void {
  const now = clock.now();
  const acceptedIds = deliveries.flatMap(({ row, failure }) => (failure ? [] : row.id));
  const failures = deliveries.flatMap(({ row, failure }) => (failure ? { row, ...failure } : []));
  events.remove(acceptedIds);
  for (const { row } of failures) events.postpone(row, now + computeBackoffMs(row.failureCount + 1));
  const [first] = failures;
  if (!first && subscription.failureCount === 0) return;
  const requestedMs = Math.min(
    Math.max(0, ...failures.map(({ retryAfterMs = 0 }) => retryAfterMs)),
    MAX_RETRY_AFTER_MS,
  );
  const lastError = first?.reason ?? subscription.lastError;
  if (acceptedIds.length > 0) {
    events.saveHealth(subscription.id, { failureCount: 0, failingSince: null, retryAt: now + requestedMs, lastError });
  } else if (first) {
    // An event that the receiver always rejects must not slow the others, so only new failures lengthen the backoff.
    const isRepeat = failures.every(({ row }) => row.failureCount > 0);
    const failureCount = subscription.failureCount + (isRepeat && subscription.failureCount > 0 ? 0 : 1);
    const retryAt = now + Math.max(computeBackoffMs(failureCount), requestedMs);
    events.saveHealth(subscription.id, {
      failureCount,
      failingSince: subscription.failingSince ?? now,
      retryAt,
      lastError,
    });
  }
}

function logHealthChange({ store, log }: EventDeps, { key, label }: Receiver, before: Subscription): void {
  const after = store.events.find(key);
  if (!after || Boolean(after.failingSince) === Boolean(before.failingSince)) return;
  if (after.failingSince) log.warn({ receiver: label, reason: after.lastError }, 'Events cannot be delivered');
  else log.info({ receiver: label }, 'Events are delivered again');
}
