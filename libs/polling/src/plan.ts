import { UserError } from '@tgmirror/base';
import type { PollSchedule } from '@tgmirror/store';
import { UPDATE_KINDS, type UpdateKind } from '@tgmirror/telegram';

/** The `getUpdates` parameters of one run, and the hooks that receive its batch. */
export interface PollPlan extends Pick<PollSchedule, 'timeoutSeconds' | 'limit' | 'hookNames' | 'source'> {
  /** The schedule's name, or null for a manual poll. */
  name: string | null;
}

export const MAX_BATCH_SIZE = 100;
export const MAX_POLL_TIMEOUT_SECONDS = 50;
export const LONG_POLL_SECONDS = 30;

/** Applies while no schedule is stored. */
export const BUILT_IN_SCHEDULE: PollSchedule = {
  name: 'built-in',
  enabled: true,
  intervalSeconds: 0,
  timeoutSeconds: LONG_POLL_SECONDS,
  limit: MAX_BATCH_SIZE,
  allowedUpdates: null,
  hookNames: null,
  source: 'poll',
  lastRunAt: null,
  nextRunAt: 0,
};

/** Throws if a value is out of range, since Telegram would clamp it silently. */
export function checkPlanBounds(plan: PollPlan): void {
  checkRange('timeout_seconds', plan.timeoutSeconds, 0, MAX_POLL_TIMEOUT_SECONDS);
  checkRange('limit', plan.limit, 1, MAX_BATCH_SIZE);
}

function checkRange(name: string, value: number, min: number, max: number): void {
  if (Number.isInteger(value) && value >= min && value <= max) return;
  throw new UserError('invalid', `${name} is ${value}, but must be an integer from ${min} to ${max}.`);
}

/** The enabled schedules, most overdue first; or the built-in schedule if none is stored. */
export function selectActiveSchedules(stored: PollSchedule[]): PollSchedule[] {
  if (stored.length === 0) return [BUILT_IN_SCHEDULE];
  return stored.filter((schedule) => schedule.enabled).sort((a, b) => a.nextRunAt - b.nextRunAt);
}

/**
 * The union of the schedules' `allowedUpdates`. A bot has one filter, and Telegram permanently drops the updates that
 * it excludes, so every poll must request the kinds of all schedules.
 */
export function computeAllowedUpdates(active: PollSchedule[]): readonly UpdateKind[] {
  const kinds = new Set(active.flatMap((schedule) => schedule.allowedUpdates ?? UPDATE_KINDS));
  return kinds.size > 0 ? UPDATE_KINDS.filter((kind) => kinds.has(kind)) : UPDATE_KINDS;
}
