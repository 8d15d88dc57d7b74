import { toIsoTime } from '@tgmirror/base';
import type { PollRun, PollSchedule } from '@tgmirror/store';
import type { RunView, ScheduleView } from '../contracts/polling.ts';

export const formatOptionalTime = (ms: number | null): string | null => (ms === null ? null : toIsoTime(ms));

export function toRunView(run: PollRun): RunView {
  return {
    id: run.id,
    schedule: run.schedule,
    status: run.status,
    started_at: toIsoTime(run.startedAt),
    finished_at: formatOptionalTime(run.finishedAt),
    updates: run.updates,
    error: run.error,
    hooks: run.hooks ?? [],
  };
}

export function toScheduleView(schedule: PollSchedule): ScheduleView {
  return {
    name: schedule.name,
    enabled: schedule.enabled,
    interval_seconds: schedule.intervalSeconds,
    timeout_seconds: schedule.timeoutSeconds,
    limit: schedule.limit,
    allowed_updates: schedule.allowedUpdates,
    hook_names: schedule.hookNames,
    source: schedule.source,
    last_run_at: formatOptionalTime(schedule.lastRunAt),
    next_run_at: schedule.enabled ? toIsoTime(schedule.nextRunAt) : null,
  };
}
