import { MINUTE, SECOND } from '@tgmirror/base';
import type { Alert, Transaction } from '@tgmirror/store';
import type { AlertDeps } from './deps.ts';

/*
 * An alert row holds two states: the subject's current `state`, and `notifiedState`, the one that was last sent. Any
 * process may update `state` any number of times. A problem that ends before it is sent leaves the two equal, so no
 * alert is sent.
 */

/** The minimum interval between two messages with the same `code`. */
const MIN_REPEAT_INTERVAL_MS = 5 * MINUTE;

export type AlertKey = Pick<Alert, 'kind' | 'subject'>;

/** The current state of a subject, and the message that reports it. */
export interface Observation extends Pick<Alert, 'state' | 'code' | 'headline'> {
  detail?: string;
  /** How long the state must last before it is sent. The batch window applies if it is longer. */
  minDurationMs?: number;
}

/** There is no problem, and no recovery message is sent. */
export const NO_ALERT: Observation = { state: null, code: null, headline: null };

export const createRecovery = (code: string, headline: string, detail?: string): Observation => ({
  state: null,
  code,
  headline,
  detail,
});

export const getBatchWindowMs = ({ config }: AlertDeps): number => config.alerts.batch_seconds * SECOND;

export const isPendingAlert = ({ state, notifiedState, code }: Alert): boolean =>
  state !== notifiedState && code !== null;

const getLastSentKey = (code: string): string => `sent:${code}`;

/** Stores `observation` if its state differs from the stored one, and schedules its message. */
export function recordObservation(
  { alerts }: Transaction,
  deps: AlertDeps,
  key: AlertKey,
  { state, code, headline, detail = '', minDurationMs = 0 }: Observation,
): void {
  const stored = alerts.find(key);
  if (state === (stored?.state ?? null)) return;
  const now = deps.clock.now();
  const lastSentAt = code === null ? undefined : alerts.getMarker(getLastSentKey(code));
  const repeatAt = lastSentAt === undefined ? 0 : Math.min(lastSentAt, now) + MIN_REPEAT_INTERVAL_MS;
  const dueAt = Math.max(now + Math.round(Math.max(getBatchWindowMs(deps), minDurationMs)), repeatAt);
  alerts.save({ ...key, state, notifiedState: stored?.notifiedState ?? null, code, headline, detail, dueAt });
}

/** Records that `sentAlerts` were sent. An alert whose state has changed since it was read stays due. */
export function markAlertsSent({ alerts, clock }: Transaction, sentAlerts: Alert[]): void {
  for (const alert of sentAlerts) {
    const latest = alerts.find(alert) ?? alert;
    if (latest.state !== alert.state) alerts.save({ ...latest, notifiedState: alert.state });
    else if (alert.state === null) alerts.remove(alert);
    else alerts.save({ ...latest, notifiedState: alert.state, dueAt: null });
  }
  const codes = new Set(sentAlerts.filter(isPendingAlert).flatMap(({ code }) => code ?? []));
  for (const code of codes) alerts.setMarker(getLastSentKey(code), clock.now());
}
